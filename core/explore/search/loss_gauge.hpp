#pragma once

#include "core/explore/evaluation/evaluator.hpp"
#include "core/explore/search/expected_loss.hpp"

namespace lutra {

/// The most that a loss is likely to be on new rows.
inline double worstCaseOf(const Loss& loss) {
    return loss.value + loss.margin.value_or(0);
}

/// What a gauge needs to know of all the rows.
struct GaugeBasis {
    /// Throws an Error if the float model's outputs are not finite.
    GaugeBasis(const Evaluator& evaluator, const Metric& measured, std::optional<double> largestLoss, const Job& job);

    /// For the metric alone, with intervals.
    ScoreOptions scoreOptions() const { return {{metric.id}, true}; }

    const Evaluator& all;
    const Metric& metric;
    std::optional<double> limit;
    std::vector<Array> floatOutputs;
    /// Both are empty unless the metric compares with a class label for each row. Without labels, the float
    /// model's probabilities are taken at their word.
    Logits logits;
    std::vector<ChanceModel> chanceModels;
    RowWeights weights;
};

/// Tells from some of the rows what a design will lose on new ones. Any thread may call it.
class LossGauge {
public:
    /// `basis` must outlive it. Throws an Error if these rows are too few for the metric.
    LossGauge(const GaugeBasis& basis, std::span<const std::size_t> rows, std::optional<std::size_t> layerCacheBytes);

    const Evaluator& evaluator() const { return evaluator_; }
    std::size_t rows() const { return evaluator_.data()->samples(); }

    /// The loss to expect, with a margin that it is unlikely to exceed.
    Loss lossOf(const Design& design, const Job& job) const;
    /// How much the design disturbs the metric. Unlike a loss it owes nothing to the labels' luck, and it adds up over
    /// the layers.
    double harmOf(const Design& design, const Job& job) const;

private:
    enum class Method { Ranking, Accuracy, Counting, Extreme };

    void prepareRankings();
    std::vector<double> classSizes() const;
    double resolution() const;
    Loss lossOf(const Design& design, const std::vector<Array>& outputs, double magnification, const Job& job) const;
    Loss rankingLoss(const Array& scores) const;
    Loss countedLoss(const Design& design, const std::vector<Array>& outputs, const Job& job) const;
    Loss extremeLoss(const std::vector<Array>& outputs) const;
    double squaredDeparture(const Array& fixed, const Array& exact) const;

    /// One column of the scores.
    struct RankedClass {
        int column = 0;
        /// One for each chance model.
        std::vector<ExpectedRanking> rankings;
        ExpectedRanking forHarm;
    };

    const GaugeBasis& basis_;
    Evaluator evaluator_;
    std::vector<Array> floatOutputs_;
    Logits logits_;
    RowWeights weights_;
    Method method_ = Method::Counting;
    std::vector<RankedClass> classes_;
    Score floatScore_;
    double magnification_ = 1;
};

/// `expected` with a wider margin, as far as the loss that was counted on the labels of all rows speaks against it.
Loss reconciled(const Metric& metric, Loss expected, const Loss& counted);

} // namespace lutra
