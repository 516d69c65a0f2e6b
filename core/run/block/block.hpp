#pragma once

#include <cstddef>
#include <span>

namespace lutra {

/// Samples run in blocks, side by side in SIMD lanes. A row is one element of a value for all samples of a block.
/// A block has this many lanes, or else a single one.
inline constexpr int blockSamples = 32;

/// blockSamples, or 1 on a processor without vectors.
int mostLanes();

/// The number of blocks that hold the samples. Block b starts at sample b * lanes.
constexpr std::size_t blockCount(std::size_t samples, int lanes) {
    return (samples + lanes - 1) / lanes;
}

/// One value for one block of samples, as a view of `rows` consecutive rows in the Program's own layout.
/// A value inside a Scan has the rows of every step, in the order in which the steps ran.
struct BlockValues {
    const double* data = nullptr;
    int rows = 0;
    /// Below `width` only in the last block, whose spare lanes repeat its last sample.
    int samples = 0;
    /// The lanes of a row.
    int width = blockSamples;

    double at(int element, int sample) const { return data[static_cast<std::size_t>(element) * width + sample]; }
    /// Every lane of every row, spare lanes included.
    std::span<const double> lanes() const { return {data, static_cast<std::size_t>(rows) * width}; }
};

} // namespace lutra
