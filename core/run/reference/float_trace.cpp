#include "core/run/reference/float_trace.hpp"

#include "core/run/reference/float_routine.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// An accumulator without a slot of its own holds, in float, what its node's output does.
void aliasAccumulators(const std::vector<Node>& nodes, std::vector<Slot>& slots) {
    for (const Node& node : nodes) {
        if (const auto* scan = std::get_if<primitives::Scan>(&node.primitive)) {
            aliasAccumulators(scan->body, slots);
        } else if (const ValueId accumulator = accumulatorOf(node);
                   accumulator != noValue && slots[accumulator].rows == 0) {
            slots[accumulator] = slots[node.output];
        }
    }
}

std::shared_ptr<const Routine> makeTracingRoutine(const Program& program) {
    Routine routine = makeFloatRoutine(program, {.keepsEverything = true});
    aliasAccumulators(program.nodes, routine.slots);
    return std::make_shared<const Routine>(std::move(routine));
}

/// The values that a layer's nodes read and that neither they nor constants supply.
std::vector<ValueId> inputsOfLayer(const Program& program, int layer) {
    std::vector<ValueId> inputs;
    std::vector<ValueId> known;
    for (const Node& node : program.nodes) {
        if (node.layer != layer) {
            continue;
        }
        for (const ValueId value : inputsOf(node)) {
            if (!program.isConstant(value) && std::ranges::find(known, value) == known.end()) {
                inputs.push_back(value);
                known.push_back(value);
            }
        }
        std::ranges::copy(outputsOf(node), std::back_inserter(known));
    }
    return inputs;
}

} // namespace

struct FloatTrace::State {
    const Program& program;
    std::shared_ptr<const Routine> routine;
    /// Made on first use, since a trace may serve only to be copied.
    std::optional<Workspace> workspace;

    Workspace& readyWorkspace() { return workspace ? *workspace : workspace.emplace(routine->makeWorkspace()); }
};

FloatTrace::FloatTrace(const Program& program) : state_(new State{program, makeTracingRoutine(program)}) {}

FloatTrace::FloatTrace(const Program& program, std::vector<ValueId> kept)
    : state_(
          new State{program, std::make_shared<const Routine>(makeFloatRoutine(program, {.kept = std::move(kept)}))}) {}

FloatTrace::FloatTrace(const FloatTrace& other) : state_(new State{other.state_->program, other.state_->routine}) {}

FloatTrace::~FloatTrace() = default;

void FloatTrace::run(const std::vector<Array>& inputs, std::size_t block) {
    checkInputs(state_->program, inputs);
    Workspace& workspace = state_->readyWorkspace();
    workspace.select(inputs, block);
    state_->routine->runBlock(workspace);
}

void FloatTrace::runLayer(int layer, const std::function<BlockValues(ValueId)>& source) {
    Workspace& workspace = state_->readyWorkspace();
    for (const ValueId value : inputsOfLayer(state_->program, layer)) {
        const BlockValues values = source(value);
        if (auto* lanes = workspace.at<double>(state_->routine->slots[value]); lanes != values.data) {
            std::copy_n(values.data, values.lanes().size(), lanes);
        }
        workspace.samples = values.samples;
    }
    for (const Routine::Task& task : state_->routine->tasks) {
        if (task.layer == layer) {
            task.step(workspace);
        }
    }
}

BlockValues FloatTrace::valueOf(ValueId value) const {
    return state_->readyWorkspace().valuesAt(state_->routine->slots[value]);
}

} // namespace lutra
