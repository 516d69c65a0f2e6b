#include "core/run/metrics/scorer.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lutra {

Scorer::Scorer(const DataSet& data, const std::vector<Array>& outputs, const std::vector<Array>& floatOutputs,
               const ScoreOptions& options, const Job& job, const Scores& floatScores)
    : data_(data), outputs_(outputs), floatOutputs_(&floatOutputs == &outputs ? outputs_ : floatOutputs),
      options_(options), job_(job.quiet()), floatScores_(floatScores) {
    if (!output().isDerived()) {
        return;
    }
    // Reading such outputs runs the model, so all that is wanted of them is taken at once.
    if (data.classAxis || (data.labels && !data.targets)) {
        outputs_[data.output] = output().held(job.part(0, 0.5));
    }
    terms_ = rowTermsOf(data, outputs_, floatOutputs_, rowTermsFor(data), job.part(output().isDerived() ? 0 : 0.5, 1));
}

std::vector<double> Scorer::takeTerm(RowTerm term) const {
    if (!terms_.contains(term)) {
        terms_.merge(rowTermsOf(data_, outputs_, floatOutputs_, {term}, job_));
    }
    return std::move(terms_.extract(term).mapped());
}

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
        const auto range = ScoreRange::of(floatOutputs_[data_.output].held(job_).doubles());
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
    return shareOfMatches(classesGivenBy(floatOutputs_[data_.output].held(job_)));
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

Score Scorer::meanError(Distance distance) {
    const std::vector<double> errors =
        takeTerm(distance == Distance::Squared ? RowTerm::SquaredError : RowTerm::AbsoluteError);
    return ratioOf([&](std::size_t i) { return std::pair(errors[i], 1.0); });
}

Score Scorer::relativeError() {
    const std::vector<double> departures = takeTerm(RowTerm::SquaredDeparture);
    const std::vector<double> powers = takeTerm(RowTerm::FloatPower);
    // The least power keeps outputs that are all zero from giving 0 / 0.
    Score score = ratioOf([&](std::size_t sample) {
        return std::pair(departures[sample], powers[sample] + std::numeric_limits<double>::min());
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
    const std::vector<double> errors = takeTerm(RowTerm::LargestDeparture);
    double largest = 0;
    for (std::size_t sample = 0; sample < errors.size(); ++sample) {
        if (std::isnan(errors[sample])) {
            return {.value = errors[sample]};
        }
        if (errors[sample] > largest && weightOf(weights, sample) != 0) {
            largest = errors[sample];
        }
    }
    return {.value = largest};
}

} // namespace lutra
