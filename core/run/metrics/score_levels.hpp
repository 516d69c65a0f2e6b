#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace lutra {

/// The least and the greatest of some scores.
struct ScoreRange {
    double least = 0;
    double most = 0;

    /// Nothing if a value is not finite, or there is none.
    static std::optional<ScoreRange> of(std::span<const double> values);
};

/// Samples in the order of their scores. Equal scores share a level.
struct ScoreLevels {
    /// Of each level, from the highest down.
    std::vector<double> scores;
    std::vector<std::uint32_t> ofSamples;

    /// By one of the `columns` values that each sample has. `range` holds them all.
    static ScoreLevels of(std::span<const double> values, std::size_t columns, std::size_t column,
                          const ScoreRange& range);
};

} // namespace lutra
