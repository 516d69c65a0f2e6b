#pragma once

#include "core/run/block/block.hpp"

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

/// The rows of a block.
struct Rows {
    const double* data = nullptr;
    /// Where each row is; null if they are in order.
    const int* order = nullptr;
    int width = blockSamples;

    const double* at(int row) const { return data + std::ptrdiff_t{order != nullptr ? order[row] : row} * width; }
};

GapSums sumGaps(const Rows& values, const Rows& reference, int rows, double threshold);

struct Ends {
    double low = 0;
    double high = 0;
    std::uint64_t zeros = 0;
};

/// Stores the top 14 bits of each value's magnitude, held between `least` and `most`: its quarter octave. The number of
/// values is a multiple of blockSamples. Gives nothing if a value is not finite.
std::optional<Ends> findQuarterOctaves(std::span<const double> values, double least, double most, std::uint64_t* bins);

} // namespace lutra::tally
