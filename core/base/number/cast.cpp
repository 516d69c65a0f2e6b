#include "core/base/number/cast.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace lutra {
namespace {

/// A double as code * 2^-fraction.
struct Decomposed {
    std::int64_t code;
    int fraction;
};

Decomposed decompose(double value) {
    constexpr int mantissaBits = 52;
    constexpr int bias = 1023;
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const int exponent = static_cast<int>((bits >> mantissaBits) & 0x7ff);
    const std::int64_t hiddenBit = std::int64_t{1} << mantissaBits;
    const std::int64_t magnitude = (static_cast<std::int64_t>(bits) & (hiddenBit - 1)) + (exponent > 0 ? hiddenBit : 0);
    return {std::signbit(value) ? -magnitude : magnitude, bias + mantissaBits - std::max(exponent, 1)};
}

/// Whether printing with `fraction` decimals could carry the value over a multiple of half a step.
bool nearBoundary(double value, int fraction) {
    constexpr int tabled = 24;
    // Printing moves the value by at most 10^-F / 2, which is 5^-F half steps.
    static constexpr auto reach = [] {
        std::array<double, tabled> powers{1.01};
        for (int i = 1; i < tabled; ++i) {
            powers[i] = powers[i - 1] / 5;
        }
        return powers;
    }();
    if (fraction < 1 || fraction >= tabled) {
        return true;
    }
    const double halfSteps = value * static_cast<double>(2 << fraction);
    const double distance = std::abs(halfSteps - std::floor(halfSteps + 0.5));
    return distance <= reach[fraction] + std::abs(halfSteps) * 0x1p-50;
}

double throughDecimalText(double value, int decimals) {
    std::array<char, 1024> text;
    const auto printed =
        std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed, decimals);
    std::from_chars(text.data(), printed.ptr, value);
    return value;
}

} // namespace

Wide roundReal(double value, int fraction, Rounding rounding) {
    const Decomposed parts = decompose(value);
    if (parts.code != 0 && signedBitLength(parts.code) + fraction - parts.fraction > maxWidth + 1) {
        return value < 0 ? -(Wide{1} << maxWidth) : Wide{1} << maxWidth;
    }
    return alignCode(parts.code, parts.fraction, fraction, rounding);
}

Wide castReal(double value, const FixedType& type) {
    const Decomposed parts = decompose(value);
    return castCode(parts.code, parts.fraction, type);
}

Wide castWeight(double value, const FixedType& type) {
    const int fraction = type.fraction();
    const bool printsExactly = exactFraction(value) <= std::max(fraction, 0);
    if (!printsExactly && nearBoundary(value, fraction)) {
        value = throughDecimalText(value, std::max(fraction, 0));
    }
    return castReal(value, type);
}

int exactFraction(double value) {
    const Decomposed parts = decompose(value);
    return parts.code == 0 ? 0 : parts.fraction - std::countr_zero(static_cast<std::uint64_t>(parts.code));
}

} // namespace lutra
