#pragma once

#include <optional>
#include <string_view>

// Numbers as people type them. A unit may follow a blank, and is read in either case. Each function gives nothing for
// a text that is no finite number of its kind.
namespace lutra {

/// "0.005" or "0.5%", which are the very same number.
std::optional<double> parseShare(std::string_view text);
/// A share, or a count such as "50k" or "1.2M".
std::optional<double> parseAmount(std::string_view text);
/// "10 kHz" or "40MHz" in hertz. The unit is required.
std::optional<double> parseHertz(std::string_view text);
/// "75 ns", "2us" or "1 ms" in nanoseconds, or the period of a frequency such as "200 MHz". The unit is required.
std::optional<double> parseNanoseconds(std::string_view text);

} // namespace lutra
