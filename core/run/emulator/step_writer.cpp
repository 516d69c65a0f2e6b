#include "core/run/emulator/step_writer.hpp"

#include "core/base/number/cast.hpp"
#include "core/compile/program/node_queries.hpp"

#include <algorithm>

namespace lutra {
namespace {

using Op = primitives::Elementwise::Op;

/// The codes of its first operand that a node leaves as they are, if it does no more than clamp to them and cast.
std::optional<CodeRange> limitsOf(const Plan& plan, const primitives::Elementwise& node) {
    constexpr Wide unbounded = Wide{1} << maxWidth;
    if (node.op == Op::Cast || node.op == Op::Quantise) {
        return CodeRange{-unbounded, unbounded};
    }
    if ((node.op != Op::Maximum && node.op != Op::Minimum) || !plan.program.isConstant(node.operands[1]) ||
        plan.program.sizeOf(node.operands[1]) != 1) {
        return std::nullopt;
    }
    const Wide code = plan.codesOf(node.operands[1]).front();
    const int added = plan.typeOf(node.operands[0]).fraction() - plan.typeOf(node.operands[1]).fraction();
    if (code != 0 && (added < 0 || signedBitLength(code) + added > maxWidth)) {
        return std::nullopt;
    }
    const Wide bound = code == 0 ? 0 : shiftLeft(code, added);
    return node.op == Op::Maximum ? CodeRange{bound, unbounded} : CodeRange{-unbounded, bound};
}

} // namespace

bool onlyCasts(const Plan& plan, const Node& node, ValueId operand) {
    const auto* elementwise = std::get_if<primitives::Elementwise>(&node.primitive);
    return elementwise != nullptr && elementwise->operands.front() == operand &&
           plan.program.sizeOf(operand) == plan.program.sizeOf(node.output) && limitsOf(plan, *elementwise);
}

Step fillRows(const Slot& slot, std::vector<Wide> codes) {
    return [slot, codes = std::move(codes)](Workspace& workspace) {
        withLanes(laneOf(slot), workspace.at(slot), [&]<typename T>(T* lanes) {
            for (const Wide code : codes) {
                lanes = std::fill_n(lanes, slot.lanes, static_cast<T>(code));
            }
        });
    };
}

StepWriter::StepWriter(RoutineBuilder& routineBuilder, const Plan& boundPlan, ValueId value,
                       std::span<const Node* const> fused, std::vector<SurveySlot>* tallies)
    : builder(routineBuilder), plan(boundPlan), program(boundPlan.program), output(value), fused_(fused),
      tallies_(tallies) {}

Step StepWriter::finish() {
    if (steps_.size() == 1) {
        return std::move(steps_.front());
    }
    return [steps = std::move(steps_)](Workspace& workspace) {
        for (const Step& step : steps) {
            step(workspace);
        }
    };
}

CastChain StepWriter::castTo(CastChain chain, ValueId value, const ElementTypes* each) {
    const auto append = [&](const auto& type) {
        if (surveysEverything() || (tallies_ != nullptr && plan.values[value].mayOverflow)) {
            chain.surveyCast(addTally(value, chain, false), type);
        }
        return chain.castTo(type).assume(plan.values[value].range);
    };
    return each != nullptr ? append(*each) : append(plan.typeOf(value));
}

CastChain StepWriter::castToOutput(CastChain chain, const ElementTypes* each) {
    chain = castTo(chain, output, each);
    for (const Node* node : fused_) {
        chain.clamp(*limitsOf(plan, std::get<primitives::Elementwise>(node->primitive)));
        chain = castTo(chain, node->output, elementTypesOf(*node));
    }
    return chain;
}

CastChain StepWriter::clampToTable(CastChain chain, const CodeRange& positions) {
    if (surveysEverything()) {
        chain.surveyLimits(addTally(output, chain, true), positions);
    }
    chain.clamp(positions);
    return chain;
}

Finisher StepWriter::outputFinisher(const CastChain& chain, Lane from) const {
    return {builder, chain, from, builder.slotOf(fused_.empty() ? output : fused_.back()->output)};
}

Slot StepWriter::transformed(ValueId value, const CastChain& chain, Lane lane) {
    const Slot in = builder.slotOf(value);
    if (chain.stages().empty() && lane == laneOf(in)) {
        return in;
    }
    const Slot out = builder.scratch(in.rows, bytesOf(lane));
    add([in, finisher = Finisher(builder, chain, laneOf(in), out)](Workspace& workspace) {
        finisher.runOn(workspace, in);
    });
    return out;
}

Slot StepWriter::aligned(ValueId value, int fraction, Lane lane) {
    if (!program.isConstant(value)) {
        return transformed(value, chainFrom(value).rescale(fraction), lane);
    }
    std::vector<Wide> codes = plan.codesOf(value);
    for (Wide& code : codes) {
        code = alignCode(code, plan.typeOf(value).fraction(), fraction, Rounding::Trn);
    }
    const Slot slot = builder.reserve(program.sizeOf(value), bytesOf(lane));
    builder.addSetUp(fillRows(slot, std::move(codes)));
    return slot;
}

Slot StepWriter::addTally(ValueId value, const CastChain& chain, bool isOfTable) {
    const Slot slot = builder.reserve(passes::Survey::TallyRows, bytesOf(laneFor(chain.range())));
    tallies_->push_back({value, slot, chain.fraction(), isOfTable});
    return slot;
}

} // namespace lutra
