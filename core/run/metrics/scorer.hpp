#pragma once

#include "core/run/metrics/ranking.hpp"

namespace lutra {

/// Computes the metrics of one set of outputs, sharing the work that they have in common.
/// Each method needs the data that its metric declares.
class Scorer {
public:
    enum class Distance { Absolute, Squared };

    /// All arguments must outlive it.
    Scorer(const DataSet& data, const std::vector<Array>& outputs, const std::vector<Array>& floatOutputs,
           const ScoreOptions& options, const Job& job);

    Score meanAuc();
    Score worstAuc();
    Score meanEfficiency();
    Score worstEfficiency();
    /// Of samples, or of pixels.
    Score accuracy();
    Score meanIou();
    Score anomalyAuc(Distance distance);
    Score anomalyEfficiency();
    Score meanError(Distance distance);
    Score agreement();
    Score relativeError();
    Score largestError();

    std::vector<RocCurve> curves();

private:
    const Array& output() const { return outputs_[data_.output]; }
    /// One a class, or one in all for a single score. Each is nothing if its class is absent or an output is not
    /// finite.
    const std::vector<std::optional<Ranking>>& classRankings();
    const std::vector<Score>& classAucs();
    const std::vector<Score>& classEfficiencies();
    /// One signal ranked against the background, and the rows of these two.
    struct SignalRanking {
        std::optional<Ranking> ranking;
        std::vector<std::uint32_t> rows;
    };
    /// One a class. Each is nothing for the background, for an absent signal, and if an output is not finite.
    const std::vector<SignalRanking>& signalRankings(Distance distance);
    Score meanOverSignals(Distance distance, const std::function<Score(const Ranking&)>& scoreOf);
    /// The targets are first cast to `type`, if there is one.
    std::vector<double> sampleErrors(Distance distance, const std::optional<FixedType>& type = {}) const;
    std::vector<std::int32_t> classesGivenBy(const Array& scores) const;
    const std::vector<std::int32_t>& predictedClasses();
    Score shareOfMatches(std::span<const std::int32_t> truth);

    const DataSet& data_;
    const std::vector<Array>& outputs_;
    const std::vector<Array>& floatOutputs_;
    const ScoreOptions& options_;
    const Job& job_;
    std::vector<std::optional<Ranking>> rankings_;
    std::map<Distance, std::vector<SignalRanking>> signalRankings_;
    std::vector<Score> aucs_;
    std::vector<Score> efficiencies_;
    std::vector<std::int32_t> predicted_;
};

} // namespace lutra
