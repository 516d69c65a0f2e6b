#pragma once

#include "core/hardware/machine/kernel_builder.hpp"
#include "core/hardware/netlist/slicing.hpp"

namespace lutra::folding {

/// In place of a value: what the positions of a gathered head read of one side.
constexpr ValueId operandOf(int side) {
    return -2 - side;
}

/// What one kernel is to compute.
struct KernelOrder {
    /// What the first node gets at each start.
    enum class Head { Slice, Gathered, Pixel };

    std::span<const Node> nodes;
    netlisting::Slicing slicing;
    Head head = Head::Slice;
    /// The Scan whose body the nodes are, or null.
    const Node* scan = nullptr;
    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;
    KernelTerms terms;
    /// The nodes are the body of a loop over their elements, which holds no further one.
    bool isElementLoop = false;

    /// Whether the node reads operandOf() in place of its operands.
    bool gathers(const Node& node) const { return head != Head::Slice && &node == nodes.data(); }
    /// Whether the node keeps a running result from one start to the next.
    bool carriesOn(const Node& node) const { return gathers(node) && (head == Head::Pixel || slicing.pieces > 1); }
    std::span<const primitives::Scan::State> states() const;
};

/// How a product takes its time within one start of a kernel.
struct ProductFold {
    /// For other positions; or else for other outputs of them, and within each round for other terms of those.
    int passes = 1;
    int rounds = 1;
    int steps = 1;
};
ProductFold foldOf(const Program& program, const Schedule& schedule, const netlisting::Slicing& slicing,
                   const Node& node);

/// Whether a node can work on each round's share of a product's outputs as it comes.
bool followsRounds(const Program& program, const Node& node, const Node& product);

/// The sides on which a product or a Reduce has variables.
std::vector<int> variableSidesOf(const Program& program, const Node& node);

/// The nodes of one part of a kernel.
struct KernelTask {
    enum class Kind {
        /// Any nodes in one netlist.
        Logic,
        /// The sums of a product, or the running results of a Reduce, which are then the value of its accumulator.
        Steps,
        /// A product that takes passes or rounds, with the nodes after it that can follow suit; a Scan; or nodes
        /// that serve their elements in turn, such as its gates.
        Loop,
    };
    Kind kind = Kind::Logic;
    std::vector<const Node*> nodes;
    /// Of a loop over elements.
    int passes = 1;
    /// It gives the states their current values.
    bool startsStates = false;
    /// The values that are read outside it.
    std::vector<ValueId> exports;
};

struct KernelTasks {
    /// Each after those that it reads.
    std::vector<KernelTask> tasks;
    /// By output: the Moves that are in no task. They are only wires, so each reader makes its own.
    std::map<ValueId, const Node*> moves;
};

/// Nodes share a netlist if they wait for the same steps and loops. Those that need no state stay out of its loop.
KernelTasks tasksOf(const KernelSite& site, const KernelOrder& order);

} // namespace lutra::folding
