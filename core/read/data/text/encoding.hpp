#pragma once

#include "core/read/data/file_bytes.hpp"

namespace lutra {

void appendUtf8(std::string& text, char32_t character);

/// The text without a byte-order mark or a DOS end mark, and converted to UTF-8 if it is UTF-16.
FileBytes withoutEncodingMarks(const FileBytes& bytes);

/// The text itself if it is valid UTF-8, and else its reading as Latin-1.
std::string asUtf8(std::string_view text);

} // namespace lutra
