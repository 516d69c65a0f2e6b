#pragma once

#include "core/run/metrics/score_levels.hpp"
#include "core/run/metrics/shares.hpp"

namespace lutra {

/// Which samples a score should pick out, and from which others.
struct Contest {
    std::span<const std::int32_t> labels;
    /// As DataSet::weights().
    std::span<const double> weights;
    std::int32_t signal = 1;
    /// Nothing means all other classes.
    std::optional<std::int32_t> background;
};

/// The weight of signal and of background above each score, which is all that a ROC curve depends on. Ties are exact.
class Ranking {
public:
    /// `levels` must outlive it.
    Ranking(const ScoreLevels& levels, const Contest& contest);

    /// Unless both signal and background weigh more than nothing, nothing below is defined.
    bool isDefined() const { return total().signal > 0 && total().background > 0; }
    /// A tie counts half.
    Score auc(bool withInfluence) const;
    /// The lowest threshold above which lies at most this share of the background.
    double thresholdAt(double backgroundRate) const;
    /// The share of signal above that threshold.
    Score efficiency(double backgroundRate, bool withInfluence) const;
    ScoreCut cutAt(double threshold) const;
    std::vector<RocCurve::Point> curve() const;

private:
    struct Weights {
        double background = 0;
        double signal = 0;
    };

    const Weights& total() const { return above_.back(); }
    /// Calls `visit(sample, level, isSignal, weight)` for each sample of the contest.
    template <typename Visit>
    void forEachSample(const Visit& visit) const;
    /// `pullOf(level, isSignal)` is the influence of a sample that weighs 1.
    template <typename Pull>
    std::shared_ptr<const Influence> influenceOf(const Pull& pullOf) const;
    /// How many of the highest levels pass.
    std::size_t levelsAt(double backgroundRate) const;
    RocCurve::Point pointAt(std::size_t levels) const;
    double slopeAt(double backgroundRate, std::size_t levels) const;

    const ScoreLevels& levels_;
    Contest contest_;
    /// For each level, what lies above it, and then what there is in all.
    std::vector<Weights> above_;
};

} // namespace lutra
