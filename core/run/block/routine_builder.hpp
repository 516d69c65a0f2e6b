#pragma once

#include "core/base/one_of.hpp"
#include "core/run/block/routine.hpp"

#include <map>

namespace lutra {

/// The primitives that a subclass of RoutineBuilder computes. The others only copy rows.
template <typename Kind>
concept Arithmetic = OneOf<Kind, primitives::Elementwise, primitives::Contract, primitives::MatMul, primitives::Reduce,
                           primitives::Table, primitives::Concat, primitives::Gather>;

/// What a Routine is to do beyond computing the Program's outputs.
struct RoutineOptions {
    /// Of each block; see lanesFor.
    int lanes = mostLanes();
    /// Computes and keeps every value, and fuses nothing.
    bool keepsEverything = false;
    /// Values that are still there after the last task.
    std::vector<ValueId> kept;
    /// Values that are not computed: these functions fill their rows.
    std::map<ValueId, std::function<void(Workspace&, const Slot&)>> given;
};

/// Which nodes have to run, given the options.
std::vector<const Node*> neededNodes(const Program& program, const RoutineOptions& options);

/// Orders the work and plans the memory of a Routine, and makes the steps that only copy rows: Move and Scan.
/// A subclass supplies the arithmetic.
class RoutineBuilder {
public:
    RoutineBuilder(const Program& program, RoutineOptions options);
    virtual ~RoutineBuilder() = default;

    /// Call it once.
    Routine build();

    const Program& program() const { return program_; }
    int lanes() const { return options_.lanes; }
    bool keepsEverything() const { return options_.keepsEverything; }
    /// Where a value is while the step being made runs. A constant gets rows in which every lane has its element.
    Slot slotOf(ValueId value);
    /// Rows for the step being made alone.
    Slot scratch(int rows, int laneBytes);
    /// Rows that start as zeros, and that no other slot ever overlaps.
    Slot reserve(int rows, int laneBytes);
    void addSetUp(Step step) { routine_.setUp.push_back(std::move(step)); }

protected:
    /// A node, then the nodes fused into it. Only the last one's output has a slot.
    using Group = std::span<const Node* const>;

    virtual int laneBytesOf(ValueId value) const = 0;
    virtual Step fillConstant(ValueId constant, const Slot& slot) = 0;
    virtual Step readInput(int input) = 0;
    /// Never asked for a Move or a Scan.
    virtual Step compute(Group group) = 0;
    /// Whether a node can be done in the step that computes `operand`, which no other node reads.
    virtual bool canFuse(const Node& node, ValueId operand) const = 0;
    /// A step, or none, after which `reals` holds the value as doubles.
    virtual Step convertOutput(ValueId value, Slot& reals) = 0;

private:
    std::vector<Routine::Task> makeTasks(const std::vector<const Node*>& nodes);
    std::size_t groupSize(Group nodes) const;
    Step makeStep(Group group);
    Step makeMove(const primitives::Move& move, ValueId output);
    Step makeScan(const primitives::Scan& scan, ValueId output);
    void addSources();
    void releaseScratch();
    void finishReading(ValueId value);

    const Program& program_;
    RoutineOptions options_;
    Routine routine_;
    SlotAllocator allocator_;
    std::vector<Slot> scratch_;
    /// By ValueId, the reads still to come. A kept value has one that never comes.
    std::vector<int> readsLeft_;
};

} // namespace lutra
