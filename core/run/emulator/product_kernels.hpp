#pragma once

#include "core/run/emulator/lane.hpp"
#include "core/run/emulator/pass.hpp"

namespace lutra {

/// How the products of a sum are rounded before they are added.
struct ProductRounding {
    Rounder rounder;
    /// If the products may not fit their lane, this many high bits of a sum are wrong, and are replaced by its sign.
    int spoiltBits = 0;
};

/// The weights of a Contract as lists of terms, without those that are zero. Terms refer to a panel: the rows of one
/// patch, gathered into the form that the kernel wants.
struct FilterBank {
    struct Term {
        /// Where its row starts in a panel of blockSamples lanes.
        std::uint32_t panelLane = 0;
        /// One 16-bit weight, or two side by side.
        std::int32_t weight = 0;
    };
    /// Terms that are summed together.
    struct Run {
        std::uint32_t firstTerm = 0;
        std::uint32_t endTerm = 0;
        /// For pairs: the sum starts here, ends as an unsigned 32-bit number, and is then shifted left.
        std::uint32_t start = 0;
        int shift = 0;
    };

    std::vector<Term> terms;
    std::vector<Run> runs;
    /// For each filter its first run, and then the end.
    std::vector<std::uint32_t> firstRuns{0};
    /// For whole lanes, the weight of each term.
    std::vector<Wide> wideWeights;
    ProductRounding rounding;
    /// For coarse sums, the low bits that are cut off at the end; at most 16.
    int cutBits = 0;
};

/// The SIMD loops that sum products.
struct ProductKernels {
    /// Fills a panel from the `depth` listed rows of `input`, where -1 is a row of zeros.
    using Gather = void (*)(const void* input, const int* rows, int depth, void* panel);
    /// Gives one row for each of some filters: its entry of `starts` plus its terms.
    using Sum = void (*)(const FilterBank& bank, int firstFilter, int filters, const void* panel, const Wide* starts,
                         void* out);
    /// Gives one row: `start` plus the products of `depth` consecutive rows with rows that are `stride` apart.
    using Dot = void (*)(const void* left, const void* right, int stride, int depth, const ProductRounding& rounding,
                         Wide start, void* out);

    /// Exact products of 16-bit numbers, two in each 32-bit lane. The unsigned form takes 2^15 off each number.
    Gather gatherSignedPairs;
    Gather gatherUnsignedPairs;
    /// By indexOf the Lane of the sums, which is not Int128.
    std::array<Sum, 2> sumPairs;
    /// The exact sum without its low bits, in 32-bit lanes. A filter has fewer than 2^16 runs.
    Sum sumPairsCoarsely;

    /// Sums modulo 2^16, given in 32-bit lanes. A filter has two runs: of the high, then the low halves of products.
    Gather gatherHalves;
    Sum sumHalves;

    /// One product in each lane, by indexOf the Lane. A filter has one run.
    std::array<Gather, laneKinds> gatherWhole;
    std::array<Sum, laneKinds> sumWhole;
    std::array<Dot, laneKinds> dot;
};

/// Those for blocks of this many lanes, of the best target that the processor offers.
const ProductKernels& productKernels(int lanes);

} // namespace lutra
