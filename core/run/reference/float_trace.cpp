#include "core/run/reference/float_trace.hpp"

#include "core/compile/program/node_queries.hpp"
#include "core/run/reference/float_routine.hpp"

#include <algorithm>
#include <set>

namespace lutra {
namespace {

std::shared_ptr<const Routine> makeTracingRoutine(const Program& program, int lanes) {
    Routine routine = makeFloatRoutine(program, {.lanes = lanes, .keepsEverything = true});
    // An accumulator without a slot of its own holds, in float, what its node's output does.
    for (const Node* node : nodesWithBodies(program)) {
        if (const ValueId sums = accumulatorOf(*node); sums != noValue && routine.slots[sums].rows == 0) {
            routine.slots[sums] = routine.slots[node->output];
        }
    }
    return std::make_shared<const Routine>(std::move(routine));
}

/// The values that a layer's nodes read and that neither they nor constants supply.
std::vector<ValueId> inputsOfLayer(const Program& program, int layer) {
    std::vector<ValueId> inputs;
    std::set<ValueId> known;
    for (const Node& node : std::ranges::equal_range(program.nodes, layer, {}, &Node::layer)) {
        for (const ValueId value : inputsOf(node)) {
            if (!program.isConstant(value) && known.insert(value).second) {
                inputs.push_back(value);
            }
        }
        std::ranges::copy(outputsOf(node), std::inserter(known, known.end()));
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

FloatTrace::FloatTrace(const Program& program, int lanes)
    : state_(new State{program, makeTracingRoutine(program, lanes)}) {}

FloatTrace::FloatTrace(const Program& program, std::vector<ValueId> kept, int lanes)
    : state_(new State{program, std::make_shared<const Routine>(
                                    makeFloatRoutine(program, {.lanes = lanes, .kept = std::move(kept)}))}) {}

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
    // In float, only the tasks that read the inputs have no layer, and they come first.
    for (const Routine::Task& task :
         std::ranges::equal_range(state_->routine->tasks, layer, {}, &Routine::Task::layer)) {
        task.step(workspace);
    }
}

BlockValues FloatTrace::valueOf(ValueId value) const {
    return state_->readyWorkspace().valuesAt(state_->routine->slots[value]);
}

} // namespace lutra
