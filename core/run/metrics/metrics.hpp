#pragma once

#include "core/base/job.hpp"
#include "core/read/data/data_set.hpp"

#include <map>

namespace lutra {

struct Plan;

/// The one declaration of a measure of quality. Scoreboard, command line, searches and stored results read it.
struct Metric {
    /// What a data set must offer.
    enum class Needs { Nothing, ClassScores, ClassLabels, PixelLabels, AnomalyLabels, Targets };

    std::string id;
    std::string label;
    std::string help;
    bool higherIsBetter = true;
    Needs needs = Needs::Nothing;
};

/// Whether it is taken at the working point.
bool isEfficiency(const Metric& metric);

/// In the order in which they are best shown.
const std::vector<Metric>& allMetrics();
/// The declaration behind an id, or null.
const Metric* findMetric(std::string_view id);
/// The same, throwing an Error that suggests the nearest id.
const Metric& metricOf(std::string_view id);
/// The metrics that the data allows, never none. The first is the natural headline.
std::vector<const Metric*> metricsFor(const DataSet& data);
/// Throws an Error that says what is missing if the data does not allow the metric.
const Metric& requireMetric(std::string_view id, const DataSet& data);

/// A share of some samples' weight, with its 95% confidence interval.
struct MeasuredShare {
    double value = 0;
    double low = 0;
    double high = 0;
};

/// What passes a threshold: the samples whose score is above it.
struct ScoreCut {
    double threshold = 0;
    MeasuredShare background;
    MeasuredShare signal;
};

/// How one class or signal is picked out at the working point.
struct SignalCuts {
    /// An index into Labels::names.
    int signal = 0;
    /// At the lowest threshold that keeps to the working point, which is one of the scores unless all pass.
    ScoreCut own;
    /// At the threshold that does so in float.
    ScoreCut atFloatThreshold;
};

/// How far each sample pulls a value, to first order.
using Influence = std::vector<float>;

struct Score {
    double value = 0;
    /// For metrics that have them, one for each of Labels::names. NaN for a class that the labels lack, and
    /// for the background of anomalies.
    std::vector<double> perClass;
    /// Kept only where intervals are asked for.
    std::shared_ptr<const Influence> influence;
    /// Of an efficiency with intervals: one for each class or signal that has a value.
    std::vector<SignalCuts> cuts;
};

/// By metric id.
using Scores = std::map<std::string, Score, std::less<>>;

struct ScoreOptions {
    /// The ids to compute; none means all that the data allows.
    std::vector<std::string> metrics;
    /// Whether losses get a confidence interval, which about doubles the work.
    bool intervals = false;

    bool operator==(const ScoreOptions&) const = default;
};

/// The data on which to score a design's outputs. Its firmware never has an autoencoder's input as the file does, so
/// the anomaly score compares the outputs with the values at the input port.
DataSet asReceivedBy(const Plan& plan, DataSet data);

/// Scores a model's outputs on the data. `floatOutputs` is what the metrics of agreement compare them with, and
/// `floatScores` gives SignalCuts::atFloatThreshold its thresholds; without them, these outputs are taken for float's.
Scores computeScores(const DataSet& data, const std::vector<Array>& outputs, const std::vector<Array>& floatOutputs,
                     const ScoreOptions& options = {}, const Job& job = {}, const Scores& floatScores = {});

/// How much worse fixed point is than float. It is negative if fixed point is better.
struct Loss {
    double value = 0;
    /// Half the width of the paired 95% confidence interval, if there is one.
    std::optional<double> margin;

    /// The interval lies wholly above zero, so the loss is not noise.
    bool isSignificant() const { return margin && value > *margin; }
};

/// Both scores must be of the same samples.
Loss lossOf(const Metric& metric, const Score& floatScore, const Score& fixedScore);

/// One class against the rest, or one signal against the background.
struct RocCurve {
    struct Point {
        double background = 0;
        double signal = 0;
        /// The samples above it are those that pass.
        double threshold = 0;
    };
    std::string name;
    /// From (0, 0) to (1, 1). Tied scores make one straight segment. Long curves are thinned, least at low background.
    std::vector<Point> points;
    double auc = 0;
    /// An index into Labels::names.
    int signal = 0;
    /// Whether it ranks by the score on which the working point cuts.
    bool isOfTrigger = true;
};

/// One curve for each class that the labels hold; none without class or anomaly labels.
std::vector<RocCurve> rocCurves(const DataSet& data, const std::vector<Array>& outputs, const Job& job = {});

/// One of the `columns` values that each row has.
std::vector<double> columnOf(std::span<const double> values, int columns, int column);

} // namespace lutra
