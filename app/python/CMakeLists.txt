# The Python package. Only `cmake --install --component python` installs it, as pip does through pyproject.toml.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module GLOBAL)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
    OUTPUT_VARIABLE pybind11_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(pybind11 CONFIG REQUIRED)

Python_add_library(lutra-python MODULE WITH_SOABI)
lutra_sources(lutra-python binding)
set_target_properties(lutra-python PROPERTIES OUTPUT_NAME _core CXX_VISIBILITY_PRESET hidden)
target_compile_definitions(lutra-python PRIVATE LUTRA_VERSION="${PROJECT_VERSION}")
# The work is done in the libraries, whose symbols stay apart from those of the interpreter's other modules.
target_compile_options(lutra-python PRIVATE $<$<CONFIG:Release>:-Og>)
target_link_options(lutra-python PRIVATE LINKER:--exclude-libs,ALL)
target_link_libraries(lutra-python PRIVATE lutra_cli pybind11::headers)
add_dependencies(lutra-python lutra-cli)

set(package COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS lutra-python DESTINATION lutra ${package})
install(TARGETS lutra-cli DESTINATION lutra/bin ${package})
install(DIRECTORY lutra DESTINATION . ${package} PATTERN __pycache__ EXCLUDE)
install(FILES lutra_cli.py DESTINATION . ${package})
