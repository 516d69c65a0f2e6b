#include "core/run/metrics/score_levels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace lutra {
namespace {

/// One score for each sample.
struct ScoreColumn {
    const double* first = nullptr;
    std::size_t stride = 1;
    std::size_t samples = 0;

    double operator[](std::size_t sample) const { return first[sample * stride]; }
};

struct SortItem {
    std::uint64_t key = 0;
    std::uint32_t sample = 0;
};

constexpr std::uint64_t keyOfZero = std::uint64_t{1} << 63;

/// Ascends as the score descends. Low bits that are zero in the score stay zero.
std::uint64_t descendingKey(double score) {
    const auto magnitude = std::bit_cast<std::uint64_t>(std::abs(score));
    return score < 0 ? keyOfZero + magnitude : keyOfZero - magnitude;
}

double scoreOfKey(std::uint64_t key) {
    return key > keyOfZero ? -std::bit_cast<double>(key - keyOfZero) : std::bit_cast<double>(keyOfZero - key);
}

/// Skips the low bits in which no keys differ, which for fixed-point scores are most.
void radixSort(std::vector<SortItem>& items) {
    constexpr int digitBits = 11;
    constexpr std::uint64_t digitMask = (1 << digitBits) - 1;
    std::uint64_t differing = 0;
    for (const SortItem& item : items) {
        differing |= item.key ^ items.front().key;
    }
    std::vector<SortItem> sorted(items.size());
    for (int shift = std::countr_zero(differing); shift < 64 && differing >> shift != 0; shift += digitBits) {
        std::array<std::uint32_t, digitMask + 1> starts{};
        for (const SortItem& item : items) {
            ++starts[item.key >> shift & digitMask];
        }
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint32_t{0});
        for (const SortItem& item : items) {
            sorted[starts[item.key >> shift & digitMask]++] = item;
        }
        items.swap(sorted);
    }
}

/// Fixed-point scores lie on a grid, and so need no sort. Nothing if they do not lie on one of modest size.
std::optional<ScoreLevels> levelsOnGrid(const ScoreColumn& scores, const ScoreRange& range) {
    constexpr int mostGridBits = 17;
    const int gridBits = std::min(mostGridBits, static_cast<int>(std::bit_width(scores.samples)) + 2);
    const double width = range.most - range.least;
    if (!std::isnormal(width)) {
        return std::nullopt;
    }
    const double scale = std::ldexp(1.0, gridBits - 1 - std::ilogb(width));
    const double step = 1 / scale;
    if (!(std::abs(range.most * scale) < 0x1p52)) {
        return std::nullopt;
    }
    const auto top = static_cast<std::int64_t>(range.most * scale);
    ScoreLevels levels{.ofSamples = std::vector<std::uint32_t>(scores.samples)};
    // Holds 1 for each cell of the grid that is in use, and then its level.
    std::vector<std::uint32_t> cells(top - static_cast<std::int64_t>(range.least * scale) + 1);
    for (std::size_t i = 0; i < scores.samples; ++i) {
        const auto code = static_cast<std::int64_t>(scores[i] * scale);
        if (static_cast<double>(code) * step != scores[i]) {
            return std::nullopt;
        }
        levels.ofSamples[i] = static_cast<std::uint32_t>(top - code);
        cells[top - code] = 1;
    }
    for (std::int64_t cell = 0; cell < std::ssize(cells); ++cell) {
        if (cells[cell] != 0) {
            cells[cell] = static_cast<std::uint32_t>(levels.scores.size());
            levels.scores.push_back(static_cast<double>(top - cell) * step);
        }
    }
    for (std::uint32_t& level : levels.ofSamples) {
        level = cells[level];
    }
    return levels;
}

ScoreLevels levelsBySorting(const ScoreColumn& scores) {
    std::vector<SortItem> items(scores.samples);
    for (std::uint32_t i = 0; i < items.size(); ++i) {
        items[i] = {descendingKey(scores[i]), i};
    }
    radixSort(items);
    ScoreLevels levels{.ofSamples = std::vector<std::uint32_t>(scores.samples)};
    levels.scores.reserve(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (i == 0 || items[i].key != items[i - 1].key) {
            levels.scores.push_back(scoreOfKey(items[i].key));
        }
        levels.ofSamples[items[i].sample] = static_cast<std::uint32_t>(levels.scores.size() - 1);
    }
    return levels;
}

} // namespace

std::optional<ScoreRange> ScoreRange::of(std::span<const double> values) {
    if (values.empty()) {
        return std::nullopt;
    }
    // Independent lanes let the comparisons overlap.
    constexpr std::size_t lanes = 4;
    std::array<double, lanes> least{};
    std::array<double, lanes> most{};
    std::array<double, lanes> poison{};
    least.fill(values.front());
    most.fill(values.front());
    const auto take = [&](std::size_t lane, double value) {
        least[lane] = value < least[lane] ? value : least[lane];
        most[lane] = value > most[lane] ? value : most[lane];
        poison[lane] += value * 0;
    };
    std::size_t i = 0;
    for (; i + lanes <= values.size(); i += lanes) {
#pragma GCC unroll 4
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            take(lane, values[i + lane]);
        }
    }
    for (; i < values.size(); ++i) {
        take(0, values[i]);
    }
    if (std::isnan(std::accumulate(poison.begin(), poison.end(), 0.0))) {
        return std::nullopt;
    }
    return ScoreRange{*std::min_element(least.begin(), least.end()), *std::max_element(most.begin(), most.end())};
}

ScoreLevels ScoreLevels::of(std::span<const double> values, std::size_t columns, std::size_t column,
                            const ScoreRange& range) {
    const ScoreColumn scores{&values[column], columns, values.size() / columns};
    std::optional<ScoreLevels> levels = levelsOnGrid(scores, range);
    return levels ? std::move(*levels) : levelsBySorting(scores);
}

} // namespace lutra
