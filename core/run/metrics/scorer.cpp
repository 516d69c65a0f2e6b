#include "core/run/metrics/scorer.hpp"

#include "core/base/number/cast.hpp"
#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace lutra {
namespace {

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

Score undefined() {
    return {.value = notANumber};
}

std::shared_ptr<const std::vector<double>> shared(std::vector<double> values) {
    return std::make_shared<const std::vector<double>>(std::move(values));
}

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

/// The quotient of two sums over the samples. `terms(i)` gives sample i's part of each.
template <typename Terms>
Score ratioOf(std::size_t samples, bool withInfluence, const Terms& terms) {
    double above = 0;
    double below = 0;
    for (std::size_t i = 0; i < samples; ++i) {
        const auto [numerator, denominator] = terms(i);
        above += numerator;
        below += denominator;
    }
    Score score{.value = above / below};
    if (withInfluence) {
        std::vector<double> influence(samples);
        for (std::size_t i = 0; i < samples; ++i) {
            const auto [numerator, denominator] = terms(i);
            influence[i] = (numerator - score.value * denominator) / below;
        }
        score.influence = shared(std::move(influence));
    }
    return score;
}

std::vector<double> valuesOf(const std::vector<Score>& classes) {
    std::vector<double> values;
    for (const Score& score : classes) {
        values.push_back(score.value);
    }
    return values.size() > 1 ? values : std::vector<double>();
}

bool isDefined(const Score& score) {
    return !std::isnan(score.value);
}

/// Of the classes that have a value.
Score meanOf(const std::vector<Score>& classes) {
    const auto count = static_cast<double>(std::count_if(classes.begin(), classes.end(), isDefined));
    double sum = 0;
    std::vector<double> influence;
    for (const Score& score : classes) {
        sum += isDefined(score) ? score.value : 0;
        if (isDefined(score) && score.influence) {
            influence.resize(score.influence->size());
            std::transform(influence.begin(), influence.end(), score.influence->begin(), influence.begin(),
                           [share = 1 / count](double total, double part) { return total + part * share; });
        }
    }
    return {sum / count, valuesOf(classes), influence.empty() ? nullptr : shared(std::move(influence))};
}

Score worstOf(const std::vector<Score>& classes) {
    Score worst = undefined();
    for (const Score& score : classes) {
        if (!isDefined(worst) || score.value < worst.value) {
            worst = score;
        }
    }
    worst.perClass = valuesOf(classes);
    return worst;
}

} // namespace

Scorer::Scorer(const DataSet& data, const std::vector<Array>& outputs, const std::vector<Array>& floatOutputs,
               const ScoreOptions& options, const Job& job)
    : data_(data), outputs_(outputs), floatOutputs_(floatOutputs), options_(options), job_(job) {}

const std::vector<std::optional<Ranking>>& Scorer::classRankings() {
    if (!rankings_.empty()) {
        return rankings_;
    }
    const std::span<const double> scores = output().doubles();
    rankings_.resize(output().sampleSize());
    if (const auto range = ScoreRange::of(scores)) {
        parallelFor(rankings_.size(), job_, [&](std::size_t index, int) {
            const auto signal = static_cast<std::int32_t>(rankings_.size() == 1 ? 1 : index);
            Ranking ranking({&scores[index], rankings_.size(), *range, data_.labels->indices(), signal},
                            options_.intervals);
            if (ranking.isDefined()) {
                rankings_[index] = std::move(ranking);
            }
        });
    }
    return rankings_;
}

const std::vector<Score>& Scorer::classAucs() {
    for (std::size_t index = aucs_.size(); index < classRankings().size(); ++index) {
        aucs_.push_back(rankings_[index] ? rankings_[index]->auc() : undefined());
    }
    return aucs_;
}

const std::vector<Score>& Scorer::classEfficiencies() {
    for (std::size_t index = efficiencies_.size(); index < classRankings().size(); ++index) {
        efficiencies_.push_back(rankings_[index] ? rankings_[index]->efficiency(options_.backgroundRate) : undefined());
    }
    return efficiencies_;
}

Score Scorer::meanAuc() {
    return meanOf(classAucs());
}

Score Scorer::worstAuc() {
    return worstOf(classAucs());
}

Score Scorer::meanEfficiency() {
    return meanOf(classEfficiencies());
}

Score Scorer::worstEfficiency() {
    return worstOf(classEfficiencies());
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
    return ratioOf(data_.samples(), options_.intervals, [&](std::size_t sample) {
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
        classes[index] = ratioOf(data_.samples(), options_.intervals, [&](std::size_t sample) {
            int both = 0;
            int either = 0;
            for (std::size_t i = sample * positions; i < (sample + 1) * positions; ++i) {
                both += truth[i] == wanted && predicted[i] == wanted ? 1 : 0;
                either += truth[i] == wanted || (predicted[i] == wanted && truth[i] != Labels::unlabelled) ? 1 : 0;
            }
            return std::pair<double, double>(both, either);
        });
    });
    return meanOf(classes);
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
    return ratioOf(errors.size(), options_.intervals, [&](std::size_t i) { return std::pair(errors[i], 1.0); });
}

const std::vector<Scorer::SignalRanking>& Scorer::signalRankings(Distance distance) {
    std::vector<SignalRanking>& signals = signalRankings_[distance];
    if (!signals.empty()) {
        return signals;
    }
    signals.resize(data_.labels->names.size());
    const std::vector<double> errors =
        sampleErrors(distance, data_.reconstruction ? data_.reconstruction->portType : std::nullopt);
    const std::span<const std::int32_t> labels = data_.labels->indices();
    const auto range = ScoreRange::of(errors);
    parallelFor(range ? signals.size() - 1 : 0, job_, [&](std::size_t index, int) {
        const auto signal = static_cast<std::int32_t>(index + 1);
        std::vector<double> scores;
        std::vector<std::int32_t> classes;
        for (std::uint32_t row = 0; row < labels.size(); ++row) {
            if (labels[row] == 0 || labels[row] == signal) {
                signals[signal].rows.push_back(row);
                scores.push_back(errors[row]);
                classes.push_back(labels[row]);
            }
        }
        if (Ranking ranking({scores.data(), 1, *range, classes, signal}, options_.intervals); ranking.isDefined()) {
            signals[signal].ranking = std::move(ranking);
        }
    });
    return signals;
}

Score Scorer::meanOverSignals(Distance distance, const std::function<Score(const Ranking&)>& scoreOf) {
    std::vector<Score> scores;
    for (const auto& [ranking, rows] : signalRankings(distance)) {
        Score& score = scores.emplace_back(ranking ? scoreOf(*ranking) : undefined());
        if (score.influence) {
            std::vector<double> ofAllRows(data_.samples());
            for (std::size_t i = 0; i < rows.size(); ++i) {
                ofAllRows[rows[i]] = (*score.influence)[i];
            }
            score.influence = shared(std::move(ofAllRows));
        }
    }
    return scores.size() == 2 ? scores.back() : meanOf(scores);
}

Score Scorer::anomalyAuc(Distance distance) {
    return meanOverSignals(distance, &Ranking::auc);
}

Score Scorer::anomalyEfficiency() {
    return meanOverSignals(Distance::Squared,
                           [&](const Ranking& ranking) { return ranking.efficiency(options_.backgroundRate); });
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
    Score score = ratioOf(data_.samples(), options_.intervals, [&](std::size_t sample) {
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
    score.value = std::sqrt(score.value);
    if (score.influence && score.value > 0) {
        std::vector<double> influence = *score.influence;
        for (double& part : influence) {
            part /= 2 * score.value;
        }
        score.influence = shared(std::move(influence));
    }
    return score;
}

Score Scorer::largestError() {
    double largest = 0;
    for (std::size_t output = 0; output < outputs_.size(); ++output) {
        const std::span<const double> fixed = outputs_[output].doubles();
        const std::span<const double> exact = floatOutputs_[output].doubles();
        for (std::size_t i = 0; i < fixed.size(); ++i) {
            const double error = std::abs(fixed[i] - exact[i]);
            if (std::isnan(error)) {
                return undefined();
            }
            largest = std::max(largest, error);
        }
    }
    return {.value = largest};
}

std::vector<RocCurve> Scorer::curves() {
    std::vector<RocCurve> curves;
    const auto add = [&](const std::string& name, const std::optional<Ranking>& ranking) {
        if (ranking) {
            curves.push_back({name, ranking->curve(), ranking->auc().value});
        }
    };
    const std::vector<std::string>& names = data_.labels->names;
    if (data_.labels->kind == Labels::Kind::Anomalies) {
        for (std::size_t signal = 1; signal < names.size(); ++signal) {
            add(names[signal] + ", by squared error", signalRankings(Distance::Squared)[signal].ranking);
            add(names[signal] + ", by absolute error", signalRankings(Distance::Absolute)[signal].ranking);
        }
    } else if (data_.labels->kind == Labels::Kind::Classes) {
        for (std::size_t index = 0; index < classRankings().size(); ++index) {
            add(names[rankings_.size() == 1 ? 1 : index], rankings_[index]);
        }
    }
    return curves;
}

} // namespace lutra
