#pragma once

#include <cstddef>
#include <span>

namespace lutra {

/// Samples run this many at a time, side by side in SIMD lanes. A row is one element of a value for all of them.
inline constexpr int blockSamples = 32;

/// The number of blocks that hold the samples. Block b starts at sample b * blockSamples.
constexpr std::size_t blockCount(std::size_t samples) {
    return (samples + blockSamples - 1) / blockSamples;
}

/// One value for one block of samples, as a view of `rows` consecutive rows in the Program's own layout.
/// A value inside a Scan has the rows of every step, in the order in which the steps ran.
struct BlockValues {
    /// Aligned to 64 bytes.
    const double* data = nullptr;
    int rows = 0;
    /// Below blockSamples only in the last block, whose spare lanes repeat its last sample.
    int samples = 0;

    double at(int element, int sample) const { return data[static_cast<std::size_t>(element) * blockSamples + sample]; }
    /// Every lane of every row, spare lanes included.
    std::span<const double> lanes() const { return {data, static_cast<std::size_t>(rows) * blockSamples}; }
};

} // namespace lutra
