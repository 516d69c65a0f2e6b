#pragma once

#include "core/run/metrics/metrics.hpp"

namespace lutra {

/// The least and the greatest of some scores.
struct ScoreRange {
    double least = 0;
    double most = 0;

    /// Nothing if a value is not finite, or there is none.
    static std::optional<ScoreRange> of(std::span<const double> values);
};

/// One score for each label, `stride` values apart, and which label the scores should pick out.
struct Contest {
    const double* scores = nullptr;
    std::size_t stride = 1;
    ScoreRange range;
    std::span<const std::int32_t> labels;
    std::int32_t signal = 1;
};

/// Signal and background counted at each distinct score, which is all that a ROC curve depends on. Ties are exact.
class Ranking {
public:
    /// With `tracksSamples`, its Scores have their influences.
    Ranking(const Contest& contest, bool tracksSamples);

    /// Without both signal and background, nothing below is defined.
    bool isDefined() const { return total_.signal > 0 && total_.background > 0; }
    /// A tie counts half.
    Score auc() const;
    /// The share of signal above the lowest threshold that passes at most this share of background.
    Score efficiency(double backgroundRate) const;
    std::vector<RocCurve::Point> curve() const;

private:
    struct Level {
        std::uint32_t background = 0;
        std::uint32_t signal = 0;
    };
    /// The levels that pass a threshold, and their shares of all background and signal.
    struct Cut {
        std::size_t levels = 0;
        RocCurve::Point passed;
    };

    bool countOnGrid(const Contest& contest);
    void countBySorting(const Contest& contest);
    Cut cutAt(double backgroundRate) const;
    /// `byLevel` holds the influence of a background sample and then of a signal sample, for each level.
    std::shared_ptr<const std::vector<double>> spread(const std::vector<double>& byLevel) const;

    /// From the highest score down.
    std::vector<Level> levels_;
    Level total_;
    /// For each sample, twice its level, plus 1 if it is signal. Empty unless samples are tracked.
    std::vector<std::uint32_t> places_;
};

} // namespace lutra
