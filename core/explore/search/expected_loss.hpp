#pragma once

#include "core/explore/search/class_chances.hpp"
#include "core/run/metrics/metrics.hpp"

namespace lutra {

/// A loss that is measured on a sample of rows.
struct SampledLoss {
    double value = 0;
    /// How far each row pulls the value, to first order.
    std::vector<double> pulls;
};

/// The part of a ROC curve over which the signal's share is averaged: all of it for an AUC.
struct BackgroundBand {
    double low = 0;
    double high = 1;
    /// Tied scores pass a threshold together or not at all, as they do for an efficiency.
    bool failsTies = false;
};

/// What each row is expected to weigh, and which share of that is of one class.
struct ExpectedRows {
    std::vector<double> weights;
    std::vector<double> chances;

    /// `chances` has one for each class of each row.
    static ExpectedRows of(int signal, const std::vector<double>& chances, const RowWeights& weights);
};

/// What other scores lose against the float scores in ranking one class. Each row counts as signal by its chance of
/// being of that class, and as background by the rest, so the luck of its label adds no noise.
class ExpectedRanking {
public:
    ExpectedRanking(const std::vector<double>& floatScores, const ExpectedRows& rows, const BackgroundBand& band);

    /// `order` is descendingOrder(scores).
    SampledLoss lossOf(const std::vector<double>& scores, const std::vector<std::uint32_t>& order) const;

private:
    SampledLoss meanSignal(const std::vector<double>& scores, const std::vector<std::uint32_t>& order) const;

    /// Each row's share of all signal, and of all background.
    std::vector<double> signal_;
    std::vector<double> background_;
    BackgroundBand band_;
    SampledLoss float_;
};

std::vector<std::uint32_t> descendingOrder(const std::vector<double>& scores);

/// The accuracy that `scores` are expected to lose: for each row that they put in another class than float does, how
/// much less likely that class is. If their errors are magnified, such a row stands for one so much nearer to a tie.
SampledLoss expectedAccuracyLoss(const Array& floatScores, const Array& scores, const Logits& logits,
                                 const ChanceModel& model, const RowWeights& weights, double magnification);

} // namespace lutra
