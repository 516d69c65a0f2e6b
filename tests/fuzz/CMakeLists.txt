lutra_library(fuzz_parsers parsers USES lutra_project)

# Every build compiles the entry points, so that they keep up. Only Clang can link them.
add_library(lutra_fuzz_main OBJECT main.cpp)
target_link_libraries(lutra_fuzz_main PUBLIC lutra_fuzz_parsers)

if(LUTRA_FUZZER)
    add_executable(lutra-fuzz)
    target_link_libraries(lutra-fuzz PRIVATE lutra_fuzz_main)
    target_link_options(lutra-fuzz PRIVATE -fsanitize=fuzzer)
endif()
