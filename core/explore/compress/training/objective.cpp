#include "core/explore/compress/training/objective.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lutra::training {
namespace {

/// Keeps the logarithm of the chance of not being of a class finite.
constexpr double leastRest = 0x1p-16;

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

/// log(sum(exp(logit))).
double levelOf(const std::vector<double>& logits) {
    const double top = std::ranges::max(logits);
    double sum = 0;
    for (const double logit : logits) {
        sum += std::exp(logit - top);
    }
    return top + std::log(sum);
}

/// The logarithm of the chance of any other class, for that of one class's own.
double restOf(double logChance) {
    return std::log(1 + leastRest - std::exp(logChance));
}

std::vector<double> logChancesOf(std::vector<double> logits) {
    const double level = levelOf(logits);
    for (double& logit : logits) {
        logit -= level;
    }
    return logits;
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

    /// `inverse` is that of the wanted score with the `least` added.
    ScalarTerm errorOfLogarithm(ScalarTerm score, double least, ScalarTerm inverse) {
        const ScalarTerm ratio = builder_.product(builder_.sum({score, builder_.number(least)}), inverse);
        return square(builder_.function(TableFunction::Log, ratio));
    }

    /// The same for a score that may stray below zero, from where it is drawn back.
    ScalarTerm errorOfPositive(ScalarTerm score, double least) {
        const ScalarTerm inverse = target();
        const ScalarTerm above = builder_.select(score, builder_.number(0), score, builder_.number(0));
        const ScalarTerm below = builder_.product(builder_.difference(above, score), inverse);
        return builder_.sum({errorOfLogarithm(above, least, inverse), below});
    }

    /// With the float model's chances p, the divergence is log(sum(exp(z - level))) for level = sum(p (z - log p)).
    /// If it `isWeighted`, it is a weighted sum of the divergences of each class against the rest.
    ScalarTerm divergence(const ScalarTerms& logits, ScalarTerm level, bool isWeighted) {
        ScalarTerms shifted;
        ScalarTerms exponentials;
        for (const ScalarTerm& logit : logits) {
            shifted.push_back(builder_.difference(logit, level));
            exponentials.push_back(builder_.function(TableFunction::Exp, shifted.back()));
        }
        const ScalarTerm total = builder_.sum(exponentials);
        ScalarTerms logarithms{builder_.function(TableFunction::Log, total)};
        if (!isWeighted) {
            return logarithms.front();
        }
        for (int own = 0; own < sizeOf(logits); ++own) {
            const ScalarTerm rest = builder_.difference(builder_.scaled(total, 1 + leastRest), exponentials[own]);
            logarithms.push_back(shifted[own]);
            logarithms.push_back(builder_.function(TableFunction::Log, rest));
        }
        return mixture(logarithms);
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
            weighTails(outputs);
        }
    }
    if (task.preserved == Preserved::AnomalyScore) {
        findScore(model, task.rows.output, outputs);
    }
}

void Objective::findScore(const Model& model, int output, const RowTable& outputs) {
    const std::vector<Shape> inputs = model.inputShapes();
    for (int input = 0; main_.size > 1 && !reconstructed_ && input < sizeOf(inputs); ++input) {
        if (elementCount(inputs[input]) == main_.size) {
            reconstructed_ = input;
            leastScore_ = 1e-4 * main_.variance;
        } else {
            firstReconstructed_ += elementCount(inputs[input]);
        }
    }
    if (main_.size == 1) {
        std::vector<float> scores;
        for (std::size_t row = 0; row < outputs.rows(); ++row) {
            scores.push_back(outputs[row][main_.first]);
        }
        std::ranges::sort(scores);
        // Errors among the lowest scores are no matter, since those rows never pass.
        leastScore_ = scores[scores.size() / 2] / 4;
        isPositiveScore_ = scores.front() >= 0 && leastScore_ > 0;
    }
    for (int other = sizeOf(model.outputs) - 1; other >= 0; --other) {
        // A cut follows its score.
        const std::vector<Operand>& operands = model.layers[model.outputs[other].layer].operands;
        const bool isCut = main_.size == 1 && operands.size() == 1 && operands[0].layer == model.outputs[output].layer;
        if (other == output ? reconstructed_ || isPositiveScore_ : isCut) {
            spans_.erase(spans_.begin() + other);
        }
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

void Objective::weighTails(const RowTable& outputs) {
    std::vector<std::vector<double>> odds(choices_.front().logits.size());
    for (std::size_t row = 0; row < outputs.rows(); ++row) {
        auto own = odds.begin();
        for (const double logChance : logChancesOf(logitsIn(outputs[row], choices_[row % choices_.size()].logits))) {
            (own++)->push_back(logChance - restOf(logChance));
        }
    }
    for (const std::vector<double>& own : odds) {
        tailWeights_.emplace_back(own, *tail_);
    }
}

double Objective::scoreOf(std::span<const float> inputs, std::span<const float> outputs) const {
    double sum = 0;
    for (int i = 0; i < main_.size; ++i) {
        sum += reconstructed_ ? std::pow(outputs[main_.first + i] - inputs[firstReconstructed_ + i], 2)
                              : outputs[main_.first + i];
    }
    return sum / main_.size;
}

void Objective::addChoiceTargets(const Choice& choice, std::span<const float> outputs, std::span<const float> weighed,
                                 std::vector<float>& targets) const {
    const auto add = [&](double target) { targets.push_back(static_cast<float>(target)); };
    const std::vector<double> logChances = logChancesOf(logitsIn(outputs, choice.logits));
    double entropy = 0;
    for (const double logChance : logChances) {
        add(std::exp(logChance));
        entropy -= std::exp(logChance) * logChance;
    }
    add(entropy);
    if (!tailWeights_.empty()) {
        const std::size_t ofTotal = targets.size();
        add(0);
        double atBest = 0;
        for (int own = 0; const double usual : logChancesOf(logitsIn(weighed, choice.logits))) {
            // Of two classes, each has the whole divergence.
            const double weight = tailWeights_[own].at(usual - restOf(usual)) / 2;
            const double logChance = logChances[own++];
            const double chance = std::exp(logChance);
            targets[ofTotal] += static_cast<float>(weight);
            add(-weight * chance);
            add(-weight * (1 - chance));
            atBest += weight * (chance * logChance + (1 - chance) * restOf(logChance));
        }
        add(atBest);
    }
    if (keepsLevel_) {
        add(levelOf(logitsIn(outputs, choice.logits)));
    }
}

RowTable Objective::targetsFor(const RowTable& inputs, const RowTable& outputs, const RowTable* floatOutputs) const {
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
            addChoiceTargets(choice, outputs[row], (floatOutputs != nullptr ? *floatOutputs : outputs)[row], targets);
        }
        if (reconstructed_) {
            addSpan(main_, row);
        }
        if (reconstructed_ || isPositiveScore_) {
            targets.push_back(static_cast<float>(1 / (scoreOf(inputs[row], outputs[row]) + leastScore_)));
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
        ScalarTerms own{make.divergence(logits, level, !tailWeights_.empty())};
        if (keepsLevel_) {
            constexpr double levelWeight = 0.05;
            own.push_back(builder.scaled(make.square(builder.difference(level, make.target())), levelWeight));
        }
        parts.push_back(builder.scaled(builder.sum(own), 1.0 / sizeOf(choices_)));
    }
    if (reconstructed_) {
        // Both errors count in proportion to the row's own score.
        const ScalarTerm error = errorOf(main_);
        const ScalarTerm inverse = make.target();
        const ScalarTerm score =
            make.meanSquare(termsOf(main_), [&](int i) { return inputs[firstReconstructed_ + i]; });
        constexpr double errorWeight = 0.1;
        parts.push_back(builder.scaled(builder.product(error, inverse), errorWeight));
        parts.push_back(make.errorOfLogarithm(score, leastScore_, inverse));
    } else if (isPositiveScore_) {
        parts.push_back(make.errorOfPositive(outputs[main_.first], leastScore_));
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
