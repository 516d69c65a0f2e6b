find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
# For RETURNING.
find_package(SQLite3 3.35 REQUIRED)
find_package(hwy REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(pugixml REQUIRED)
find_package(CLI11 REQUIRED)
# ONNX's package refers to Protobuf's targets without finding them.
find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
# Debian's CMake package for libzip requires its command-line tools.
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

if(LUTRA_WINDOW)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Charts Svg)
endif()

if(LUTRA_TESTS)
    find_package(GTest REQUIRED)
    if(LUTRA_WINDOW)
        find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
    endif()
endif()
