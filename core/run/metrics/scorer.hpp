#pragma once

#include "core/run/metrics/class_summary.hpp"
#include "core/run/metrics/ranking.hpp"
#include "core/run/metrics/row_terms.hpp"

namespace lutra {

/// Computes the metrics of one set of outputs, sharing the work that they have in common.
/// Each method needs the data that its metric declares.
class Scorer {
public:
    enum class Distance { Absolute, Squared };

    /// The arguments are those of computeScores. All must outlive it. The job gets the progress of running the model
    /// for derived outputs.
    Scorer(const DataSet& data, const std::vector<Array>& outputs, const std::vector<Array>& floatOutputs,
           const ScoreOptions& options, const Job& job, const Scores& floatScores);

    /// Of the classes, or of the signals. An autoencoder's are ranked by this distance from the targets.
    const ClassSummary& aucs(Distance distance = Distance::Squared) { return ranked(distance).aucs; }
    const ClassSummary& efficiencies() { return ranked(Distance::Squared).efficiencies; }
    /// Of samples, or of pixels.
    Score accuracy();
    Score meanIou();
    Score meanError(Distance distance);
    Score agreement();
    Score relativeError();
    Score largestError();

    std::vector<RocCurve> curves();
    /// For each sample, the score that picks out this class or signal.
    std::vector<double> scoresFor(int signal) const;

private:
    struct Ranked {
        ClassSummary aucs;
        ClassSummary efficiencies;
    };

    const Array& output() const { return outputs_[data_.output]; }
    bool hasAnomalies() const { return data_.labels->kind == Labels::Kind::Anomalies; }
    /// The first class that a score picks out: 1 where class 0 is only background.
    int firstSignal() const { return hasAnomalies() || output().sampleSize() == 1 ? 1 : 0; }
    /// Calls `take(signal, measure(signal, ranking))` in the order of the classes, for each that can be ranked. It
    /// ranks none if an output is not finite.
    template <typename Measure, typename Take>
    void forEachRanking(Distance distance, const Measure& measure, const Take& take) const;
    const Ranked& ranked(Distance distance);
    Score efficiencyOf(int signal, const Ranking& ranking) const;
    std::vector<double> anomalyScores(Distance distance) const;
    /// A term of each sample. One that was taken ahead is handed over, so that its memory goes with its use.
    std::vector<double> takeTerm(RowTerm term) const;
    /// The quotient of two weighted sums over the samples. `terms(i)` gives sample i's part of each.
    template <typename Terms>
    Score ratioOf(const Terms& terms) const;
    std::vector<std::int32_t> classesGivenBy(const Array& scores) const;
    const std::vector<std::int32_t>& predictedClasses();
    Score shareOfMatches(std::span<const std::int32_t> truth);

    const DataSet& data_;
    std::vector<Array> outputs_;
    const std::vector<Array>& floatOutputs_;
    const ScoreOptions& options_;
    Job job_;
    const Scores& floatScores_;
    mutable RowTerms terms_;
    std::map<Distance, Ranked> ranked_;
    std::vector<std::int32_t> predicted_;
};

} // namespace lutra
