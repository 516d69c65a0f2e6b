#include "core/run/metrics/scorer.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// A ranking takes some 40 bytes a sample while it lasts, so only so many samples are ranked side by side.
constexpr std::size_t samplesRankedAtOnce = 1 << 22;

std::optional<double> thresholdIn(const Scores& scores, int signal) {
    for (const auto& [id, score] : scores) {
        const auto found = std::ranges::find(score.cuts, signal, &SignalCuts::signal);
        if (found != score.cuts.end()) {
            return found->own.threshold;
        }
    }
    return std::nullopt;
}

} // namespace

std::vector<double> Scorer::anomalyScores(Distance distance) const {
    if (!data_.targets) {
        return output().toVector();
    }
    return takeTerm(distance == Distance::Squared ? RowTerm::SquaredErrorAtPort : RowTerm::AbsoluteErrorAtPort);
}

std::vector<double> Scorer::scoresFor(int signal) const {
    return hasAnomalies() ? anomalyScores(Distance::Squared)
                          : columnOf(output().doubles(), output().sampleSize(), signal - firstSignal());
}

template <typename Measure, typename Take>
void Scorer::forEachRanking(Distance distance, const Measure& measure, const Take& take) const {
    // All signals of an anomaly score share one order.
    std::optional<ScoreLevels> common;
    std::optional<ScoreRange> range;
    if (hasAnomalies()) {
        const std::vector<double> scores = anomalyScores(distance);
        range = ScoreRange::of(scores);
        common = range ? ScoreLevels::of(scores, 1, 0, *range) : ScoreLevels();
    } else {
        range = ScoreRange::of(output().doubles());
    }
    const auto measured = [&](int signal) {
        const ScoreLevels own =
            common ? ScoreLevels()
                   : ScoreLevels::of(output().doubles(), output().sampleSize(), signal - firstSignal(), *range);
        const Ranking ranking(common ? *common : own, {data_.labels->indices(), data_.weights(), signal,
                                                       common ? std::optional(0) : std::nullopt});
        return ranking.isDefined() ? std::optional(measure(signal, ranking)) : std::nullopt;
    };
    const int classes = range ? sizeOf(data_.labels->names) : 0;
    const auto atOnce = static_cast<int>(std::max<std::size_t>(samplesRankedAtOnce / data_.samples(), 1));
    for (int first = firstSignal(); first < classes; first += atOnce) {
        std::vector<decltype(measured(0))> results(std::min(atOnce, classes - first));
        parallelFor(results.size(), job_,
                    [&](std::size_t i, int) { results[i] = measured(first + static_cast<int>(i)); });
        for (int i = 0; i < sizeOf(results); ++i) {
            if (results[i]) {
                take(first + i, std::move(*results[i]));
            }
        }
    }
}

Score Scorer::efficiencyOf(int signal, const Ranking& ranking) const {
    Score score = ranking.efficiency(data_.workingPoint.share, options_.intervals);
    if (options_.intervals) {
        const ScoreCut own = ranking.cutAt(ranking.thresholdAt(data_.workingPoint.share));
        const std::optional<double> ofFloat = thresholdIn(floatScores_, signal);
        score.cuts = {{signal, own, ofFloat ? ranking.cutAt(*ofFloat) : own}};
    }
    return score;
}

const Scorer::Ranked& Scorer::ranked(Distance distance) {
    const std::size_t classes = data_.labels->names.size();
    const ClassSummary empty(classes - firstSignal() > 1 ? classes : 0);
    const auto [entry, isNew] = ranked_.try_emplace(distance, Ranked{empty, empty});
    Ranked& result = entry->second;
    if (!isNew) {
        return result;
    }
    const auto namesAnEfficiency = [](const std::string& id) { return isEfficiency(metricOf(id)); };
    const bool needsCuts = distance == Distance::Squared &&
                           (options_.metrics.empty() || std::ranges::any_of(options_.metrics, namesAnEfficiency));
    forEachRanking(
        distance,
        [&](int signal, const Ranking& ranking) {
            return std::pair(ranking.auc(options_.intervals), needsCuts ? efficiencyOf(signal, ranking) : Score());
        },
        [&](int signal, const std::pair<Score, Score>& scores) {
            result.aucs.add(signal, scores.first);
            result.efficiencies.add(signal, scores.second);
        });
    return result;
}

std::vector<RocCurve> Scorer::curves() {
    std::vector<RocCurve> curves;
    const auto add = [&](Distance distance, const std::string& suffix) {
        forEachRanking(
            distance,
            [&](int signal, const Ranking& ranking) {
                return RocCurve{data_.labels->names[signal] + suffix, ranking.curve(), ranking.auc(false).value, signal,
                                distance == Distance::Squared};
            },
            [&](int, RocCurve curve) { curves.push_back(std::move(curve)); });
    };
    if (hasAnomalies() && data_.targets) {
        add(Distance::Squared, ", by squared error");
        add(Distance::Absolute, ", by absolute error");
        std::ranges::stable_sort(curves, {}, &RocCurve::signal);
    } else if (data_.labels->kind != Labels::Kind::Pixels) {
        add(Distance::Squared, "");
    }
    return curves;
}

} // namespace lutra
