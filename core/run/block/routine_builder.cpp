#include "core/run/block/routine_builder.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

namespace lutra {
namespace {

using primitives::Move;
using primitives::Scan;

/// The values that exist only inside a Scan, accumulators included.
std::vector<ValueId> valuesInside(const Scan& scan) {
    std::vector<ValueId> values{scan.step};
    for (const Scan::State& state : scan.states) {
        values.push_back(state.current);
    }
    for (const Node& node : scan.body) {
        values.push_back(node.output);
        if (accumulatorOf(node) != noValue) {
            values.push_back(accumulatorOf(node));
        }
    }
    return values;
}

/// A Scan as copies between slots around the tasks of its body.
struct ScanStep {
    struct State {
        /// Without rows if the state starts at zero.
        Slot initial;
        Slot current;
        Slot next;
        Slot last;
    };
    /// Rows that are copied, after each step, to their place among those of all steps.
    struct Stack {
        Slot one;
        Slot all;
        bool backwards = false;
    };

    int steps = 0;
    Stack sequence;
    std::vector<State> states;
    std::vector<Routine::Task> body;
    std::vector<Stack> stacks;

    Slot placeOf(const Stack& stack, int step) const {
        return stack.all.part((stack.backwards ? steps - 1 - step : step) * stack.one.rows, stack.one.rows);
    }

    void operator()(Workspace& workspace) const {
        for (const State& state : states) {
            if (state.initial.rows == 0) {
                std::memset(workspace.at(state.last), 0, state.last.bytes());
            } else {
                workspace.copy(state.initial, state.last);
            }
        }
        for (int step = 0; step < steps; ++step) {
            workspace.copy(placeOf(sequence, step), sequence.one);
            for (const State& state : states) {
                workspace.copy(state.last, state.current);
            }
            for (const Routine::Task& task : body) {
                task.step(workspace);
            }
            for (const State& state : states) {
                workspace.copy(state.next, state.last);
            }
            for (const Stack& stack : stacks) {
                workspace.copy(stack.one, placeOf(stack, step));
            }
        }
    }
};

} // namespace

std::vector<const Node*> neededNodes(const Program& program, const RoutineOptions& options) {
    std::vector<bool> wanted(program.values.size(), options.keepsEverything);
    for (const Port& port : program.outputs) {
        wanted[port.value] = true;
    }
    for (const ValueId value : options.kept) {
        wanted[value] = true;
    }
    const auto isMissing = [&](ValueId value) { return wanted[value] && !options.given.contains(value); };
    std::vector<const Node*> nodes;
    for (const Node& node : std::views::reverse(program.nodes)) {
        if (std::ranges::any_of(outputsOf(node), isMissing)) {
            nodes.push_back(&node);
            for (const ValueId value : inputsOf(node)) {
                wanted[value] = true;
            }
        }
    }
    std::ranges::reverse(nodes);
    return nodes;
}

RoutineBuilder::RoutineBuilder(const Program& program, RoutineOptions options)
    : program_(program), options_(std::move(options)), allocator_(options_.lanes),
      readsLeft_(program.values.size(), keepsEverything() ? 1 : 0) {
    routine_.lanes = options_.lanes;
    routine_.slots.resize(program.values.size());
}

Routine RoutineBuilder::build() {
    for (const Port& port : program_.outputs) {
        ++readsLeft_[port.value];
    }
    for (const ValueId value : options_.kept) {
        ++readsLeft_[value];
    }
    const std::vector<const Node*> nodes = neededNodes(program_, options_);
    for (const Node* node : nodes) {
        for (const ValueId value : inputsOf(*node)) {
            ++readsLeft_[value];
        }
        if (routine_.layers.empty() || routine_.layers.back() != node->layer) {
            routine_.layers.push_back(node->layer);
        }
    }
    addSources();
    for (Routine::Task& task : makeTasks(nodes)) {
        routine_.tasks.push_back(std::move(task));
    }
    for (const Port& port : program_.outputs) {
        if (Step step = convertOutput(port.value, routine_.outputs.emplace_back())) {
            routine_.tasks.push_back({.step = std::move(step)});
        }
    }
    routine_.workspaceBytes = allocator_.bytes();
    return std::move(routine_);
}

Slot RoutineBuilder::slotOf(ValueId value) {
    Slot& slot = routine_.slots[value];
    if (slot.rows == 0 && program_.isConstant(value)) {
        slot = reserve(program_.sizeOf(value), laneBytesOf(value));
        addSetUp(fillConstant(value, slot));
    } else if (slot.rows == 0) {
        const int rows = program_.sizeOf(value);
        // A trace may fill a value from outside and run any one layer, whose scratch must then not overlap it.
        slot = keepsEverything() ? reserve(rows, laneBytesOf(value)) : allocator_.allocate(rows, laneBytesOf(value));
    }
    return slot;
}

Slot RoutineBuilder::scratch(int rows, int laneBytes) {
    return scratch_.emplace_back(allocator_.allocate(rows, laneBytes));
}

Slot RoutineBuilder::reserve(int rows, int laneBytes) {
    return allocator_.allocateUntouched(rows, laneBytes);
}

void RoutineBuilder::addSources() {
    for (const auto& [value, fill] : options_.given) {
        if (readsLeft_[value] > 0) {
            const Slot slot = slotOf(value);
            routine_.tasks.push_back({.step = [fillRows = fill, slot](Workspace& space) { fillRows(space, slot); }});
        }
    }
    for (int input = 0; input < sizeOf(program_.inputs); ++input) {
        const ValueId value = program_.inputs[input].value;
        if (readsLeft_[value] > 0 && !options_.given.contains(value)) {
            routine_.tasks.push_back({.step = readInput(input)});
            releaseScratch();
        }
    }
}

std::vector<Routine::Task> RoutineBuilder::makeTasks(const std::vector<const Node*>& nodes) {
    std::vector<Routine::Task> tasks;
    for (Group rest = nodes; !rest.empty();) {
        const Group group = rest.first(groupSize(rest));
        rest = rest.subspan(group.size());
        tasks.push_back({group.front()->layer, makeStep(group)});
        releaseScratch();
        for (const ValueId value : inputsOf(*group.front())) {
            finishReading(value);
        }
    }
    return tasks;
}

std::size_t RoutineBuilder::groupSize(Group nodes) const {
    std::size_t size = 1;
    while (size < nodes.size() && !onlyCopies(*nodes.front())) {
        const ValueId link = nodes[size - 1]->output;
        if (keepsEverything() || readsLeft_[link] != 1 || !canFuse(*nodes[size], link)) {
            break;
        }
        ++size;
    }
    return size;
}

Step RoutineBuilder::makeStep(Group group) {
    const Node& node = *group.front();
    return std::visit(Overloaded{[&](const Move& move) { return makeMove(move, node.output); },
                                 [&](const Scan& scan) { return makeScan(scan, node.output); },
                                 [&](const Arithmetic auto&) { return compute(group); }},
                      node.primitive);
}

Step RoutineBuilder::makeMove(const Move& move, ValueId output) {
    struct Copy {
        Slot from;
        Slot to;
    };
    const Slot in = slotOf(move.input);
    const Slot out = slotOf(output);
    const Slot zeros = reserve(1, in.laneBytes);
    std::vector<Copy> copies;
    int row = 0;
    int following = -1;
    for (const int source : moveSources(move, program_.shapeOf(move.input))) {
        if (source > 0 && source == following) {
            ++copies.back().from.rows;
            ++copies.back().to.rows;
        } else {
            copies.push_back({source < 0 ? zeros : in.part(source, 1), out.part(row, 1)});
        }
        following = source + 1;
        ++row;
    }
    return [copies = std::move(copies)](Workspace& workspace) {
        for (const Copy& copy : copies) {
            workspace.copy(copy.from, copy.to);
        }
    };
}

Step RoutineBuilder::makeScan(const Scan& scan, ValueId output) {
    ScanStep step{.steps = program_.shapeOf(scan.sequence)[0],
                  .sequence = {slotOf(scan.step), slotOf(scan.sequence), scan.readsBackwards}};
    // All that outlives a step gets its slot before the body can release any.
    const Slot stacked = scan.emitted == noValue ? Slot{} : slotOf(output);
    std::vector<ValueId> readAfterBody{scan.step};
    for (const Scan::State& state : scan.states) {
        step.states.push_back({.initial = state.initial == noValue ? Slot{} : slotOf(state.initial),
                               .current = slotOf(state.current),
                               .last = slotOf(state.last)});
        readAfterBody.insert(readAfterBody.end(), {state.current, state.next});
    }
    if (scan.emitted != noValue) {
        readAfterBody.push_back(scan.emitted);
    }
    for (const ValueId value : readAfterBody) {
        ++readsLeft_[value];
    }
    std::vector<const Node*> body;
    for (const Node& node : scan.body) {
        body.push_back(&node);
        for (const ValueId value : inputsOf(node)) {
            ++readsLeft_[value];
        }
    }
    step.body = makeTasks(body);
    for (int state = 0; state < sizeOf(scan.states); ++state) {
        step.states[state].next = slotOf(scan.states[state].next);
    }
    if (scan.emitted != noValue) {
        step.stacks.push_back({slotOf(scan.emitted), stacked, scan.writesBackwards});
    }
    for (const ValueId value : readAfterBody) {
        finishReading(value);
    }
    for (const ValueId value : valuesInside(scan)) {
        if (Slot& slot = routine_.slots[value]; keepsEverything() && slot.rows > 0) {
            step.stacks.push_back({slot, reserve(step.steps * slot.rows, slot.laneBytes)});
            slot = step.stacks.back().all;
        }
    }
    return step;
}

void RoutineBuilder::releaseScratch() {
    for (const Slot& slot : scratch_) {
        allocator_.release(slot);
    }
    scratch_.clear();
}

void RoutineBuilder::finishReading(ValueId value) {
    if (--readsLeft_[value] == 0 && !program_.isConstant(value)) {
        allocator_.release(routine_.slots[value]);
    }
}

} // namespace lutra
