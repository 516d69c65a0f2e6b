#include "core/run/metrics/metrics.hpp"

#include "core/base/text.hpp"
#include "core/compile/program/plan.hpp"
#include "core/run/metrics/own_metric.hpp"
#include "core/run/metrics/scorer.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

struct Definition {
    Metric metric;
    Score (*compute)(Scorer&);
    /// It compares signal with background, and so needs samples of two classes.
    bool ranks = false;
    /// The anomaly score that it needs, if only one kind will do.
    enum class AnomalyScore { Any, Distance, Output } anomalyScore = AnomalyScore::Any;
};

const std::vector<Definition>& definitions() {
    using enum Metric::Needs;
    using enum Scorer::Distance;
    using AnomalyScore = Definition::AnomalyScore;
    constexpr bool higher = true;
    constexpr bool lower = false;
    constexpr bool ranks = true;
    static const std::vector<Definition> table{
        {{"auc", "AUC", "The area under the ROC curve of each class against the rest, averaged over the classes.",
          higher, ClassLabels},
         [](Scorer& scorer) { return scorer.aucs().mean(); },
         ranks},
        {{"accuracy", "Accuracy", "The share of samples whose highest score is that of their class.", higher,
          ClassLabels},
         [](Scorer& scorer) { return scorer.accuracy(); }},
        {{"worst_auc", "Worst AUC", "The AUC of the class that has the lowest.", higher, ClassLabels},
         [](Scorer& scorer) { return scorer.aucs().worst(); },
         ranks},
        {{"efficiency", "Efficiency",
          "The share of a class above the lowest threshold that keeps to the background rate, averaged over the "
          "classes. Tied scores pass or fail together.",
          higher, ClassLabels},
         [](Scorer& scorer) { return scorer.efficiencies().mean(); },
         ranks},
        {{"worst_efficiency", "Worst efficiency", "The efficiency of the class that has the lowest.", higher,
          ClassLabels},
         [](Scorer& scorer) { return scorer.efficiencies().worst(); },
         ranks},
        {{"miou", "mIoU", "The intersection over union of each class's pixels, averaged over the classes.", higher,
          PixelLabels},
         [](Scorer& scorer) { return scorer.meanIou(); }},
        {{"pixel_accuracy", "Pixel accuracy", "The share of pixels whose highest score is that of their class.", higher,
          PixelLabels},
         [](Scorer& scorer) { return scorer.accuracy(); }},
        {{"anomaly_auc", "Anomaly AUC",
          "The AUC of each signal against the background, by the score that the model gives, averaged over the "
          "signals.",
          higher, AnomalyLabels},
         [](Scorer& scorer) { return scorer.aucs().mean(); },
         ranks,
         AnomalyScore::Output},
        {{"anomaly_auc_mse", "Anomaly AUC (MSE)",
          "The AUC of each signal against the background, by the mean squared difference between the output and the "
          "input as the design gets it, averaged over the signals.",
          higher, AnomalyLabels},
         [](Scorer& scorer) { return scorer.aucs(Squared).mean(); },
         ranks,
         AnomalyScore::Distance},
        {{"anomaly_auc_mae", "Anomaly AUC (MAE)",
          "The same as the anomaly AUC by MSE, by the mean absolute difference.", higher, AnomalyLabels},
         [](Scorer& scorer) { return scorer.aucs(Absolute).mean(); },
         ranks,
         AnomalyScore::Distance},
        {{"anomaly_efficiency", "Anomaly efficiency",
          "The share of a signal above the lowest threshold that keeps to the background rate, averaged over the "
          "signals. "
          "An autoencoder's score is its mean squared error.",
          higher, AnomalyLabels},
         [](Scorer& scorer) { return scorer.efficiencies().mean(); },
         ranks},
        {{"mse", "MSE", "The mean squared difference between output and targets.", lower, Targets},
         [](Scorer& scorer) { return scorer.meanError(Squared); }},
        {{"mae", "MAE", "The mean absolute difference between output and targets.", lower, Targets},
         [](Scorer& scorer) { return scorer.meanError(Absolute); }},
        {{"agreement", "Agreement", "The share of samples, or pixels, that get the same class as in float.", higher,
          ClassScores},
         [](Scorer& scorer) { return scorer.agreement(); }},
        {{"relative_error", "Relative error",
          "The root mean square of the difference from float, over that of float, across all outputs.", lower, Nothing},
         [](Scorer& scorer) { return scorer.relativeError(); }},
        {{"max_error", "Largest error", "The largest difference from float in any output.", lower, Nothing},
         [](Scorer& scorer) { return scorer.largestError(); }},
    };
    return table;
}

const Definition& definitionOf(const Metric& metric) {
    return definitions()[&metric - allMetrics().data()];
}

const OwnMetric* ownMetricIn(const DataSet& data, const Metric& metric) {
    const auto found = std::ranges::find_if(data.ownMetrics, [&](const auto& own) { return &own->metric == &metric; });
    return found == data.ownMetrics.end() ? nullptr : found->get();
}

/// What the data lacks for the metric, or null.
const char* lackOf(const Metric& metric, const DataSet& data) {
    if (isOwnMetric(metric.id)) {
        return ownMetricIn(data, metric) != nullptr ? nullptr : "the function that computes it";
    }
    const auto hasLabels = [&](Labels::Kind kind) { return data.labels && data.labels->kind == kind; };
    using enum Metric::Needs;
    if (metric.needs == ClassScores && !data.classAxis) {
        return "an output that scores classes";
    }
    if (metric.needs == ClassLabels && !hasLabels(Labels::Kind::Classes)) {
        return "a class label for each sample";
    }
    if (metric.needs == PixelLabels && !hasLabels(Labels::Kind::Pixels)) {
        return "a class label for each pixel";
    }
    if (metric.needs == AnomalyLabels && !hasLabels(Labels::Kind::Anomalies)) {
        return "labels of background and signals, and an output that is a score or reconstructs the input";
    }
    if (const auto score = definitionOf(metric).anomalyScore;
        score == (data.targets ? Definition::AnomalyScore::Output : Definition::AnomalyScore::Distance)) {
        return data.targets ? "an output that is the anomaly score itself" : "an output that reconstructs the input";
    }
    if (metric.needs == Targets && !data.targets) {
        return "targets";
    }
    if (definitionOf(metric).ranks) {
        const auto labels = data.labels->indices();
        if (std::adjacent_find(labels.begin(), labels.end(), std::not_equal_to()) == labels.end()) {
            return "samples of at least two classes";
        }
        if (metric.needs == AnomalyLabels && std::ranges::find(labels, 0) == labels.end()) {
            return "samples of the background";
        }
    }
    return nullptr;
}

} // namespace

bool isEfficiency(const Metric& metric) {
    return metric.id.ends_with("efficiency");
}

const std::vector<Metric>& allMetrics() {
    static const std::vector<Metric> metrics = [] {
        std::vector<Metric> list;
        for (const Definition& definition : definitions()) {
            list.push_back(definition.metric);
        }
        return list;
    }();
    return metrics;
}

const Metric* findMetric(std::string_view id) {
    const auto found =
        std::find_if(allMetrics().begin(), allMetrics().end(), [&](const Metric& metric) { return metric.id == id; });
    return found == allMetrics().end() ? findOwnMetric(id) : &*found;
}

const Metric& metricOf(std::string_view id) {
    if (const Metric* metric = findMetric(id)) {
        return *metric;
    }
    std::vector<std::string> ids;
    for (const Metric& metric : allMetrics()) {
        ids.push_back(metric.id);
    }
    const std::string suggestion = didYouMean(id, ids);
    fail("there is no metric '{}'{}", id, suggestion.empty() ? "; there are " + join(ids, ", ") : suggestion);
}

std::vector<const Metric*> metricsFor(const DataSet& data) {
    std::vector<const Metric*> metrics;
    for (const Metric& metric : allMetrics()) {
        if (!lackOf(metric, data)) {
            metrics.push_back(&metric);
        }
    }
    for (const auto& own : data.ownMetrics) {
        metrics.push_back(&own->metric);
    }
    return metrics;
}

const Metric& requireMetric(std::string_view id, const DataSet& data) {
    const Metric& metric = metricOf(id);
    if (const char* lack = lackOf(metric, data)) {
        std::vector<std::string> ids;
        for (const Metric* allowed : metricsFor(data)) {
            ids.push_back(allowed->id);
        }
        fail("the metric {} needs {}; this data allows {}", id, lack, join(ids, ", "));
    }
    return metric;
}

DataSet asReceivedBy(const Plan& plan, DataSet data) {
    if (data.reconstruction) {
        data.reconstruction->portType = plan.typeOf(plan.program.inputs[data.reconstruction->input].value);
    }
    return data;
}

Scores computeScores(const DataSet& data, const std::vector<Array>& outputs, const std::vector<Array>& floatOutputs,
                     const ScoreOptions& options, const Job& job, const Scores& floatScores) {
    if (data.samples() == 0) {
        fail("there are no samples to score");
    }
    std::vector<const Metric*> metrics = options.metrics.empty() ? metricsFor(data) : std::vector<const Metric*>();
    for (const std::string& id : options.metrics) {
        metrics.push_back(&requireMetric(id, data));
    }
    const double runShare = outputs[data.output].isDerived() ? 0.6 : 0;
    Scorer scorer(data, outputs, floatOutputs, options, job.part(0, runShare), floatScores);
    Scores scores;
    for (const Metric* metric : metrics) {
        job.throwIfStopped();
        const OwnMetric* own = ownMetricIn(data, *metric);
        scores[metric->id] = own != nullptr ? own->score(data, outputs[data.output].held(job.quiet()),
                                                         floatOutputs[data.output].held(job.quiet()), options.intervals)
                                            : definitionOf(*metric).compute(scorer);
        job.report(runShare +
                   (1 - runShare) * static_cast<double>(scores.size()) / static_cast<double>(metrics.size()));
    }
    return scores;
}

Loss lossOf(const Metric& metric, const Score& floatScore, const Score& fixedScore) {
    Loss loss{metric.higherIsBetter ? floatScore.value - fixedScore.value : fixedScore.value - floatScore.value};
    if (!floatScore.influence || !fixedScore.influence || floatScore.influence->size() < 2) {
        return loss;
    }
    const Influence& first = *floatScore.influence;
    const Influence& second = *fixedScore.influence;
    if (first.size() != second.size()) {
        throw std::logic_error("a loss needs two scores of the same samples");
    }
    double variance = 0;
    for (std::size_t i = 0; i < first.size(); ++i) {
        const double pull = static_cast<double>(first[i]) - second[i];
        variance += pull * pull;
    }
    const auto samples = static_cast<double>(first.size());
    loss.margin = normalQuantile * std::sqrt(variance * samples / (samples - 1));
    return loss;
}

std::vector<RocCurve> rocCurves(const DataSet& data, const std::vector<Array>& outputs, const Job& job) {
    return data.labels ? Scorer(data, outputs, outputs, {}, job, {}).curves() : std::vector<RocCurve>();
}

std::vector<double> columnOf(std::span<const double> values, int columns, int column) {
    std::vector<double> taken(values.size() / columns);
    for (std::size_t row = 0; row < taken.size(); ++row) {
        taken[row] = values[row * columns + column];
    }
    return taken;
}

} // namespace lutra
