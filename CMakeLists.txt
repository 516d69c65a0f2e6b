cmake_minimum_required(VERSION 3.25)
# C is enabled for FindHDF5, which compiles a C probe.
project(Lutra VERSION 0.2.0 LANGUAGES C CXX)

option(LUTRA_WINDOW "Build the window, which needs Qt" ON)
option(LUTRA_TESTS "Build the tests and benchmarks" ON)
option(LUTRA_PYTHON_PACKAGE "Build the Python package, which needs Python's headers and pybind11" OFF)
option(LUTRA_FUZZER "Build lutra-fuzz, which needs Clang; the preset fuzz sets it" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/packaging/cmake")
include(Toolchain)
include(Dependencies)
include(Targets)

add_subdirectory(core)
if(LUTRA_WINDOW)
    add_subdirectory(widgets)
endif()
add_subdirectory(app)
if(LUTRA_TESTS OR LUTRA_FUZZER)
    add_subdirectory(tests/fuzz)
endif()
if(LUTRA_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

include(Install)
include(Package)
