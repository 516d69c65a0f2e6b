
# A maintainer's program, which is not installed.
lutra_library(calibration calibrate USES lutra_estimate PRIVATE lutra_containers)
add_executable(lutra-calibrate calibrate_main.cpp)
target_link_libraries(lutra-calibrate PRIVATE lutra_calibration)
