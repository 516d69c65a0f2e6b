#include "core/run/emulator/filter_bank.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra {
namespace {

using std::int64_t;
constexpr int halfLaneBits = 16;
/// The bits in which a run is summed.
constexpr int runBits = 32;
constexpr int64_t runCapacity = int64_t{1} << runBits;

/// The number with the same low bits that is nearest to zero.
int64_t signedLowBits(int64_t code, int bits) {
    return (code << (64 - bits)) >> (64 - bits);
}

void addTerm(FilterBank& bank, int panelRow, int64_t weight) {
    bank.terms.push_back({static_cast<std::uint32_t>(panelRow) * blockSamples, static_cast<std::int32_t>(weight)});
}

/// Makes a run of the terms added since the last one.
void endRun(FilterBank& bank, int64_t start = 0, int shift = 0) {
    bank.runs.push_back({.firstTerm = bank.runs.empty() ? 0 : bank.runs.back().endTerm,
                         .endTerm = static_cast<std::uint32_t>(bank.terms.size()),
                         .start = static_cast<std::uint32_t>(start),
                         .shift = shift});
}

void endFilter(FilterBank& bank) {
    bank.firstRuns.push_back(static_cast<std::uint32_t>(bank.runs.size()));
}

/// Ending a run costs as much as several terms. If weights are so large that runs would be short, it is faster to
/// cut each into two small digits, although that doubles the terms.
bool runsWouldBeShort(const WeightCodes& weights, const InputDigit& digit) {
    constexpr int shortRun = 8;
    Wide magnitudes = 0;
    for (const Wide code : weights.codes) {
        magnitudes += code < 0 ? -code : code;
    }
    const Wide runs = magnitudes * (digit.range.high - digit.range.low) / runCapacity;
    return runs * shortRun > sizeOf(weights.codes);
}

/// Adds the runs for one digit of the input and one of a filter's weights, and gives what they leave out of the sum.
/// Each run starts at minus its least possible sum. It ends before its sum could need more than 32 bits, unless only
/// the low 32 bits matter.
Wide addPairRuns(FilterBank& bank, std::span<const int64_t> weights, const InputDigit& digit, int firstPanelRow,
                 int shift, bool wraps) {
    const int64_t centre = digit.isUnsigned() ? int64_t{1} << (halfLaneBits - 1) : 0;
    const auto low = static_cast<int64_t>(digit.range.low) - centre;
    const auto high = static_cast<int64_t>(digit.range.high) - centre;
    Wide leftOut = 0;
    int64_t least = 0;
    int64_t spread = 0;
    const std::size_t termsBefore = bank.terms.size();
    for (std::size_t k = 0; k < weights.size(); k += 2) {
        const int64_t even = weights[k];
        const int64_t odd = k + 1 < weights.size() ? weights[k + 1] : 0;
        if (even == 0 && odd == 0) {
            continue;
        }
        const int64_t pairSpread = (std::abs(even) + std::abs(odd)) * (high - low);
        if (!wraps && spread + pairSpread >= runCapacity) {
            endRun(bank, -least, shift);
            least = spread = 0;
        }
        addTerm(bank, firstPanelRow + static_cast<int>(k / 2), (odd << halfLaneBits) | (even & 0xffff));
        const int64_t pairLeast = std::min(even * low, even * high) + std::min(odd * low, odd * high);
        least += pairLeast;
        spread += pairSpread;
        leftOut += pairLeast + (even + odd) * centre;
    }
    if (bank.terms.size() > termsBefore) {
        endRun(bank, -least, shift);
    }
    return shiftLeft(leftOut, shift);
}

} // namespace

WeightCodes::WeightCodes(std::vector<Wide> weightCodes, int filterCount, int productShift)
    : codes(std::move(weightCodes)), depth(sizeOf(codes) / filterCount), filters(filterCount), shift(productShift) {
    Wide anyBits = 0;
    for (const Wide code : codes) {
        anyBits |= code;
    }
    const int sharedZeros = anyBits == 0 ? 0 : bitLength(~anyBits & (anyBits - 1));
    shift += sharedZeros;
    for (Wide& code : codes) {
        code >>= sharedZeros;
        range = {std::min(range.low, code), std::max(range.high, code)};
    }
}

int weightDigitCount(const WeightCodes& weights) {
    // Taking off a negative low digit can carry into the next, which so needs a bit to spare.
    const int bits = weights.range.signedWidth();
    return bits <= halfLaneBits ? 1 : ceilDivide(bits + 1, halfLaneBits);
}

FilterBank pairBank(const WeightCodes& weights, const std::vector<InputDigit>& digits, int sumBits,
                    std::vector<Wide>& offsets) {
    const auto wrapsAt = [&](int shift) { return shift + runBits >= sumBits; };
    int weightDigits = weightDigitCount(weights);
    if (weightDigits == 1 && !wrapsAt(weights.shift) && runsWouldBeShort(weights, digits.front())) {
        weightDigits = 2;
    }
    const int digitBits = weightDigits == 1 ? halfLaneBits : ceilDivide(weights.range.signedWidth() + 1, weightDigits);
    FilterBank bank;
    bank.terms.reserve(ceilDivide(weights.depth, 2) * digits.size() * weights.filters * weightDigits);
    std::vector<int64_t> rest(weights.depth);
    std::vector<int64_t> column(weights.depth);
    for (int filter = 0; filter < weights.filters; ++filter) {
        for (int k = 0; k < weights.depth; ++k) {
            rest[k] = static_cast<int64_t>(weights.at(k, filter));
        }
        for (int place = 0; place < weightDigits; ++place) {
            for (int k = 0; k < weights.depth; ++k) {
                column[k] = place + 1 < weightDigits ? signedLowBits(rest[k], digitBits) : rest[k];
                rest[k] = (rest[k] - column[k]) >> digitBits;
            }
            for (int i = 0; i < sizeOf(digits); ++i) {
                if (const int shift = weights.shift + place * digitBits + digits[i].shift; shift < sumBits) {
                    offsets[filter] +=
                        addPairRuns(bank, column, digits[i], i * ceilDivide(weights.depth, 2), shift, wrapsAt(shift));
                }
            }
        }
        endFilter(bank);
    }
    return bank;
}

FilterBank halfBank(const WeightCodes& weights) {
    // With w * 2^(16 + shift) = whole * 2^16 + part, the truncated product is x * whole + (x * part >> 16).
    FilterBank bank;
    bank.terms.reserve(weights.codes.size());
    for (int filter = 0; filter < weights.filters; ++filter) {
        for (const bool wantsPart : {true, false}) {
            for (int k = 0; k < weights.depth; ++k) {
                const int64_t scaled =
                    static_cast<std::int32_t>(shiftLeft(weights.at(k, filter), halfLaneBits + weights.shift));
                const int64_t part = signedLowBits(scaled, halfLaneBits);
                if (const int64_t weight = wantsPart ? part : (scaled - part) >> halfLaneBits; weight != 0) {
                    addTerm(bank, k, weight);
                }
            }
            endRun(bank);
        }
        endFilter(bank);
    }
    return bank;
}

FilterBank wholeBank(const WeightCodes& weights, const ProductRounding& rounding) {
    FilterBank bank{.rounding = rounding};
    for (int filter = 0; filter < weights.filters; ++filter) {
        for (int k = 0; k < weights.depth; ++k) {
            if (const Wide weight = weights.at(k, filter); weight != 0) {
                addTerm(bank, k, 0);
                bank.wideWeights.push_back(shiftLeft(weight, std::max(weights.shift, 0)));
            }
        }
        endRun(bank);
        endFilter(bank);
    }
    return bank;
}

} // namespace lutra
