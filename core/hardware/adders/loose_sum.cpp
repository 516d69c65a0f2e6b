#include "core/hardware/adders/loose_sum.hpp"

#include <array>
#include <bit>

namespace lutra::adders {

namespace {

constexpr DigitSet findShortestDigits(std::int64_t positive) {
    DigitSet digits;
    const int count = signedDigitCount(positive);
    for (std::int64_t digit = 1; digit <= 2 * positive; digit *= 2) {
        digits.plus |= signedDigitCount(positive - digit) < count ? digit : 0;
        digits.minus |= signedDigitCount(positive + digit) < count ? digit : 0;
    }
    return digits;
}

constexpr auto digitsOfSmallOddNumbers = [] {
    std::array<DigitSet, 512> table;
    for (std::int64_t half = 0; half < 512; ++half) {
        table[half] = findShortestDigits(2 * half + 1);
    }
    return table;
}();

} // namespace

DigitSet shortestDigitsOf(std::int64_t number) {
    if (number == 0) {
        return {};
    }
    const auto magnitude = static_cast<std::uint64_t>(number < 0 ? -number : number);
    const int zeros = std::countr_zero(magnitude);
    const std::uint64_t odd = magnitude >> zeros;
    const auto [plus, minus] = odd / 2 < digitsOfSmallOddNumbers.size()
                                   ? digitsOfSmallOddNumbers[odd / 2]
                                   : findShortestDigits(static_cast<std::int64_t>(odd));
    return number < 0 ? DigitSet{minus << zeros, plus << zeros} : DigitSet{plus << zeros, minus << zeros};
}

} // namespace lutra::adders
