#include "core/hardware/hls/code/names.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

namespace lutra::hls {
namespace {

/// Vendor tools build file names from several identifiers.
constexpr std::size_t longestIdentifier = 40;

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

bool isLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// The length of the UTF-8 letter at the start of the text, or 0 if there is none or it is not for display.
std::size_t printableLength(std::string_view text) {
    const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(text[index]); };
    const unsigned lead = byte(0);
    if (lead < 0x80) {
        return lead >= ' ' && lead != 0x7f && lead != '"' && lead != '\\' ? 1 : 0;
    }
    const std::size_t length = lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf5 ? 4 : 0;
    if (length == 0 || length > text.size()) {
        return 0;
    }
    unsigned point = lead & (0x7fU >> length);
    for (std::size_t index = 1; index < length; ++index) {
        if ((byte(index) & 0xc0U) != 0x80) {
            return 0;
        }
        point = point << 6 | (byte(index) & 0x3fU);
    }
    // Control characters, and the block that holds the line separators and the marks of writing direction.
    return point < 0xa0 || (point >= 0x2000 && point < 0x2070) ? 0 : length;
}

} // namespace

std::string toIdentifier(std::string_view name) {
    std::string identifier;
    for (const char c : name) {
        if (isLetter(c) || isDigit(c)) {
            identifier.push_back(c);
        } else if (!identifier.empty() && identifier.back() != '_') {
            identifier.push_back('_');
        }
    }
    identifier.resize(std::min(identifier.size(), longestIdentifier));
    if (identifier.ends_with('_')) {
        identifier.pop_back();
    }
    if (identifier.empty()) {
        return "unnamed";
    }
    return isDigit(identifier.front()) ? 'n' + identifier : identifier;
}

std::string quotedName(std::string_view name) {
    std::string quoted = "\"";
    while (!name.empty()) {
        // Two question marks start a trigraph in C++11 and C++14.
        const std::size_t length = name.starts_with("?\?") ? 0 : printableLength(name);
        quoted += length > 0 ? std::string(name.substr(0, length))
                             : fmt::format("\\x{:02x}", static_cast<unsigned char>(name[0]));
        name.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return quoted + '"';
}

std::string NameTable::claim(const std::string& wanted) {
    const auto [plain, isNew] = taken_.try_emplace(lowered(wanted), 1);
    std::string name = wanted;
    for (bool isFree = isNew; !isFree; isFree = taken_.try_emplace(lowered(name), 1).second) {
        name = fmt::format("{}_{}", wanted, ++plain->second);
    }
    return name;
}

} // namespace lutra::hls
