# Tests are compiled unoptimised: they build much faster, and the work is done in the libraries.
set(LUTRA_TEST_OPTIONS -O0)

lutra_library(test_support support USES lutra_lower lutra_data GTest::gmock)
target_compile_options(lutra_test_support PRIVATE ${LUTRA_TEST_OPTIONS})

# lutra_test(NAME FOLDER [OWN_MAIN] USES target...)
# The program NAME_test, made of every source file under FOLDER.
function(lutra_test name folder)
    cmake_parse_arguments(ARG "OWN_MAIN" "" "USES" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
    if(NOT sources)
        return()
    endif()
    add_executable(${name}_test ${sources})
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

lutra_test(base core/base USES lutra_base)

lutra_test(number core/number USES lutra_number)

lutra_test(model core/model USES lutra_model)

lutra_test(containers core/containers USES lutra_containers)

lutra_test(keras core/keras USES lutra_containers lutra_import lutra_lower lutra_reference lutra_emulator)

lutra_test(onnx core/onnx USES lutra_data lutra_import lutra_lower lutra_reference onnx_proto)

lutra_test(data core/data USES lutra_data)

lutra_test(design core/design USES lutra_design)

lutra_test(lower core/lower USES lutra_hls lutra_import)

lutra_test(reference core/reference USES lutra_lower lutra_reference)

lutra_test(emulator core/emulator USES lutra_lower lutra_emulator)

lutra_test(metrics core/metrics USES lutra_metrics lutra_containers)

lutra_test(schedule core/schedule USES lutra_lower lutra_schedule)

lutra_test(config core/config USES lutra_config lutra_import lutra_emulator)

lutra_test(reports core/reports USES lutra_reports lutra_containers)

lutra_test(estimate core/estimate USES lutra_lower lutra_estimate)

lutra_test(evaluation core/evaluation USES lutra_evaluation)

lutra_test(diagnosis core/diagnosis USES lutra_diagnosis lutra_config lutra_import)

lutra_test(hls core/hls USES lutra_hls lutra_import)

lutra_test(store core/store USES lutra_store lutra_explore)

lutra_test(explore core/explore USES lutra_explore)

lutra_test(cluster core/cluster USES lutra_cluster)
add_dependencies(cluster_test lutra-cli)

lutra_test(calibrate app/calibrate USES lutra_calibration lutra_lower lutra_containers)

lutra_test(cli app/cli USES lutra_cli lutra_containers)

lutra_test(fuzz_cases fuzz/replay USES lutra_fuzz_parsers)

# The timing half of benchmarks/run.py.
add_executable(lutra-benchmark benchmarks/main.cpp benchmarks/measurements.cpp benchmarks/floor.cpp)
target_link_libraries(lutra-benchmark PRIVATE lutra_diagnosis lutra_config lutra_import hwy::hwy)
add_custom_target(benchmarks DEPENDS lutra-benchmark lutra-cli)

if(LUTRA_WINDOW)
    lutra_library(qt_main qt_main USES lutra_test_support lutra_theme_widgets Qt6::Test)

    foreach(folder plot graph design data estimate diagnose explore code)
        lutra_test(${folder}_widgets widgets/${folder} OWN_MAIN USES lutra_qt_main lutra_${folder}_widgets lutra_evaluation)
    endforeach()

    lutra_test(window app/window OWN_MAIN USES lutra_qt_main lutra_window)

    add_executable(lutra-window-benchmark benchmarks/window.cpp)
    target_compile_options(lutra-window-benchmark PRIVATE ${LUTRA_TEST_OPTIONS})
    target_link_libraries(lutra-window-benchmark PRIVATE lutra_window)
    add_dependencies(benchmarks lutra-window-benchmark)
    add_dependencies(window_test lutra-cli)
endif()
