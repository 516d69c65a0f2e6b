# Tests are compiled unoptimised: they build much faster, and the work is done in the libraries.
set(LUTRA_TEST_OPTIONS -O0)

lutra_library(test_support support USES lutra_workbench GTest::gmock)
target_compile_options(lutra_test_support PRIVATE ${LUTRA_TEST_OPTIONS})

# lutra_test(NAME FOLDER [OWN_MAIN] [USES target...])
# The program NAME_test, made of every source file under FOLDER.
function(lutra_test name folder)
    cmake_parse_arguments(ARG "OWN_MAIN" "" "USES" ${ARGN})
    add_executable(${name}_test)
    lutra_sources(${name}_test "${folder}")
    target_compile_options(${name}_test PRIVATE ${LUTRA_TEST_OPTIONS})
    target_link_libraries(${name}_test PRIVATE lutra_test_support ${ARG_USES})
    if(NOT ARG_OWN_MAIN)
        target_link_libraries(${name}_test PRIVATE GTest::gtest_main)
    endif()
    add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
    # Paths reach the tests at run time, so that compiled objects are the same in every checkout.
    set_tests_properties(${name} PROPERTIES TIMEOUT 1500 ENVIRONMENT
        "LUTRA_SOURCE_DIR=${PROJECT_SOURCE_DIR};LUTRA_BUILD_DIR=${PROJECT_BINARY_DIR};QT_QPA_PLATFORM=offscreen")
endfunction()

foreach(folder base model compile run hardware project explore workbench)
    lutra_test(${folder} core/${folder})
endforeach()
lutra_test(read core/read USES onnx_proto)
add_dependencies(explore_test lutra-cli)

lutra_test(calibrate app/calibrate USES lutra_calibration)
lutra_test(cli app/cli USES lutra_cli)
lutra_test(fuzz_cases fuzz/replay USES lutra_fuzz_parsers)

if(LUTRA_PYTHON_PACKAGE)
    # The tests import the package as it is installed.
    set(staged "${PROJECT_BINARY_DIR}/python")
    add_test(NAME python_install COMMAND ${CMAKE_COMMAND} --install "${PROJECT_BINARY_DIR}" --component python
        --prefix "${staged}")
    add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider
        "${CMAKE_CURRENT_SOURCE_DIR}/app/python")
    set_tests_properties(python_install PROPERTIES FIXTURES_SETUP python_package)
    set_tests_properties(python PROPERTIES FIXTURES_REQUIRED python_package TIMEOUT 1500 ENVIRONMENT
        "PYTHONPATH=${staged}")
endif()

# The timing half of benchmarks/run.py.
add_executable(lutra-benchmark benchmarks/main.cpp benchmarks/measurements.cpp benchmarks/floor.cpp)
target_link_libraries(lutra-benchmark PRIVATE lutra_workbench hwy::hwy)
add_custom_target(benchmarks DEPENDS lutra-benchmark lutra-cli $<TARGET_NAME_IF_EXISTS:lutra-python>)

if(LUTRA_WINDOW)
    lutra_library(qt_main qt_main USES lutra_test_support lutra_theme_widgets Qt6::Test)

    foreach(folder plot graph design data estimate diagnose explore code)
        lutra_test(${folder}_widgets widgets/${folder} OWN_MAIN USES lutra_qt_main lutra_${folder}_widgets)
    endforeach()

    # Without the rest of the window, so that the preset tsan builds it quickly.
    lutra_test(runners app/runners OWN_MAIN USES Qt6::Core)
    target_sources(runners_test PRIVATE ../app/window/job_runner.cpp ../app/window/store_queue.cpp)
    lutra_use_qt(runners_test)

    lutra_test(window app/window OWN_MAIN USES lutra_qt_main lutra_window)

    add_executable(lutra-window-benchmark benchmarks/window.cpp)
    target_compile_options(lutra-window-benchmark PRIVATE ${LUTRA_TEST_OPTIONS})
    target_link_libraries(lutra-window-benchmark PRIVATE lutra_window)
    add_dependencies(benchmarks lutra-window-benchmark)
    add_dependencies(window_test lutra-cli)
endif()
