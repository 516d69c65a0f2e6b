#pragma once

#include <string>
#include <string_view>

namespace lutra {

/// What stands in decoded text for bytes that are not of its encoding.
inline constexpr std::string_view lostLetter = "\ufffd";

/// Bytes as UTF-8. They are in `charset`, unless they start with a byte-order mark.
std::string asUtf8(std::string_view bytes, const char* charset = "UTF-8");

/// The form in which words are equal whatever their letter case, and however Unicode composes their letters.
std::string caseless(std::string_view word);

} // namespace lutra
