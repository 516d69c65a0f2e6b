# lutra_sources(TARGET FOLDER [ALONE file...])
# Gives TARGET every source file under FOLDER. Most of a file's compile time goes into the standard library and Qt, so
# the files of one folder are compiled a dozen at a time, and their private names must differ. CMake's own unity build
# writes absolute paths, which would keep checkouts from sharing a ccache.
function(lutra_sources target folder)
    cmake_parse_arguments(ARG "" "" "ALONE" ${ARGN})
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${folder}/*.hpp")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${folder}/*.cpp")
    target_sources(${target} PRIVATE ${headers})
    set(units "")
    foreach(source IN LISTS sources)
        cmake_path(GET source FILENAME file)
        if(file IN_LIST ARG_ALONE)
            target_sources(${target} PRIVATE "${PROJECT_SOURCE_DIR}/${source}")
            continue()
        endif()
        cmake_path(GET source PARENT_PATH parent)
        string(MAKE_C_IDENTIFIER "${parent}" parent)
        list(LENGTH members_${parent} index)
        list(APPEND members_${parent} "${file}")
        math(EXPR dozen "${index} / 12")
        list(APPEND units "${parent}_${dozen}")
        string(APPEND text_${parent}_${dozen} "#include \"${source}\"\n")
    endforeach()
    list(REMOVE_DUPLICATES units)
    foreach(unit IN LISTS units)
        file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/units/${unit}.cpp" CONTENT "${text_${unit}}" @ONLY)
        target_sources(${target} PRIVATE "${PROJECT_BINARY_DIR}/units/${unit}.cpp")
    endforeach()
endfunction()

# lutra_library(NAME FOLDER [USES target...] [PRIVATE target...] [ALONE file...])
# The static library lutra_NAME, made of every source file under FOLDER.
function(lutra_library name folder)
    cmake_parse_arguments(ARG "" "" "USES;PRIVATE;ALONE" ${ARGN})
    add_library(lutra_${name} STATIC)
    lutra_sources(lutra_${name} "${folder}" ALONE ${ARG_ALONE})
    target_include_directories(lutra_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
    target_link_libraries(lutra_${name} PUBLIC ${ARG_USES} PRIVATE ${ARG_PRIVATE})
endfunction()

# lutra_embed(TARGET PATTERN...)
# Compiles the files under resources/ that match into TARGET, for core/base/resources.hpp.
function(lutra_embed target)
    set(root "${PROJECT_SOURCE_DIR}/resources")
    list(TRANSFORM ARGN PREPEND "${root}/")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
    set(script "${PROJECT_SOURCE_DIR}/packaging/cmake/Embed.cmake")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded_resources.cpp")
    add_custom_command(
        OUTPUT "${output}"
        COMMAND ${CMAKE_COMMAND} "-DROOT=${root}" "-DFILES=${files}" "-DOUTPUT=${output}" -P "${script}"
        DEPENDS ${files} "${script}"
        VERBATIM)
    target_sources(${target} PRIVATE "${output}")
endfunction()

# lutra_use_qt(TARGET)
# Runs moc on the target's headers. Interface code gains nothing from -O2 but a longer build.
function(lutra_use_qt target)
    set_target_properties(${target} PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
endfunction()

# lutra_check_imports(TARGET FOLDER...)
# Building TARGET fails if one of these folders includes from a later one.
function(lutra_check_imports target)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "*.cpp" "*.hpp")
    set(script "${PROJECT_SOURCE_DIR}/packaging/cmake/CheckImports.cmake")
    add_custom_command(
        OUTPUT imports.checked
        COMMAND ${CMAKE_COMMAND} "-DROOT=${CMAKE_CURRENT_SOURCE_DIR}" "-DFOLDERS=${ARGN}" -P "${script}"
        COMMAND ${CMAKE_COMMAND} -E touch imports.checked
        DEPENDS ${sources} "${script}"
        COMMENT "Checking that imports run one way"
        VERBATIM)
    add_custom_target(imports DEPENDS imports.checked)
    add_dependencies(${target} imports)
endfunction()
