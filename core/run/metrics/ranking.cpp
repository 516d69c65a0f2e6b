#include "core/run/metrics/ranking.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace lutra {
namespace {

struct SortItem {
    std::uint64_t key = 0;
    std::uint32_t sample = 0;
    bool isSignal = false;
};

/// Ascends as the score descends. Low bits that are zero in the score stay zero.
std::uint64_t descendingKey(double score) {
    constexpr std::uint64_t middle = std::uint64_t{1} << 63;
    const auto magnitude = std::bit_cast<std::uint64_t>(std::abs(score));
    return score < 0 ? middle + magnitude : middle - magnitude;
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

Ranking::Ranking(const Contest& contest, bool tracksSamples) : places_(tracksSamples ? contest.labels.size() : 0) {
    if (!countOnGrid(contest)) {
        countBySorting(contest);
    }
    for (const Level& level : levels_) {
        total_.background += level.background;
        total_.signal += level.signal;
    }
}

/// Fixed-point scores lie on a grid, and so need no sort. False if they do not lie on one of modest size.
bool Ranking::countOnGrid(const Contest& contest) {
    constexpr int mostGridBits = 17;
    const std::size_t samples = contest.labels.size();
    const int gridBits = std::min(mostGridBits, static_cast<int>(std::bit_width(samples)) + 2);
    const double width = contest.range.most - contest.range.least;
    if (!std::isnormal(width)) {
        return false;
    }
    const double scale = std::ldexp(1.0, gridBits - 1 - std::ilogb(width));
    const double step = 1 / scale;
    if (!(std::abs(contest.range.most * scale) < 0x1p52)) {
        return false;
    }
    const auto top = static_cast<std::int64_t>(contest.range.most * scale);
    std::vector<std::uint32_t> counts(2 * (top - static_cast<std::int64_t>(contest.range.least * scale) + 1));
    const bool tracksSamples = !places_.empty();
    const std::int32_t signal = contest.signal;
    for (std::size_t i = 0; i < samples; ++i) {
        const double score = contest.scores[i * contest.stride];
        const auto code = static_cast<std::int64_t>(score * scale);
        if (static_cast<double>(code) * step != score) {
            return false;
        }
        const auto place = static_cast<std::uint32_t>(2 * (top - code) + (contest.labels[i] == signal ? 1 : 0));
        ++counts[place];
        if (tracksSamples) {
            places_[i] = place;
        }
    }
    // From here on, the first count of each cell of the grid is replaced by the place of its level.
    for (std::size_t cell = 0; cell < counts.size(); cell += 2) {
        if (counts[cell] + counts[cell + 1] > 0) {
            levels_.push_back({counts[cell], counts[cell + 1]});
            counts[cell] = static_cast<std::uint32_t>(2 * (levels_.size() - 1));
        }
    }
    for (std::uint32_t& place : places_) {
        place = counts[place & ~1U] + (place & 1);
    }
    return true;
}

void Ranking::countBySorting(const Contest& contest) {
    std::vector<SortItem> items(contest.labels.size());
    for (std::uint32_t i = 0; i < items.size(); ++i) {
        items[i] = {descendingKey(contest.scores[i * contest.stride]), i, contest.labels[i] == contest.signal};
    }
    radixSort(items);
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (i == 0 || items[i].key != items[i - 1].key) {
            levels_.emplace_back();
        }
        const std::uint32_t isSignal = items[i].isSignal ? 1 : 0;
        levels_.back().signal += isSignal;
        levels_.back().background += 1 - isSignal;
        if (!places_.empty()) {
            places_[items[i].sample] = static_cast<std::uint32_t>(2 * (levels_.size() - 1)) + isSignal;
        }
    }
}

Score Ranking::auc() const {
    std::uint64_t twiceWins = 0;
    std::uint64_t signalAbove = 0;
    for (const Level& level : levels_) {
        twiceWins += level.background * (2 * signalAbove + level.signal);
        signalAbove += level.signal;
    }
    const double signal = total_.signal;
    const double background = total_.background;
    Score score{.value = static_cast<double>(twiceWins) / (2 * signal * background)};
    if (places_.empty()) {
        return score;
    }
    // DeLong's components: the share of the other side with which a sample is in the right order.
    std::vector<double> byLevel;
    RocCurve::Point above;
    for (const Level& level : levels_) {
        byLevel.push_back(((above.signal + level.signal / 2.0) / signal - score.value) / background);
        byLevel.push_back((1 - (above.background + level.background / 2.0) / background - score.value) / signal);
        above = {above.background + level.background, above.signal + level.signal};
    }
    score.influence = spread(byLevel);
    return score;
}

Ranking::Cut Ranking::cutAt(double backgroundRate) const {
    const double background = total_.background;
    std::size_t count = 0;
    Level passed;
    for (; count < levels_.size(); ++count) {
        if ((passed.background + levels_[count].background) / background > backgroundRate) {
            break;
        }
        passed = {passed.background + levels_[count].background, passed.signal + levels_[count].signal};
    }
    return {count, {passed.background / background, passed.signal / static_cast<double>(total_.signal)}};
}

Score Ranking::efficiency(double backgroundRate) const {
    const Cut cut = cutAt(backgroundRate);
    Score score{.value = cut.passed.signal};
    if (places_.empty()) {
        return score;
    }
    // Background moves the threshold, and so acts through the slope of the curve. That is measured across the rates
    // that other samples of this size could have given.
    const double background = total_.background;
    const double reach = std::max(2 * std::sqrt(backgroundRate * (1 - backgroundRate) / background), 1 / background);
    const double low = std::max(backgroundRate - reach, 0.0);
    const double high = std::min(backgroundRate + reach, 1.0);
    const double slope = (cutAt(high).passed.signal - cutAt(low).passed.signal) / (high - low);
    // The first level that fails counts as well: less background there would let it pass.
    const double pressing =
        cut.passed.background + (cut.levels < levels_.size() ? levels_[cut.levels].background : 0) / background;
    std::vector<double> byLevel;
    for (std::size_t level = 0; level < levels_.size(); ++level) {
        byLevel.push_back(-slope * ((level <= cut.levels ? 1 : 0) - pressing) / background);
        byLevel.push_back(((level < cut.levels ? 1 : 0) - cut.passed.signal) / total_.signal);
    }
    score.influence = spread(byLevel);
    return score;
}

std::vector<RocCurve::Point> Ranking::curve() const {
    // Plots often show the background on a logarithmic axis, so its steps are relative.
    constexpr double signalStep = 0.002;
    constexpr double backgroundFactor = 1.02;
    const auto isFar = [](const RocCurve::Point& from, const RocCurve::Point& to) {
        return to.signal > from.signal + signalStep || to.background > from.background * backgroundFactor;
    };
    std::vector<RocCurve::Point> points{{0, 0}};
    Level passed;
    RocCurve::Point previous;
    for (const Level& level : levels_) {
        passed = {passed.background + level.background, passed.signal + level.signal};
        const RocCurve::Point point{passed.background / static_cast<double>(total_.background),
                                    passed.signal / static_cast<double>(total_.signal)};
        if (&level != levels_.data() && isFar(points.back(), point)) {
            points.push_back(previous);
        }
        previous = point;
    }
    points.push_back(previous);
    return points;
}

std::shared_ptr<const std::vector<double>> Ranking::spread(const std::vector<double>& byLevel) const {
    auto influence = std::make_shared<std::vector<double>>(places_.size());
    std::transform(places_.begin(), places_.end(), influence->begin(),
                   [&](std::uint32_t place) { return byLevel[place]; });
    return influence;
}

} // namespace lutra
