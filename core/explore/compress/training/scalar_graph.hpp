#pragma once

#include "core/base/number/fixed_type.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace lutra::training {

/// The result of an operation, times a parameter. Only sums look at the parameter.
struct ScalarTerm {
    int op = 0;
    int parameter = 0;

    bool operator==(const ScalarTerm&) const = default;
};

/// One number of one sample, computed from the terms a, b, c, ...
struct ScalarOp {
    enum class Kind : std::uint8_t {
        One,
        /// The column `detail` of the data.
        Input,
        /// The sum of all terms. A bias is a term of the One.
        Sum,
        Product,
        /// a > b ? c : d
        Select,
        /// A Select that is one stair of a staircase, and passes on a slope as if the stair were a ramp.
        Stair,
        /// The TableFunction `detail` of a.
        Function,
        /// The entry a of ScalarGraph::lists[detail], with the slope between its neighbours.
        Lookup,
        /// a on ScalarGraph::grids[detail], with the slope of a ramp.
        Quantise
    };
    Kind kind = Kind::One;
    int firstTerm = 0;
    int termCount = 0;
    int detail = 0;
};

/// The numbers that are a multiple of a step, below a reach, and not below zero or minus the reach.
struct ScalarGrid {
    /// Both are parameters.
    int step = 0;
    int reach = 0;
    bool isSigned = true;
    /// To the nearest, and not down.
    bool rounds = false;
    /// If not, the reach is only for show: the hardware gets as many integer bits as it needs.
    bool saturates = true;
    /// For a channel of one of the model's inputs, a number that all channels of that input share; else -1.
    int port = -1;
    /// What each bit costs the readers that are not in the graph.
    float lutsPerBit = 0;
};

enum class ParameterRole : std::uint8_t { Fixed, Weight, Bias, Step, Reach };

struct ParameterTraits {
    ParameterRole role = ParameterRole::Fixed;
    /// An index into ScalarGraph::lockedTypes if the user has typed this weight or bias.
    int lockedType = -1;
};

/// The operation One, and the parameter whose value is 1.
inline constexpr int oneOp = 0;
inline constexpr int oneParameter = 0;

/// A network, fully unrolled. Moves and loops are gone, as they are in unrolled hardware, so a pruned weight or channel
/// is simply left out. Each operation comes after those that it reads.
struct ScalarGraph {
    std::vector<ScalarOp> ops;
    std::vector<ScalarTerm> terms;
    std::vector<ScalarGrid> grids;
    std::shared_ptr<const std::vector<std::vector<float>>> lists;
    std::vector<ParameterTraits> parameters;
    std::vector<FixedType> lockedTypes;
    /// The elements of all the model's outputs, in the file's order and layout.
    std::vector<int> outputs;
    /// The operations from this one on only compute the loss, which is the last.
    int firstOfLoss = 0;

    std::span<const ScalarTerm> termsOf(const ScalarOp& op) const {
        return std::span(terms).subspan(op.firstTerm, op.termCount);
    }
    ParameterRole roleOf(int parameter) const { return parameters[parameter].role; }
    /// The bits of a grid's numbers, the sign included. They need not be whole.
    static float bitsOf(const ScalarGrid& grid, std::span<const float> values);
};

/// The graph without its weights of zero, and without the operations that then feed nothing. A weight of zero that is
/// `onTrial` stays, if both its ends do.
ScalarGraph livePart(const ScalarGraph& graph, std::span<const float> values, const std::vector<bool>& onTrial = {});

/// For each parameter, whether the graph reads it.
std::vector<bool> parametersIn(const ScalarGraph& graph);

} // namespace lutra::training
