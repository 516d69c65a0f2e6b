#include "core/run/metrics/shares.hpp"

#include <cmath>

namespace lutra {

MeasuredShare ShareTally::share() const {
    if (!(weight() > 0)) {
        return {std::nan(""), std::nan(""), std::nan("")};
    }
    const double value = passed_.weights / weight();
    const double squares = passed_.squares * (1 - value) * (1 - value) + failed_.squares * value * value;
    const double variance = squares / weight() / weight();
    const double binomial = value * (1 - value);
    // Only negative weights take a share to its bounds with any scatter left, or beyond them.
    if (binomial <= 0 && variance > 0) {
        return {value, value - normalQuantile * std::sqrt(variance), value + normalQuantile * std::sqrt(variance)};
    }
    const double samples =
        variance > 0 ? binomial / variance : weight() * weight() / (passed_.squares + failed_.squares);
    const double pull = normalQuantile * normalQuantile / samples;
    const double middle = (value + pull / 2) / (1 + pull);
    const double reach = std::sqrt(pull * (binomial + pull / 4)) / (1 + pull);
    return {value, value == 0 ? 0 : middle - reach, value == 1 ? 1 : middle + reach};
}

} // namespace lutra
