#pragma once

#include "core/block/block.hpp"

#include <array>
#include <cstdint>
#include <optional>

/// The inner loops of a trace's statistics. Every SIMD target gives the same results.
namespace lutra::tally {

/// One sum a sample, so that none is reordered.
struct GapSums {
    using Lanes = std::array<double, blockSamples>;
    Lanes beyond{};
    Lanes largest{};
    Lanes squares{};
    Lanes referenceSquares{};
};

struct RowPair {
    const double* values = nullptr;
    const double* reference = nullptr;
};

void addGaps(std::span<const RowPair> rows, double threshold, GapSums& sums);

struct Ends {
    double low = 0;
    double high = 0;
    std::uint64_t zeros = 0;
};

/// Stores the bits of each value's magnitude, held between `least` and `most`. The number of values is a multiple of
/// blockSamples. Gives nothing if a value is not finite.
std::optional<Ends> clampMagnitudes(std::span<const double> values, double least, double most, std::uint64_t* bits);

} // namespace lutra::tally
