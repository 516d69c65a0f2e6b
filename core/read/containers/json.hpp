#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string_view>

namespace lutra {

using Json = nlohmann::json;

inline constexpr int maxJsonDepth = 200;
inline constexpr std::size_t maxJsonBytes = std::size_t{256} << 20;

/// Reads JSON as Python writes it: NaN, Infinity and -Infinity are numbers, and a byte-order mark is skipped.
/// Throws an Error that gives the line and the cause; the caller adds the file's name.
Json parseJson(std::string_view text);

/// Whether the first character after a byte-order mark and blanks opens an object or a list.
bool looksLikeJson(std::string_view text);

} // namespace lutra
