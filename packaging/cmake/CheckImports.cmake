# cmake -DROOT=core "-DFOLDERS=lowest;...;highest" -P CheckImports.cmake
# Fails if ROOT has another folder, or if a file includes from a later folder, from app/ or widgets/, or from Qt.

cmake_minimum_required(VERSION 3.25)

set(faults "")
file(GLOB entries RELATIVE "${ROOT}" "${ROOT}/*")
foreach(entry IN LISTS entries)
    if(IS_DIRECTORY "${ROOT}/${entry}" AND NOT entry IN_LIST FOLDERS)
        string(APPEND faults " core/${entry} has no place in the order of core/CMakeLists.txt\n")
    endif()
endforeach()

set(allowed "")
foreach(folder IN LISTS FOLDERS)
    list(APPEND allowed "${folder}")
    list(JOIN allowed "|" alternatives)
    file(GLOB_RECURSE sources RELATIVE "${ROOT}" "${ROOT}/${folder}/*.cpp" "${ROOT}/${folder}/*.hpp")
    foreach(source IN LISTS sources)
        file(STRINGS "${ROOT}/${source}" includes REGEX "^ *# *include *(\"|<Q|<(core|app|widgets)/)")
        list(FILTER includes EXCLUDE REGEX "\"core/(${alternatives})/[^.]*\\.[a-z]+\"")
        foreach(line IN LISTS includes)
            string(APPEND faults " core/${source} imports from above itself: ${line}\n")
        endforeach()
    endforeach()
endforeach()

if(faults)
    message(FATAL_ERROR "Imports in core/ run one way.\n${faults}")
endif()
