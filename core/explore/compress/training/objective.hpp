#pragma once

#include "core/explore/compress/training/row_table.hpp"
#include "core/explore/compress/training/tail_weights.hpp"
#include "core/explore/compress/training/training.hpp"
#include "core/explore/compress/training/unrolling.hpp"

namespace lutra::training {

/// The distortion: how far a sample's outputs are from the float model's, in the way that matters to the task. It is 0
/// where they agree, and about 1 for a network that has learnt nothing.
class Objective {
public:
    /// The model has been stripped of `head` by stripToLogits. `outputs` are its own, on rows like those to come.
    Objective(const Model& model, Function head, const TrainingTask& task, const RowTable& outputs);

    /// The columns from which the distortion is computed, for rows that should give these outputs.
    /// `floatOutputs`, if those are others, say how much each row matters.
    RowTable targetsFor(const RowTable& inputs, const RowTable& outputs, const RowTable* floatOutputs = nullptr) const;
    /// The targets are the data's columns from `firstTarget` on.
    ScalarTerm distortion(const ScalarTerms& inputs, const ScalarTerms& outputs, int firstTarget,
                          ScalarBuilder& builder) const;

    /// The rows with the highest values or anomaly scores, if the task is about those.
    std::vector<std::size_t> tailRows(const RowTable& inputs, const RowTable& outputs) const;
    /// `outputs` with what the labels or targets of the rows say in place of the float model's, if they say anything.
    std::optional<RowTable> trueOutputs(const DataSet& rows, RowTable outputs) const;
    bool comparesClasses() const { return !choices_.empty(); }
    /// The input that the output reconstructs, if it does.
    std::optional<int> reconstructed() const { return reconstructed_; }

private:
    /// Columns of the outputs that are compared as a whole.
    struct OutputSpan {
        int first = 0;
        int size = 0;
        double variance = 1;
    };
    /// The logits of classes that exclude each other. A logit of -1 is a constant zero.
    struct Choice {
        std::vector<int> logits;
    };

    void findChoices(const Model& model, Function head, const DataSet& rows);
    void findScore(const Model& model, int output, const RowTable& outputs);
    void weighTails(const RowTable& outputs);
    double scoreOf(std::span<const float> inputs, std::span<const float> outputs) const;
    void addChoiceTargets(const Choice& choice, std::span<const float> outputs, std::span<const float> weighed,
                          std::vector<float>& targets) const;

    std::optional<double> tail_;
    OutputSpan main_;
    /// The outputs that are compared by their squared error.
    std::vector<OutputSpan> spans_;
    std::vector<Choice> choices_;
    /// The logits are the model's outputs, so that it matters if all move together.
    bool keepsLevel_ = false;
    /// One for each logit of a choice, if the task has a tail.
    std::vector<TailWeights> tailWeights_;
    /// The output is a score that is never below zero, so that its errors count in proportion.
    bool isPositiveScore_ = false;
    /// Keeps the logarithm of an anomaly score finite.
    double leastScore_ = 0;
    std::optional<int> reconstructed_;
    int firstReconstructed_ = 0;
};

} // namespace lutra::training
