lutra_library(cli cli USES lutra_workbench PRIVATE CLI11::CLI11 ALONE parser.cpp)
# Optimising CLI11 takes long, and gains nothing on one command line.
set_source_files_properties(cli/parser.cpp PROPERTIES
    COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS LUTRA_VERSION="${PROJECT_VERSION}")

add_executable(lutra-cli cli_main.cpp)
target_link_libraries(lutra-cli PRIVATE lutra_cli)

if(LUTRA_PYTHON_PACKAGE)
    add_subdirectory(python)
endif()

# A maintainer's program, which is not installed.
lutra_library(calibration calibrate USES lutra_hardware)
add_executable(lutra-calibrate calibrate_main.cpp)
target_link_libraries(lutra-calibrate PRIVATE lutra_calibration)

if(LUTRA_WINDOW)
    lutra_library(window window USES lutra_graph_widgets lutra_design_widgets lutra_data_widgets
        lutra_estimate_widgets lutra_diagnose_widgets lutra_explore_widgets lutra_code_widgets lutra_trigger_widgets lutra_frame_widgets)
    lutra_use_qt(lutra_window)
    file(GLOB_RECURSE bundled CONFIGURE_DEPENDS ../resources/examples/*.keras ../resources/examples/*.npy
        ../docs/*.md ../docs/*.png)
    list(APPEND bundled "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/CHANGELOG.md")
    qt_add_resources(lutra_window bundled PREFIX / BASE "${PROJECT_SOURCE_DIR}" FILES ${bundled} OPTIONS --no-zstd)

    add_executable(lutra window_main.cpp)
    target_compile_definitions(lutra PRIVATE LUTRA_VERSION="${PROJECT_VERSION}")
    target_link_libraries(lutra PRIVATE lutra_window)
endif()
