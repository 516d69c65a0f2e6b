# Script: writes OUTPUT, a C++ file that holds FILES under their paths relative to ROOT.

set(arrays "")
set(entries "")
set(index 0)
foreach(path IN LISTS FILES)
    file(RELATIVE_PATH name "${ROOT}" "${path}")
    file(READ "${path}" hex HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
    string(APPEND arrays "const char file${index}[] = {${bytes} 0};\n")
    string(APPEND entries "        {\"${name}\", {file${index}, sizeof file${index} - 1}},\n")
    math(EXPR index "${index} + 1")
endforeach()

file(WRITE "${OUTPUT}" "#include \"core/base/resources.hpp\"
namespace {
${arrays}}
const std::vector<lutra::Resource>& lutra::allResources() {
    static const std::vector<Resource> all{
${entries}    };
    return all;
}
")
