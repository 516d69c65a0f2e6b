#include "core/run/metrics/scorer.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lutra {
namespace {

/// Makes the values what a port of this type holds. Most only need truncating, which spares them the exact cast.
void castToPort(std::span<double> values, const FixedType& type) {
    const double scale = std::ldexp(1.0, type.fraction());
    const auto least = static_cast<double>(type.minCode());
    const auto most = static_cast<double>(type.maxCode());
    for (double& value : values) {
        const double code = std::floor(value * scale);
        const bool isPlain = (type.rounding == Rounding::Trn || code == value * scale) && code > least && code < most;
        value = (isPlain ? code : static_cast<double>(castReal(value, type))) / scale;
    }
}

} // namespace

Scorer::Scorer(const DataSet& data, const std::vector<Array>& outputs, const std::vector<Array>& floatOutputs,
               const ScoreOptions& options, const Job& job, const Scores& floatScores)
    : data_(data), outputs_(outputs), floatOutputs_(floatOutputs), options_(options), job_(job),
      floatScores_(floatScores) {}

template <typename Terms>
Score Scorer::ratioOf(const Terms& terms) const {
    const std::size_t samples = data_.samples();
    const std::span<const double> weights = data_.weights();
    double above = 0;
    double below = 0;
    for (std::size_t i = 0; i < samples; ++i) {
        const auto [numerator, denominator] = terms(i);
        above += weightOf(weights, i) * numerator;
        below += weightOf(weights, i) * denominator;
    }
    Score score{.value = above / below};
    if (options_.intervals) {
        const auto influence = std::make_shared<Influence>(samples);
        for (std::size_t i = 0; i < samples; ++i) {
            const auto [numerator, denominator] = terms(i);
            (*influence)[i] =
                static_cast<float>(weightOf(weights, i) * (numerator - score.value * denominator) / below);
        }
        score.influence = influence;
    }
    return score;
}

std::vector<std::int32_t> Scorer::classesGivenBy(const Array& scores) const {
    const ClassLayout layout = ClassLayout::of(scores.sampleShape(), *data_.classAxis);
    const std::span<const double> values = scores.doubles();
    std::vector<std::int32_t> classes(scores.samples() * layout.positions);
    if (layout.scores == 1) {
        // A single score is a probability if float keeps it between 0 and 1, and else a logit.
        const auto range = ScoreRange::of(floatOutputs_[data_.output].doubles());
        const double threshold = range && range->least >= 0 && range->most <= 1 ? 0.5 : 0;
        std::transform(values.begin(), values.end(), classes.begin(), [&](double score) { return score > threshold; });
        return classes;
    }
    const std::size_t size = scores.sampleSize();
    std::vector<int> offsets(layout.positions);
    for (int position = 0; position < layout.positions; ++position) {
        offsets[position] = layout.offsetOf(position, 0);
    }
    auto next = classes.begin();
    for (std::size_t start = 0; start < values.size(); start += size) {
        for (const int offset : offsets) {
            const double* first = &values[start + offset];
            double highest = *first;
            std::int32_t best = 0;
            for (int index = 1; index < layout.scores; ++index) {
                // Written without a branch, which the processor could not predict.
                const double score = first[index * layout.stride];
                best += static_cast<int>(score > highest) * (index - best);
                highest = std::max(highest, score);
            }
            *next++ = best;
        }
    }
    return classes;
}

const std::vector<std::int32_t>& Scorer::predictedClasses() {
    if (predicted_.empty()) {
        predicted_ = classesGivenBy(output());
    }
    return predicted_;
}

Score Scorer::shareOfMatches(std::span<const std::int32_t> truth) {
    const std::vector<std::int32_t>& predicted = predictedClasses();
    const std::size_t positions = truth.size() / data_.samples();
    return ratioOf([&](std::size_t sample) {
        int matches = 0;
        int labelled = 0;
        for (std::size_t i = sample * positions; i < (sample + 1) * positions; ++i) {
            matches += predicted[i] == truth[i] ? 1 : 0;
            labelled += truth[i] != Labels::unlabelled ? 1 : 0;
        }
        return std::pair<double, double>(matches, labelled);
    });
}

Score Scorer::accuracy() {
    return shareOfMatches(data_.labels->indices());
}

Score Scorer::agreement() {
    return shareOfMatches(classesGivenBy(floatOutputs_[data_.output]));
}

Score Scorer::meanIou() {
    const std::span<const std::int32_t> truth = data_.labels->indices();
    const std::vector<std::int32_t>& predicted = predictedClasses();
    const std::size_t positions = truth.size() / data_.samples();
    std::vector<Score> classes(data_.labels->names.size());
    parallelFor(classes.size(), job_, [&](std::size_t index, int) {
        const auto wanted = static_cast<std::int32_t>(index);
        classes[index] = ratioOf([&](std::size_t sample) {
            int both = 0;
            int either = 0;
            for (std::size_t i = sample * positions; i < (sample + 1) * positions; ++i) {
                both += truth[i] == wanted && predicted[i] == wanted ? 1 : 0;
                either += truth[i] == wanted || (predicted[i] == wanted && truth[i] != Labels::unlabelled) ? 1 : 0;
            }
            return std::pair<double, double>(both, either);
        });
    });
    ClassSummary summary(classes.size());
    for (std::size_t index = 0; index < classes.size(); ++index) {
        summary.add(index, classes[index]);
    }
    return summary.mean();
}

std::vector<double> Scorer::sampleErrors(Distance distance, const std::optional<FixedType>& type) const {
    const std::size_t size = output().sampleSize();
    const std::size_t blockSamples = ceilDivide<std::size_t>(1 << 14, size);
    const std::span<const double> values = output().doubles();
    std::vector<double> errors(data_.samples());
    parallelFor(ceilDivide(errors.size(), blockSamples), job_, [&](std::size_t block, int) {
        const std::size_t first = block * blockSamples;
        const std::size_t count = std::min(blockSamples, errors.size() - first);
        std::vector<double> targets(count * size);
        data_.targets->read(first, count, targets.data());
        if (type) {
            castToPort(targets, *type);
        }
        for (std::size_t sample = first; sample < first + count; ++sample) {
            double sum = 0;
            for (std::size_t i = 0; i < size; ++i) {
                const double error = values[sample * size + i] - targets[(sample - first) * size + i];
                sum += distance == Distance::Squared ? error * error : std::abs(error);
            }
            errors[sample] = sum / static_cast<double>(size);
        }
    });
    return errors;
}

Score Scorer::meanError(Distance distance) {
    const std::vector<double> errors = sampleErrors(distance);
    return ratioOf([&](std::size_t i) { return std::pair(errors[i], 1.0); });
}

Score Scorer::relativeError() {
    struct Pair {
        const double* fixed;
        const double* exact;
        std::size_t size;
    };
    std::vector<Pair> pairs;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
        pairs.push_back({outputs_[i].doubles().data(), floatOutputs_[i].doubles().data(),
                         static_cast<std::size_t>(outputs_[i].sampleSize())});
    }
    Score score = ratioOf([&](std::size_t sample) {
        // The least power keeps outputs that are all zero from giving 0 / 0.
        std::pair sums(0.0, std::numeric_limits<double>::min());
        for (const auto& [fixed, exact, size] : pairs) {
            for (std::size_t i = sample * size; i < (sample + 1) * size; ++i) {
                sums.first += (fixed[i] - exact[i]) * (fixed[i] - exact[i]);
                sums.second += exact[i] * exact[i];
            }
        }
        return sums;
    });
    // Negative weights may take a sum of squares below zero.
    score.value = std::sqrt(std::max(score.value, 0.0));
    if (score.influence && score.value > 0) {
        const auto influence = std::make_shared<Influence>(*score.influence);
        for (float& part : *influence) {
            part = static_cast<float>(part / (2 * score.value));
        }
        score.influence = influence;
    }
    return score;
}

Score Scorer::largestError() {
    const std::span<const double> weights = data_.weights();
    double largest = 0;
    for (std::size_t output = 0; output < outputs_.size(); ++output) {
        const std::span<const double> fixed = outputs_[output].doubles();
        const std::span<const double> exact = floatOutputs_[output].doubles();
        const std::size_t size = outputs_[output].sampleSize();
        for (std::size_t i = 0; i < fixed.size(); ++i) {
            const double error = std::abs(fixed[i] - exact[i]);
            if (std::isnan(error)) {
                return {.value = error};
            }
            if (error > largest && weightOf(weights, i / size) != 0) {
                largest = error;
            }
        }
    }
    return {.value = largest};
}

} // namespace lutra
