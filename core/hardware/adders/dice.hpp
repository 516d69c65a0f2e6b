#pragma once

#include <bit>
#include <cstdint>

namespace lutra::adders {

/// The same numbers on every machine, which the standard library's distributions do not promise.
class Dice {
public:
    int below(int count) { return static_cast<int>(next() * static_cast<std::uint64_t>(count) >> 32); }
    bool percent(int chance) { return below(100) < chance; }

    /// About exponentially distributed, with the given median.
    int exponential(int median) {
        const auto word = static_cast<std::uint32_t>(next() | 1);
        const int zeros = std::countl_zero(word);
        return median * (256 * (zeros + 2) - static_cast<int>(word << zeros >> 23)) / 256;
    }

private:
    /// 32 bits.
    std::uint64_t next() {
        state_ = state_ * 6364136223846793005ULL + 1442695040888963407ULL;
        return state_ >> 32;
    }

    std::uint64_t state_ = 1;
};

} // namespace lutra::adders
