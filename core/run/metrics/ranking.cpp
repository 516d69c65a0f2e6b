#include "core/run/metrics/ranking.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {

template <typename Visit>
void Ranking::forEachSample(const Visit& visit) const {
    const Contest contest = contest_;
    for (std::size_t sample = 0; sample < contest.labels.size(); ++sample) {
        const bool isSignal = contest.labels[sample] == contest.signal;
        if (!contest.background || isSignal || contest.labels[sample] == *contest.background) {
            visit(sample, levels_.ofSamples[sample], isSignal, weightOf(contest.weights, sample));
        }
    }
}

template <typename Pull>
std::shared_ptr<const Influence> Ranking::influenceOf(const Pull& pullOf) const {
    const auto influence = std::make_shared<Influence>(contest_.labels.size());
    forEachSample([&](std::size_t sample, std::size_t level, bool isSignal, double weight) {
        (*influence)[sample] = static_cast<float>(weight * pullOf(level, isSignal));
    });
    return influence;
}

Ranking::Ranking(const ScoreLevels& levels, const Contest& contest)
    : levels_(levels), contest_(contest), above_(levels.scores.size() + 1) {
    forEachSample([&](std::size_t, std::size_t level, bool isSignal, double weight) {
        // Written without a branch, which the processor could not predict.
        const double ofSignal = weight * static_cast<int>(isSignal);
        above_[level + 1].signal += ofSignal;
        above_[level + 1].background += weight - ofSignal;
    });
    for (std::size_t level = 1; level < above_.size(); ++level) {
        above_[level].signal += above_[level - 1].signal;
        above_[level].background += above_[level - 1].background;
    }
}

Score Ranking::auc(bool withInfluence) const {
    const Weights all = total();
    double twiceWins = 0;
    // Summed like the wins, so that both round alike and a perfect order gives exactly 1.
    double twicePairs = 0;
    for (std::size_t level = 1; level < above_.size(); ++level) {
        const double background = above_[level].background - above_[level - 1].background;
        twiceWins += background * (above_[level].signal + above_[level - 1].signal);
        twicePairs += background * (2 * all.signal);
    }
    Score score{.value = twiceWins / twicePairs};
    if (withInfluence) {
        // DeLong's components: the share of the other side with which a sample is in the right order.
        score.influence = influenceOf([&](std::size_t level, bool isSignal) {
            const Weights& from = above_[level];
            const Weights& to = above_[level + 1];
            return isSignal ? (1 - (from.background + to.background) / (2 * all.background) - score.value) / all.signal
                            : ((from.signal + to.signal) / (2 * all.signal) - score.value) / all.background;
        });
    }
    return score;
}

std::size_t Ranking::levelsAt(double backgroundRate) const {
    // A sum of weights that should meet the rate exactly must not miss it by its rounding.
    constexpr double rounding = 1e-10;
    const double most = backgroundRate * total().background * (1 + rounding);
    // Negative weights can bring the background back within the rate, so the search starts from the lowest threshold.
    const auto lowest =
        std::find_if(above_.rbegin(), above_.rend(), [&](const Weights& above) { return above.background <= most; });
    return above_.rend() - lowest - 1;
}

RocCurve::Point Ranking::pointAt(std::size_t levels) const {
    return {above_[levels].background / total().background, above_[levels].signal / total().signal,
            levels < levels_.scores.size() ? levels_.scores[levels] : -HUGE_VAL};
}

double Ranking::thresholdAt(double backgroundRate) const {
    return pointAt(levelsAt(backgroundRate)).threshold;
}

/// Measured across the rates that other samples of this size could have given.
double Ranking::slopeAt(double backgroundRate, std::size_t levels) const {
    // Simulations often give the rare events small weights, so those that press on the threshold are the ones to ask.
    double sizes = 0;
    double squares = 0;
    forEachSample([&](std::size_t, std::size_t level, bool isSignal, double weight) {
        if (!isSignal && level <= levels) {
            sizes += std::abs(weight);
            squares += weight * weight;
        }
    });
    const double step = squares / sizes / total().background;
    const double reach = std::max(2 * std::sqrt(backgroundRate * (1 - backgroundRate) * step), step);
    const double low = std::max(backgroundRate - reach, 0.0);
    const double high = std::min(backgroundRate + reach, 1.0);
    return (pointAt(levelsAt(high)).signal - pointAt(levelsAt(low)).signal) / (high - low);
}

Score Ranking::efficiency(double backgroundRate, bool withInfluence) const {
    const std::size_t passing = levelsAt(backgroundRate);
    Score score{.value = pointAt(passing).signal};
    if (withInfluence) {
        // Background moves the threshold, and so acts through the slope of the curve. The first level that fails
        // counts as well: less background there would let it pass.
        const double slope = slopeAt(backgroundRate, passing);
        const double pressing = pointAt(std::min(passing + 1, levels_.scores.size())).background;
        const Weights all = total();
        score.influence = influenceOf([&](std::size_t level, bool isSignal) {
            return isSignal ? ((level < passing ? 1 : 0) - score.value) / all.signal
                            : -slope * ((level <= passing ? 1 : 0) - pressing) / all.background;
        });
    }
    return score;
}

ScoreCut Ranking::cutAt(double threshold) const {
    const auto passing = static_cast<std::size_t>(std::ranges::lower_bound(levels_.scores, threshold, std::greater()) -
                                                  levels_.scores.begin());
    ShareTally background;
    ShareTally signal;
    forEachSample([&](std::size_t, std::size_t level, bool isSignal, double weight) {
        (isSignal ? signal : background).add(weight, level < passing);
    });
    return {threshold, background.share(), signal.share()};
}

std::vector<RocCurve::Point> Ranking::curve() const {
    // Plots often show the background on a logarithmic axis, so its steps are relative.
    constexpr double signalStep = 0.002;
    constexpr double backgroundStep = 0.02;
    const auto isFar = [&](const RocCurve::Point& from, const RocCurve::Point& to) {
        return std::abs(to.signal - from.signal) > std::min(signalStep, backgroundStep * std::abs(from.signal)) ||
               std::abs(to.background - from.background) > backgroundStep * std::abs(from.background);
    };
    std::vector<RocCurve::Point> points{pointAt(0)};
    RocCurve::Point previous = points.front();
    for (std::size_t levels = 1; levels < above_.size(); ++levels) {
        const RocCurve::Point point = pointAt(levels);
        const bool hasMoved = point.signal != previous.signal || point.background != previous.background;
        if (!hasMoved && previous.threshold == points.back().threshold) {
            points.back() = point;
        } else if (hasMoved && previous.threshold != points.back().threshold && isFar(points.back(), point)) {
            points.push_back(previous);
        }
        previous = point;
    }
    points.push_back(previous);
    return points;
}

} // namespace lutra
