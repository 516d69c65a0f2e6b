#pragma once

#include "core/base/error.hpp"
#include "core/base/number/fixed_type.hpp"
#include "core/read/data/array.hpp"
#include "core/read/data/working_point.hpp"

#include <optional>

namespace lutra {

struct OwnMetric;

/// The true classes of a data set.
struct Labels {
    enum class Kind {
        /// One class a sample.
        Classes,
        /// One class for each position of a sample's output.
        Pixels,
        /// Class 0 is the background. Each other class is a signal, which the model should reproduce badly, or
        /// score highly if its output is a single value.
        Anomalies
    };
    /// What says which class is which of the model's scores, or which is the background.
    enum class Order {
        /// The labels themselves.
        Given,
        /// The user's list of names.
        Listed,
        /// Nothing: the labels are names, which only the model's outputs can put in order.
        Open
    };

    /// The index of a pixel that is not scored.
    static constexpr std::int32_t unlabelled = -1;

    Kind kind = Kind::Classes;
    /// Int32 indices into `names`.
    Array classes;
    /// One for each class that the model can give: two for a model with a single score.
    std::vector<std::string> names;
    Order order = Order::Given;

    static Labels of(Kind kind, std::size_t samples, std::vector<std::int32_t> indices, std::vector<std::string> names,
                     Order order);
    std::span<const std::int32_t> indices() const;
};

/// Where one sample's output keeps its class scores.
struct ClassLayout {
    /// 1 for a classifier, and else the pixels or steps.
    int positions = 1;
    /// At each position. A single score tells two classes apart.
    int scores = 1;
    int stride = 1;

    /// An axis beyond the shape's last means a single score at each position.
    static ClassLayout of(const Shape& shape, int classAxis);
    int offsetOf(int position, int score) const {
        return (position / stride * scores + score) * stride + position % stride;
    }
};

/// The weight of one of DataSet::weights().
inline double weightOf(std::span<const double> weights, std::size_t sample) {
    return weights.empty() ? 1 : weights[sample];
}

/// The class of one of DataSet::sampleClasses(). Samples without classes are all of one.
inline int classOf(std::span<const std::int32_t> classes, std::size_t sample) {
    return classes.empty() ? 0 : classes[sample];
}

/// Samples that fit a model, with what is known to be true of them. Copies share their values.
struct DataSet {
    /// Says that the targets are one of the inputs.
    struct Reconstruction {
        int input = 0;
        /// The type in which a design gets that input. Nothing for float.
        std::optional<FixedType> portType;
    };

    /// One for each input of the model, in the model file's layout.
    std::vector<Array> inputs;
    /// The model's output that labels and targets describe.
    int output = 0;
    /// The axis of that output along which it scores classes, if it does.
    std::optional<int> classAxis;
    std::optional<Labels> labels;
    /// What that output should be. For an autoencoder it is the input.
    std::optional<Array> targets;
    /// What loading had to say.
    Notices notices;
    /// With anomaly labels only.
    std::optional<Reconstruction> reconstruction;
    /// Float64, one for each sample. They may be negative.
    std::optional<Array> eventWeights;
    WorkingPoint workingPoint;
    /// Names the anomaly score that the design adds to the model, if it adds one.
    std::string builtScore;
    /// Metrics that the user's program computes, which this data allows besides Lutra's.
    std::vector<std::shared_ptr<const OwnMetric>> ownMetrics;

    std::size_t samples() const { return inputs.empty() ? 0 : inputs.front().samples(); }
    /// Empty if all samples count alike.
    std::span<const double> weights() const { return eventWeights ? eventWeights->doubles() : std::span<double>(); }
    /// Empty unless each sample has one class.
    std::span<const std::int32_t> sampleClasses() const;
    /// A view of up to `count` samples.
    DataSet slice(std::size_t first, std::size_t count) const;
    /// A copy of the given samples.
    DataSet taken(std::span<const std::size_t> rows) const;
    /// Of inputs, labels, targets and weights, whatever files they came from. It reads them all.
    Hash hash() const;
    /// What stored results name as their data.
    Hash scoringKey() const { return scoringKeyOf(hash(), workingPoint); }
};

} // namespace lutra
