#include "core/read/data/text/encoding.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace lutra {
namespace {

/// The byte order of UTF-16 text. Without a mark, it shows in the zero bytes of the first characters.
std::optional<std::endian> utf16Order(std::string_view bytes) {
    const auto zeroesAt = [&](std::size_t at) {
        return bytes.size() >= 4 && bytes[at] == 0 && bytes[at + 2] == 0 && bytes[1 - at] != 0 && bytes[3 - at] != 0;
    };
    if (bytes.starts_with("\xff\xfe") || zeroesAt(1)) {
        return std::endian::little;
    }
    if (bytes.starts_with("\xfe\xff") || zeroesAt(0)) {
        return std::endian::big;
    }
    return std::nullopt;
}

std::string fromUtf16(std::string_view bytes, std::endian order) {
    const std::size_t low = order == std::endian::little ? 0 : 1;
    const auto unitAt = [&](std::size_t at) {
        return static_cast<char32_t>(static_cast<unsigned char>(bytes[at + low]) |
                                     static_cast<unsigned char>(bytes[at + 1 - low]) << 8);
    };
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        char32_t character = unitAt(at);
        if ((character & 0xfc00) == 0xd800 && at + 3 < bytes.size()) {
            at += 2;
            character = 0x10000 + ((character & 0x3ff) << 10 | (unitAt(at) & 0x3ff));
        }
        appendUtf8(text, character);
    }
    return text;
}

bool isUtf8(std::string_view text) {
    int pending = 0;
    for (const char byte : text) {
        const int ones = std::countl_one(static_cast<unsigned char>(byte));
        if ((pending > 0) != (ones == 1) || ones > 4) {
            return false;
        }
        pending = pending > 0 ? pending - 1 : std::max(ones - 1, 0);
    }
    return pending == 0;
}

} // namespace

void appendUtf8(std::string& text, char32_t character) {
    if (character < 0x80) {
        text += static_cast<char>(character);
        return;
    }
    const int following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    text += static_cast<char>((0xff80U >> following) | (character >> (6 * following)));
    for (int byte = following - 1; byte >= 0; --byte) {
        text += static_cast<char>(0x80 | ((character >> (6 * byte)) & 0x3f));
    }
}

FileBytes withoutEncodingMarks(const FileBytes& bytes) {
    const auto order = utf16Order(bytes.view);
    FileBytes text = order ? FileBytes::of(fromUtf16(bytes.view, *order)) : bytes;
    constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";
    while (text.view.starts_with(byteOrderMark)) {
        text.view.remove_prefix(byteOrderMark.size());
    }
    if (text.view.ends_with('\x1a')) {
        text.view.remove_suffix(1);
    }
    return text;
}

std::string asUtf8(std::string_view text) {
    if (isUtf8(text)) {
        return std::string(text);
    }
    std::string converted;
    for (const char byte : text) {
        appendUtf8(converted, static_cast<unsigned char>(byte));
    }
    return converted;
}

} // namespace lutra
