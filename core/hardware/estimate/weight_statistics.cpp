#include "core/hardware/estimate/weight_statistics.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace lutra {
namespace {

/// A set that is emptied at no cost, since sweeps fill one for every input of every layer.
class CodeSet {
public:
    explicit CodeSet(int capacity) : bits_(ceilLog2(capacity) + 2), slots_(std::size_t{1} << bits_) {}

    void clear() { ++generation_; }

    /// Whether the code is new.
    bool insert(Wide code) {
        const auto folded = static_cast<std::uint64_t>(code ^ (code >> 64));
        std::size_t index = (folded * 0x9e3779b97f4a7c15ULL) >> (64 - bits_);
        for (; slots_[index].generation == generation_; index = (index + 1) & (slots_.size() - 1)) {
            if (slots_[index].code == code) {
                return false;
            }
        }
        slots_[index] = {.code = code, .generation = generation_};
        return true;
    }

private:
    struct Slot {
        Wide code = 0;
        int generation = 0;
    };
    int bits_;
    std::vector<Slot> slots_;
    int generation_ = 1;
};

} // namespace

double WeightStatistics::hard() const {
    double sum = 0;
    for (const auto& [width, count] : hardByWidth) {
        sum += count;
    }
    return sum;
}

WeightStatistics WeightStatistics::scaled(double factor) const {
    WeightStatistics result{.nonZero = nonZero * factor, .shiftAdds = shiftAdds * factor};
    for (const auto& [width, count] : hardByWidth) {
        result.hardByWidth[width] = count * factor;
    }
    return result;
}

int signedDigits(Wide code) {
    const auto magnitude = static_cast<UnsignedWide>(code < 0 ? -code : code);
    // The digits of the non-adjacent form stand where n and 3n differ.
    const UnsignedWide digits = magnitude ^ (3 * magnitude);
    return std::popcount(static_cast<std::uint64_t>(digits)) + std::popcount(static_cast<std::uint64_t>(digits >> 64));
}

WeightStatistics weightStatistics(std::span<const Wide> codes, int perInput) {
    WeightStatistics statistics;
    std::array<int, 129> hard{};
    CodeSet seen(perInput);
    for (std::size_t first = 0; first < codes.size(); first += perInput) {
        seen.clear();
        for (const Wide code : codes.subspan(first, perInput)) {
            const int digits = signedDigits(code);
            statistics.nonZero += digits > 0 ? 1 : 0;
            if (digits < 2 || !seen.insert(code)) {
                continue;
            }
            if (digits == 2) {
                ++statistics.shiftAdds;
            } else {
                ++hard[signedBitLength(code)];
            }
        }
    }
    for (std::size_t width = 0; width < hard.size(); ++width) {
        if (hard[width] > 0) {
            statistics.hardByWidth[static_cast<int>(width)] = hard[width];
        }
    }
    return statistics;
}

WeightStatistics shiftAddStatistics(std::span<const Wide> codes) {
    WeightStatistics statistics;
    for (const Wide code : codes) {
        if (const int digits = signedDigits(code); digits > 0) {
            ++statistics.nonZero;
            statistics.shiftAdds += digits - 1;
        }
    }
    return statistics;
}

} // namespace lutra
