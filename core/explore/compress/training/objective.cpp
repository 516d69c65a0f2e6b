#include "core/explore/compress/training/objective.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lutra::training {
namespace {

/// Keeps the logarithm of an anomaly score finite, as a share of the output's variance.
constexpr double leastScore = 1e-4;

double varianceOf(const RowTable& table, int first, int size) {
    double total = 0;
    for (int column = first; column < first + size; ++column) {
        double sum = 0;
        double squares = 0;
        for (std::size_t row = 0; row < table.rows(); ++row) {
            const double gap = table[row][column] - table[0][column];
            sum += gap;
            squares += gap * gap;
        }
        total += squares - sum * sum / static_cast<double>(table.rows());
    }
    return total > 0 ? total / static_cast<double>(table.rows() * size) : 1;
}

bool holdsChances(const RowTable& table, int first, int size) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (std::ranges::any_of(table[row].subspan(first, size), [](float y) { return y < 0 || y > 1; })) {
            return false;
        }
    }
    return true;
}

std::vector<double> logitsIn(std::span<const float> outputs, const std::vector<int>& columns) {
    std::vector<double> logits;
    for (const int column : columns) {
        logits.push_back(column < 0 ? 0 : outputs[column]);
    }
    return logits;
}

/// log(sum(exp(logit))), leaving one out if it is given.
double levelOf(std::vector<double> logits, int without = -1) {
    if (without >= 0) {
        logits.erase(logits.begin() + without);
    }
    const double top = std::ranges::max(logits);
    double sum = 0;
    for (const double logit : logits) {
        sum += std::exp(logit - top);
    }
    return top + std::log(sum);
}

/// Builds the parts of a distortion, reading the targets in the order in which targetsFor writes them.
class DistortionParts {
public:
    DistortionParts(ScalarBuilder& builder, int firstTarget) : builder_(builder), nextTarget_(firstTarget) {}

    ScalarTerm target() { return builder_.input(nextTarget_++); }
    ScalarTerm square(ScalarTerm a) { return builder_.product(a, a); }

    /// The sum of each term times a target, and of one more target.
    ScalarTerm mixture(const ScalarTerms& terms) {
        ScalarTerms parts;
        for (const ScalarTerm& term : terms) {
            parts.push_back(builder_.product(target(), term));
        }
        parts.push_back(target());
        return builder_.sum(parts);
    }

    ScalarTerm meanSquare(std::span<const ScalarTerm> terms, const std::function<ScalarTerm(int)>& wanted) {
        ScalarTerms squares;
        for (const ScalarTerm& term : terms) {
            squares.push_back(square(builder_.difference(term, wanted(sizeOf(squares)))));
        }
        return builder_.scaled(builder_.sum(squares), 1.0 / sizeOf(terms));
    }

    /// With the float model's chances p, the divergence is log(sum(exp(z - level))) for level = sum(p (z - log p)).
    ScalarTerm divergence(const ScalarTerms& logits, ScalarTerm level) {
        ScalarTerms exponentials;
        for (const ScalarTerm& logit : logits) {
            exponentials.push_back(builder_.function(TableFunction::Exp, builder_.difference(logit, level)));
        }
        return builder_.function(TableFunction::Log, builder_.sum(exponentials));
    }

private:
    ScalarBuilder& builder_;
    int nextTarget_;
};

} // namespace

Objective::Objective(const Model& model, Function head, const TrainingTask& task, const RowTable& outputs)
    : tail_(task.tail) {
    int first = 0;
    for (const Shape& shape : model.outputShapes()) {
        spans_.push_back({first, elementCount(shape), varianceOf(outputs, first, elementCount(shape))});
        first += elementCount(shape);
    }
    main_ = spans_[task.rows.output];
    const bool hasLogits = head != Function::Linear || !holdsChances(outputs, main_.first, main_.size);
    if (task.preserved == Preserved::Classes && hasLogits) {
        findChoices(model, head, task.rows);
        spans_.erase(spans_.begin() + task.rows.output);
        if (tail_) {
            findTailBands(outputs);
        }
    }
    const std::vector<Shape> inputs = model.inputShapes();
    for (int input = 0; task.preserved == Preserved::Reconstruction && input < sizeOf(inputs); ++input) {
        if (elementCount(inputs[input]) == main_.size) {
            reconstructed_ = input;
            spans_.erase(spans_.begin() + task.rows.output);
            break;
        }
        firstReconstructed_ += elementCount(inputs[input]);
    }
}

void Objective::findChoices(const Model& model, Function head, const DataSet& rows) {
    const Shape shape = model.outputShapes()[rows.output];
    const ClassLayout layout = ClassLayout::of(shape, rows.classAxis.value_or(std::max(sizeOf(shape) - 1, 0)));
    const bool areSeparate = head == Function::Sigmoid || layout.scores == 1;
    keepsLevel_ = head == Function::Linear && !areSeparate;
    for (int position = 0; position < layout.positions; ++position) {
        for (int score = 0; score < layout.scores; ++score) {
            if (areSeparate) {
                choices_.push_back({{-1}});
            } else if (score == 0) {
                choices_.emplace_back();
            }
            choices_.back().logits.push_back(main_.first + layout.offsetOf(position, score));
        }
    }
}

void Objective::findTailBands(const RowTable& outputs) {
    constexpr double breadth = 4;
    double inBands = 0;
    for (int own = 0; own < sizeOf(choices_.front().logits); ++own) {
        std::vector<double> odds;
        for (std::size_t row = 0; row < outputs.rows(); ++row) {
            const std::vector<double> logits = logitsIn(outputs[row], choices_[row % choices_.size()].logits);
            odds.push_back(logits[own] - levelOf(logits, own));
        }
        std::ranges::sort(odds, std::greater());
        // Each row is background by the chance that it is of another class.
        std::vector<double> passed;
        for (const double logarithm : odds) {
            passed.push_back((passed.empty() ? 0 : passed.back()) + 1 / (1 + std::exp(logarithm)));
        }
        const auto placeOf = [&](double rate) {
            return std::ranges::lower_bound(passed, std::min(rate, 1.0) * passed.back()) - passed.begin();
        };
        const std::ptrdiff_t first = placeOf(*tail_ / breadth);
        const std::ptrdiff_t last = placeOf(*tail_ * breadth);
        bands_.push_back({odds[last], odds[first]});
        inBands += static_cast<double>(last - first + 1) / static_cast<double>(outputs.rows());
    }
    // The bands then count a few times as much as the divergence of all rows does.
    bandWeight_ = 0.25 / std::clamp(inBands, 0.01, 1.0);
}

double Objective::scoreOf(std::span<const float> inputs, std::span<const float> outputs) const {
    double sum = 0;
    for (int i = 0; i < main_.size; ++i) {
        sum += reconstructed_ ? std::pow(outputs[main_.first + i] - inputs[firstReconstructed_ + i], 2)
                              : outputs[main_.first + i];
    }
    return sum / main_.size;
}

void Objective::addChoiceTargets(const Choice& choice, std::span<const float> outputs,
                                 std::vector<float>& targets) const {
    const std::vector<double> logits = logitsIn(outputs, choice.logits);
    const double level = levelOf(logits);
    double entropy = 0;
    for (const double logit : logits) {
        entropy -= targets.emplace_back(static_cast<float>(std::exp(logit - level))) * (logit - level);
    }
    targets.push_back(static_cast<float>(entropy));
    if (keepsLevel_) {
        targets.push_back(static_cast<float>(level));
    }
    if (bands_.empty()) {
        return;
    }
    // The error of the odds of the likeliest class that is in its band, to first order in the logits.
    int banded = -1;
    for (int own = 0; own < sizeOf(logits); ++own) {
        const double odds = logits[own] - levelOf(logits, own);
        const bool counts = choice.logits[own] >= 0 && odds >= bands_[own].low && odds <= bands_[own].high;
        banded = counts && (banded < 0 || logits[own] > logits[banded]) ? own : banded;
    }
    double wanted = 0;
    for (int own = 0; own < sizeOf(logits); ++own) {
        const double slope = banded < 0 ? 0 : (own == banded ? 1 : -std::exp(logits[own] - levelOf(logits, banded)));
        wanted += targets.emplace_back(static_cast<float>(slope * std::sqrt(bandWeight_))) * logits[own];
    }
    targets.push_back(static_cast<float>(-wanted));
}

RowTable Objective::targetsFor(const RowTable& inputs, const RowTable& outputs) const {
    RowTable table(0, 0);
    std::vector<float>& targets = table.numbers;
    const auto addSpan = [&](const OutputSpan& span, std::size_t row) {
        std::ranges::copy(outputs[row].subspan(span.first, span.size), std::back_inserter(targets));
    };
    for (std::size_t row = 0; row < outputs.rows(); ++row) {
        for (const OutputSpan& span : spans_) {
            addSpan(span, row);
        }
        for (const Choice& choice : choices_) {
            addChoiceTargets(choice, outputs[row], targets);
        }
        if (reconstructed_) {
            const double score = scoreOf(inputs[row], outputs[row]) + leastScore * main_.variance;
            addSpan(main_, row);
            targets.push_back(static_cast<float>(1 / score));
        }
    }
    table.columns = static_cast<int>(targets.size() / outputs.rows());
    return table;
}

ScalarTerm Objective::distortion(const ScalarTerms& inputs, const ScalarTerms& outputs, int firstTarget,
                                 ScalarBuilder& builder) const {
    DistortionParts make(builder, firstTarget);
    const auto termsOf = [&](const OutputSpan& span) { return std::span(outputs).subspan(span.first, span.size); };
    const auto errorOf = [&](const OutputSpan& span) {
        return make.meanSquare(termsOf(span), [&](int) { return make.target(); });
    };
    ScalarTerms parts;
    for (const OutputSpan& span : spans_) {
        parts.push_back(builder.scaled(errorOf(span), 1 / span.variance));
    }
    for (const Choice& choice : choices_) {
        ScalarTerms logits;
        for (const int column : choice.logits) {
            logits.push_back(column < 0 ? builder.number(0) : outputs[column]);
        }
        const ScalarTerm level = make.mixture(logits);
        ScalarTerms own{make.divergence(logits, level)};
        if (keepsLevel_) {
            constexpr double levelWeight = 0.05;
            own.push_back(builder.scaled(make.square(builder.difference(level, make.target())), levelWeight));
        }
        if (!bands_.empty()) {
            own.push_back(make.square(make.mixture(logits)));
        }
        parts.push_back(builder.scaled(builder.sum(own), 1.0 / sizeOf(choices_)));
    }
    if (reconstructed_) {
        // Both errors count in proportion to the row's own score.
        const ScalarTerm error = errorOf(main_);
        const ScalarTerm inverse = make.target();
        const ScalarTerm score =
            builder.sum({make.meanSquare(termsOf(main_), [&](int i) { return inputs[firstReconstructed_ + i]; }),
                         builder.number(leastScore * main_.variance)});
        constexpr double errorWeight = 0.1;
        parts.push_back(builder.scaled(builder.product(error, inverse), errorWeight));
        parts.push_back(make.square(builder.function(TableFunction::Log, builder.product(score, inverse))));
    }
    return builder.sum(parts);
}

std::vector<std::size_t> Objective::tailRows(const RowTable& inputs, const RowTable& outputs) const {
    if (!tail_ || !choices_.empty()) {
        return {};
    }
    std::vector<double> scores;
    for (std::size_t row = 0; row < inputs.rows(); ++row) {
        scores.push_back(scoreOf(inputs[row], outputs[row]));
    }
    std::vector<std::size_t> rows(scores.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::stable_sort(rows, std::greater(), [&](std::size_t row) { return scores[row]; });
    constexpr std::size_t fewest = 32;
    const auto share = static_cast<std::size_t>(5 * *tail_ * static_cast<double>(rows.size()));
    rows.resize(std::min(rows.size(), std::max(share, fewest)));
    return rows;
}

std::optional<RowTable> Objective::trueOutputs(const DataSet& rows, RowTable outputs) const {
    if (choices_.empty()) {
        if (reconstructed_ || !rows.targets || rows.targets->sampleSize() != main_.size) {
            return std::nullopt;
        }
        const RowTable targets({*rows.targets});
        for (std::size_t row = 0; row < targets.rows(); ++row) {
            std::ranges::copy(targets[row], outputs[row].begin() + main_.first);
        }
        return outputs;
    }
    if (!rows.labels || rows.labels->kind != Labels::Kind::Classes || choices_.size() > 1) {
        return std::nullopt;
    }
    constexpr double never = -20;
    const std::vector<int>& columns = choices_.front().logits;
    for (std::size_t row = 0; row < outputs.rows(); ++row) {
        const int label = rows.labels->indices()[row];
        const double level =
            columns.front() >= 0 ? levelOf(logitsIn(outputs[row], columns)) : (label == 0 ? 0 : -never);
        for (int own = columns.front() >= 0 ? 0 : 1; own < sizeOf(columns); ++own) {
            outputs[row][columns[own]] = static_cast<float>(level + (own == label ? 0 : never));
        }
    }
    return outputs;
}

} // namespace lutra::training
