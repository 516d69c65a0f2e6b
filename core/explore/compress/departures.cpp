#include "core/explore/compress/departures.hpp"

#include "core/base/utility.hpp"
#include "core/explore/search/expected_loss.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lutra {
namespace {

constexpr int mostDepartingRows = 5;
constexpr double wideTail = 0.1;

std::vector<Departures::Row> departingRows(const Array& inFloat, const Array& inFixed,
                                           std::span<const std::size_t> rows) {
    const auto gapOf = [](const Departures::Row& row) { return std::abs(row.inFixed - row.inFloat); };
    const int size = inFloat.sampleSize();
    std::vector<Departures::Row> departing(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (int element = 0; element < size; ++element) {
            const std::size_t at = row * size + element;
            const Departures::Row here{rows[row], element, inFloat.doubles()[at], inFixed.doubles()[at]};
            departing[row] = element == 0 || gapOf(here) > gapOf(departing[row]) ? here : departing[row];
        }
    }
    std::ranges::stable_sort(departing, std::greater(), gapOf);
    departing.resize(std::min(sizeOf(departing), mostDepartingRows));
    return departing;
}

double sharedAtTheTop(const std::vector<std::uint32_t>& one, const std::vector<std::uint32_t>& other, int rows) {
    std::vector<bool> isAtTheTop(one.size());
    for (int place = 0; place < rows; ++place) {
        isAtTheTop[one[place]] = true;
    }
    const auto shared = std::count_if(other.begin(), other.begin() + rows, [&](auto row) { return isAtTheTop[row]; });
    return static_cast<double>(shared) / rows;
}

/// How many rows lie above the threshold that this share of the weight passes. Without weights, each row has the same.
int rowsAtTheTop(const std::vector<std::uint32_t>& ranking, std::span<const double> weights, double share) {
    if (weights.empty()) {
        return static_cast<int>(std::lround(share * static_cast<double>(ranking.size())));
    }
    double left = share * std::reduce(weights.begin(), weights.end());
    const auto isBeyond = [&](std::uint32_t row) { return (left -= weights[row]) < 0; };
    return static_cast<int>(std::ranges::find_if(ranking, isBeyond) - ranking.begin());
}

std::string tailText(const Departures::Tail& tail, bool ranksAnomalies) {
    constexpr double noticeable = 0.005;
    const std::string least = tail.leastKept < tail.kept - noticeable
                                  ? fmt::format(", and {:.0f}% for output {}", 100 * tail.leastKept, tail.leastScore)
                                  : "";
    return fmt::format("Of float's top {:.3g}% by {} ({} row{}), the design ranks {:.0f}% there too{}.",
                       100 * tail.share, ranksAnomalies ? "anomaly score" : "each output", tail.rows,
                       tail.rows == 1 ? "" : "s", 100 * tail.kept, least);
}

} // namespace

std::vector<double> anomalyScores(const Array& outputs, const Array& targets) {
    const std::vector<double> wanted = targets.toVector();
    const std::span<const double> given = outputs.doubles();
    const int size = outputs.sampleSize();
    std::vector<double> scores(outputs.samples());
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        scores[i / size] += (given[i] - wanted[i]) * (given[i] - wanted[i]) / size;
    }
    return scores;
}

std::vector<std::vector<std::uint32_t>> rankingsOf(const Array& outputs, const std::optional<Array>& reconstructed) {
    if (reconstructed) {
        return {descendingOrder(anomalyScores(outputs, *reconstructed))};
    }
    std::vector<std::vector<std::uint32_t>> rankings;
    for (int element = 0; element < outputs.sampleSize(); ++element) {
        rankings.push_back(descendingOrder(columnOf(outputs.doubles(), outputs.sampleSize(), element)));
    }
    return rankings;
}

Departures departuresOf(const Array& inFloat, const Array& inFixed, std::span<const std::size_t> rows,
                        const std::optional<Array>& reconstructed, double rate, std::span<const double> weights) {
    Departures departures{.rows = departingRows(inFloat, inFixed, rows), .ranksAnomalies = reconstructed.has_value()};
    const auto floatRankings = rankingsOf(inFloat, reconstructed);
    const auto fixedRankings = rankingsOf(inFixed, reconstructed);
    for (const double share : rate < wideTail ? std::vector{wideTail, rate} : std::vector{rate}) {
        std::vector<int> counts;
        for (const std::vector<std::uint32_t>& ranking : floatRankings) {
            counts.push_back(rowsAtTheTop(ranking, weights, share));
        }
        Departures::Tail tail{.share = share, .rows = std::ranges::min(counts), .leastKept = 1};
        if (tail.rows == 0) {
            continue;
        }
        for (int score = 0; score < sizeOf(floatRankings); ++score) {
            const double kept = sharedAtTheTop(floatRankings[score], fixedRankings[score], counts[score]);
            tail.kept += kept / sizeOf(floatRankings);
            tail.leastScore = kept < tail.leastKept ? score : tail.leastScore;
            tail.leastKept = std::min(kept, tail.leastKept);
        }
        departures.tails.push_back(tail);
    }
    return departures;
}

std::string describe(const Departures& departures) {
    std::string text;
    for (const Departures::Tail& tail : departures.tails) {
        text += tailText(tail, departures.ranksAnomalies) + '\n';
    }
    text += "The held-out rows that differ most, counted from 0:";
    for (const Departures::Row& row : departures.rows) {
        text += fmt::format("\n  row {}, output {}: {:.3g} against {:.3g} in float", row.row, row.element, row.inFixed,
                            row.inFloat);
    }
    return text;
}

} // namespace lutra
