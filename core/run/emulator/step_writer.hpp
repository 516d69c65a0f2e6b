#pragma once

#include "core/compile/program/plan.hpp"
#include "core/run/emulator/finisher.hpp"

namespace lutra {

/// Where a passes::Survey counts what happens to one value. A value may have several.
struct SurveySlot {
    ValueId value = noValue;
    Slot slot;
    int fraction = 0;
    /// It counts the positions in a table, not a cast.
    bool isOfTable = false;
};

/// Whether a node does to `operand` only what a CastChain can: a cast, perhaps after a bound, as in ReLU.
bool onlyCasts(const Plan& plan, const Node& node, ValueId operand);

/// Fills each row of a slot with the low bits of one code.
Step fillRows(const Slot& slot, std::vector<Wide> codes);

/// Collects the steps that compute one value in fixed point, and offers what all primitives need for that.
class StepWriter {
public:
    /// `fused` holds the nodes after the first that computes `output`, for each of which onlyCasts is true.
    /// With `tallies`, the casts that may overflow are surveyed, and all others too if the builder keeps everything.
    StepWriter(RoutineBuilder& builder, const Plan& plan, ValueId output, std::span<const Node* const> fused,
               std::vector<SurveySlot>* tallies);

    void add(Step step) { steps_.push_back(std::move(step)); }
    Step finish();
    bool surveysEverything() const { return tallies_ != nullptr && builder.keepsEverything(); }

    /// An empty chain for the codes of a value.
    CastChain chainFrom(ValueId value) const { return {plan.values[value].range, plan.typeOf(value).fraction()}; }
    /// An empty chain for the exact numbers that are cast to a value's type.
    CastChain chainInto(ValueId value) const {
        return {plan.values[value].exactRange, plan.values[value].exactFraction};
    }
    /// Appends the cast to a value's type, or to those of its elements.
    CastChain castTo(CastChain chain, ValueId value, const ElementTypes* each = nullptr);
    /// Appends the cast to the output's type, or to those of its elements, and the fused nodes.
    CastChain castToOutput(CastChain chain, const ElementTypes* each = nullptr);
    /// Appends the clamp to the positions of the output's table.
    CastChain clampToTable(CastChain chain, const CodeRange& positions);

    /// Stores what a chain from castToOutput gives.
    Finisher outputFinisher(const CastChain& chain, Lane from) const;
    /// The rows of a value after a chain, with the bits that fit the lane. Adds a step if they have to be computed.
    Slot transformed(ValueId value, const CastChain& chain, Lane lane);
    /// The same for a value at a fraction that loses none of its bits.
    Slot aligned(ValueId value, int fraction, Lane lane);

    RoutineBuilder& builder;
    const Plan& plan;
    const Program& program;
    const ValueId output;

private:
    Slot addTally(ValueId value, const CastChain& chain, bool isOfTable);

    std::span<const Node* const> fused_;
    std::vector<SurveySlot>* tallies_;
    std::vector<Step> steps_;
};

void writeSteps(StepWriter& writer, const primitives::Elementwise& node);
void writeSteps(StepWriter& writer, const primitives::Concat& node);
void writeSteps(StepWriter& writer, const primitives::Table& node);
void writeSteps(StepWriter& writer, const primitives::Gather& node);
void writeSteps(StepWriter& writer, const primitives::Contract& node);
void writeSteps(StepWriter& writer, const primitives::MatMul& node);
void writeSteps(StepWriter& writer, const primitives::Reduce& node);
/// Reads an input of the Program and casts it.
void writeInputSteps(StepWriter& writer, int input);

} // namespace lutra
