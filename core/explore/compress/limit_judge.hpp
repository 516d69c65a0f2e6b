#pragma once

#include "core/explore/compress/compression.hpp"
#include "core/explore/compress/training/training.hpp"
#include "core/explore/search/loss_gauge.hpp"

#include <deque>

namespace lutra {

/// Splits the rows into those to train on and those to hold out, and measures designs on them against each limit.
class LimitJudge {
public:
    /// The goal must outlive it. Throws an Error if the data cannot judge a limit.
    LimitJudge(const Evaluator& evaluator, const CompressionGoal& goal, const Job& job);

    /// With the rows to train on, and with what the limits need the training to preserve.
    TrainingTask trainingTask() const;
    std::size_t fittedRows() const { return fitted_.size(); }
    std::size_t heldOutRows() const { return heldOut_.size(); }
    bool lacksLabels() const { return lacksLabels_; }
    /// What the rows cannot show.
    Notices caveats() const;

    /// The largest share of a limit that the design's loss takes on the rows to train on: as it is, and as the held-out
    /// rows should find it with its margin. Neither looks at those. Any thread may call them.
    double fittedShare(const Design& design, const Job& job) const;
    double forecastShare(const Design& design, const Job& job) const;

    std::vector<CheckedLoss> confirm(const Design& design, const Job& job) const;
    /// The largest share of a limit that these confirmed losses take.
    double shareOf(const std::vector<CheckedLoss>& losses) const;
    Departures departures(const Design& design, const Job& job) const;

private:
    struct Gauges {
        Gauges(const LimitJudge& judge, const Metric& metric, std::optional<double> limit, const Job& job);

        GaugeBasis basis;
        LossGauge fitted;
        LossGauge heldOut;
        /// The limit, or a usual loss in its place.
        double scale = 0;
    };

    double largestShare(const Design& design, const Job& job, double (*lossOf)(const Loss&)) const;
    double rowsBeyondThreshold() const;
    bool limits(Metric::Needs needs) const;
    bool limitsAnEfficiency() const;

    const CompressionGoal& goal_;
    std::vector<const Metric*> metrics_;
    bool lacksLabels_ = false;
    /// On the user's data, with what the float model adds where it stands in for labels.
    Evaluator all_;
    std::vector<std::size_t> fitted_;
    /// Those of `fitted_` on which the training's designs are measured.
    std::vector<std::size_t> steering_;
    std::vector<std::size_t> heldOut_;
    /// One for each limit.
    std::deque<Gauges> gauges_;
};

} // namespace lutra
