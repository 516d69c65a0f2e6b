#pragma once

#include <map>
#include <string>
#include <string_view>

/// Users' names reach the generated files only through these.
namespace lutra {

/// Letters, digits and single underscores between them, starting with a letter: a name in C++, Tcl, make, Verilog and
/// VHDL. It may still be a keyword, so callers add a prefix or a suffix.
std::string toIdentifier(std::string_view name);

/// The name in double quotes, for a comment. Nothing in it can end or continue the line, or reorder it on screen.
std::string quotedName(std::string_view name);

/// Throws an Error unless the name of the part is safe in a script.
std::string checkedPartName(const std::string& name);

/// The first lines of each generated source file.
std::string bannerOf(std::string_view modelName, std::string_view purpose);

/// Hands out identifiers that differ even where case does not count, as in VHDL.
class NameTable {
public:
    /// `wanted`, with a number after it if it is taken.
    std::string claim(const std::string& wanted);

private:
    /// In lower case, each with the last number that was tried after it.
    std::map<std::string, int> taken_;
};

} // namespace lutra
