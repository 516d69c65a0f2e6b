#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lutra {

std::string_view trimmed(std::string_view text);
/// Lowers ASCII letters, whatever the locale.
std::string lowered(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// "a, b, c and 4 more".
std::string firstFewOf(std::vector<std::string> items, std::size_t most = 3);

/// The number that the whole of `text` spells, blanks and a leading plus aside, whatever the locale.
std::optional<long long> parseInteger(std::string_view text);
std::optional<double> parseReal(std::string_view text);

/// "; did you mean 'X'?" for the candidate nearest to a misspelt word, or nothing if none is near.
std::string didYouMean(std::string_view word, const std::vector<std::string>& candidates);

} // namespace lutra
