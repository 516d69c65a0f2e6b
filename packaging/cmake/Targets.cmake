# lutra_library(NAME FOLDER [USES target...] [PRIVATE target...])
# The static library lutra_NAME, made of every source file under FOLDER.
function(lutra_library name folder)
    cmake_parse_arguments(ARG "" "" "USES;PRIVATE" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp" "${folder}/*.hpp")
    if(NOT sources)
        add_library(lutra_${name} INTERFACE)
        target_link_libraries(lutra_${name} INTERFACE ${ARG_USES})
        return()
    endif()
    add_library(lutra_${name} STATIC ${sources})
    set_target_properties(lutra_${name} PROPERTIES LINKER_LANGUAGE CXX)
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
