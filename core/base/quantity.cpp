#include "core/base/quantity.hpp"

#include "core/base/text.hpp"

#include <cmath>
#include <initializer_list>
#include <string>

namespace lutra {
namespace {

struct DecimalUnit {
    std::string_view suffix;
    int exponent = 0;
};

std::optional<double> parseWithUnit(std::string_view text, std::initializer_list<DecimalUnit> units) {
    const std::string word = lowered(trimmed(text));
    for (const auto& [suffix, exponent] : units) {
        if (!word.ends_with(suffix)) {
            continue;
        }
        const std::string digits(trimmed(std::string_view(word).substr(0, word.size() - suffix.size())));
        if (const std::optional<double> number = parseReal(digits)) {
            // Moving the decimal point rounds once, where a product would round twice.
            const double value =
                parseReal(digits + 'e' + std::to_string(exponent)).value_or(*number * std::pow(10.0, exponent));
            return std::isfinite(value) ? std::optional(value) : std::nullopt;
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<double> parseShare(std::string_view text) {
    return parseWithUnit(text, {{"%", -2}, {"", 0}});
}

std::optional<double> parseAmount(std::string_view text) {
    // A small m might be meant as a thousandth.
    return trimmed(text).ends_with('m') ? std::nullopt : parseWithUnit(text, {{"%", -2}, {"k", 3}, {"m", 6}, {"", 0}});
}

std::optional<double> parseHertz(std::string_view text) {
    return parseWithUnit(text, {{"hz", 0}, {"khz", 3}, {"mhz", 6}, {"ghz", 9}});
}

std::optional<double> parseNanoseconds(std::string_view text) {
    if (const std::optional<double> hertz = parseHertz(text)) {
        return std::isfinite(1e9 / *hertz) ? std::optional(1e9 / *hertz) : std::nullopt;
    }
    // The micro sign and the Greek letter look alike.
    return parseWithUnit(text, {{"ps", -3}, {"ns", 0}, {"us", 3}, {"\u00b5s", 3}, {"\u03bcs", 3}, {"ms", 6}, {"s", 9}});
}

} // namespace lutra
