#include "core/run/metrics/label_matching.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/read/data/class_names.hpp"
#include "core/read/data/event_weights.hpp"
#include "core/read/data/truth.hpp"
#include "core/run/metrics/class_fit.hpp"
#include "core/run/metrics/metrics.hpp"
#include "core/run/reference/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lutra {
namespace {

/// The first rows of each class: enough to see what the model makes of it, and few enough to run at once.
std::vector<std::size_t> rowsOfEachClass(const Labels& labels) {
    const std::size_t most = std::max<std::size_t>(2000 / labels.names.size(), 10);
    const std::span<const std::int32_t> classes = labels.indices();
    std::vector<std::size_t> counts(labels.names.size());
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < classes.size(); ++row) {
        if (++counts[classes[row]] <= most) {
            rows.push_back(row);
        }
    }
    return rows;
}

Labels reordered(const Labels& labels, const std::vector<int>& places) {
    NamedClasses classes{{labels.indices().begin(), labels.indices().end()}, labels.names};
    reorder(classes, places);
    return Labels::of(labels.kind, labels.classes.samples(), std::move(classes.indices), std::move(classes.names),
                      labels.order);
}

std::string misfitOf(const Labels& labels, const ClassFit& fit) {
    return fmt::format("the model's float outputs fit the classes far better in another order: {}{}",
                       labels.order == Labels::Order::Given ? "" : "--classes ",
                       join(reordered(labels, fit.bestPlaces()).names, ","));
}

/// Runs the float model on some rows of a labelled data set, and says what its outputs show of the labels.
class LabelProbe {
public:
    LabelProbe(const DataSet& data, const Model& model, const Job& job)
        : rows_(rowsOfEachClass(*data.labels)),
          outputs_(runFloat(lowerExactly(model), DataSet{.inputs = data.inputs}.taken(rows_).inputs, job.quiet())) {}

    DataSet inOrder(DataSet data) const {
        if (data.labels->kind == Labels::Kind::Anomalies) {
            findBackground(data);
        } else {
            matchClasses(data);
        }
        return data;
    }

    bool classifies(const DataSet& data) const {
        constexpr double leastAccuracy = 0.6;
        DataSet some = data.taken(rows_);
        some.eventWeights.reset();
        return computeScores(some, outputs_, outputs_, {{"accuracy"}}).at("accuracy").value > leastAccuracy;
    }

    /// Whether a single output comes far nearer to its targets than their mean does.
    bool regresses(const DataSet& data) const {
        const Array targets = data.targets->taken(rows_);
        const auto sumOf = [](const std::vector<double>& values) { return std::reduce(values.begin(), values.end()); };
        const std::vector<double> means(rows_.size(), sumOf(targets.toVector()) / sizeOf(rows_));
        return 3 * sumOf(squaredDistances(targets, outputs_[data.output].toVector())) <
               sumOf(squaredDistances(targets, means));
    }

    /// Whether the outputs of most background rows are nearer to their targets than to nothing, by far.
    bool reconstructs(const DataSet& data) const {
        const DataSet some = data.taken(rows_);
        const std::vector<double> errors = squaredDistances(*some.targets, outputs_[data.output].toVector());
        const std::vector<double> sizes =
            squaredDistances(*some.targets, std::vector<double>(outputs_[data.output].doubles().size()));
        int votes = 0;
        for (std::size_t row = 0; row < errors.size(); ++row) {
            if (some.labels->indices()[row] == 0) {
                votes += 2 * errors[row] < sizes[row] ? 1 : -1;
            }
        }
        return votes > 0;
    }

private:
    static std::vector<double> squaredDistances(const Array& targets, const std::vector<double>& values) {
        const std::vector<double> wanted = targets.toVector();
        const std::size_t size = targets.sampleSize();
        std::vector<double> sums(targets.samples());
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            sums[i / size] += std::isnan(values[i]) ? 0 : (values[i] - wanted[i]) * (values[i] - wanted[i]);
        }
        return sums;
    }

    void matchClasses(DataSet& data) const {
        Labels& labels = *data.labels;
        if (labels.order == Labels::Order::Given) {
            return;
        }
        const ClassFit fit(*data.taken(rows_).labels, outputs_[data.output]);
        if (labels.order == Labels::Order::Listed) {
            if (fit.bestBeatsGiven()) {
                data.notices.push_back(misfitOf(labels, fit));
            }
        } else if (fit.bestBeatsChance()) {
            labels = reordered(labels, fit.bestPlaces());
            data.notices.push_back("the model's float outputs show the classes to be in the order " +
                                   join(labels.names, ", "));
        } else {
            data.notices.push_back(fmt::format("the model's float outputs tell these samples' classes apart no better "
                                               "than chance, so they are taken in the order {}; if the model's order "
                                               "is another, list them (--classes)",
                                               join(labels.names, ", ")));
        }
    }

    /// It is the class that is reconstructed best, or scores lowest. But one of several signals may be, too, so there a
    /// class that holds most of the samples comes first.
    void findBackground(DataSet& data) const {
        Labels& labels = *data.labels;
        if (labels.order != Labels::Order::Open) {
            return;
        }
        const DataSet some = data.taken(rows_);
        std::vector<double> scores = outputs_[data.output].toVector();
        std::ranges::replace_if(scores, [&](double score) { return !some.targets && std::isnan(score); }, 0.0);
        const std::vector<double> aucs =
            aucsOfClasses(*some.labels, some.targets ? squaredDistances(*some.targets, scores) : scores);
        auto background = static_cast<int>(std::ranges::min_element(aucs) - aucs.begin());
        for (int index = 0; index < sizeOf(aucs) && aucs.size() > 2; ++index) {
            background =
                2 * std::ranges::count(labels.indices(), index) > std::ssize(labels.indices()) ? index : background;
        }
        labels = reordered(labels, placesWithFirst(background, sizeOf(aucs)));
        data.notices.push_back(fmt::format("'{}' is taken for the background; if that is another class, list it first "
                                           "(--classes)",
                                           labels.names.front()));
    }

    std::vector<std::size_t> rows_;
    std::vector<Array> outputs_;
};

bool hasScoredSignals(const DataSet& data) {
    return data.labels && data.labels->kind == Labels::Kind::Anomalies && !data.targets;
}

/// The labels as anomalies if `data` has them as classes, and the reverse; or as targets in place of a score's signals.
/// Nothing if they can only be one.
std::optional<DataSet> otherReading(const DataSet& data, SamplesAndTruth read, const Model& model) {
    const bool mayBeTargets = hasScoredSignals(data) && read.truth.classNames.empty();
    if (!mayBeTargets && (data.labels->names.size() <= 2 || !mayDetectAnomalies(data, model))) {
        return std::nullopt;
    }
    read.truth.output = data.output;
    read.truth.marksAnomalies = data.labels->kind != Labels::Kind::Anomalies;
    try {
        DataSet other = withTruth(read.samples, model, read.truth);
        const bool differs = other.labels ? other.labels->kind != data.labels->kind : mayBeTargets;
        return differs ? std::optional(std::move(other)) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

DataSet withLikeliestTruth(const SamplesAndTruth& read, const Model& model, const Job& job) {
    DataSet data = withTruth(read.samples, model, read.truth);
    if (data.sampleClasses().empty()) {
        return data;
    }
    std::optional<DataSet> other = otherReading(data, read, model);
    if (!other && data.labels->order == Labels::Order::Given) {
        return data;
    }
    const LabelProbe probe(data, model, job);
    data = probe.inOrder(std::move(data));
    if (!other) {
        return data;
    }
    if (!other->labels) {
        return probe.regresses(*other) ? *other : data;
    }
    // The reading that the shapes suggest stands unless the outputs both speak against it and for the other.
    other = probe.inOrder(std::move(*other));
    const auto holds = [&](const DataSet& reading) {
        return reading.labels->kind == Labels::Kind::Anomalies ? probe.reconstructs(reading)
                                                               : probe.classifies(reading);
    };
    return !holds(data) && holds(*other) ? *other : data;
}

} // namespace

DataSet loadDataSet(const DataSource& source, const Model& model, const Job& job) {
    DataSet data = withLikeliestTruth(readSamples(source, model, job), model, job);
    std::ranges::move(checkEventWeights(data), std::back_inserter(data.notices));
    return data;
}

void requireMeaningfulLabels(const DataSet& data, const std::vector<Array>& floatOutputs) {
    if (!data.labels || data.labels->kind != Labels::Kind::Classes) {
        return;
    }
    const ClassFit fit(*data.labels, floatOutputs[data.output]);
    if (fit.bestBeatsGiven()) {
        fail("{}", misfitOf(*data.labels, fit));
    }
    if (!fit.givenBeatsChance()) {
        fail("the float model scores no better than chance on these labels, so any design would seem as good; check "
             "that they belong to these samples, and that the samples are scaled as they were for training");
    }
}

} // namespace lutra
