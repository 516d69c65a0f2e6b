#pragma once

#include "core/compile/program/table.hpp"
#include "core/model/element_types.hpp"

#include <optional>
#include <variant>

namespace lutra {

/// An index into Program::values.
using ValueId = int;
inline constexpr ValueId noValue = -1;

struct Node;

/// The few operations that every layer is lowered to, and their arithmetic.
///
/// In fixed point, sums and products are exact, and bits are lost only where a comment here writes T(v): the cast of
/// v to the type of the value T. `out` is the node's output. In float, every such cast is left out.
///
/// An accumulator is a value that has a type but is never stored. For an accumulator A and terms t,
///     sum_A(t) = fit_A(round_A(t1) + round_A(t2) + ...)
/// where each term is rounded to A's fraction by A's rounding mode, the sum is exact, and A's overflow mode acts once.
/// The order of the terms therefore never matters.
namespace primitives {

/// out(f(a, b, ...)), the operands being broadcast to the output's shape as in NumPy.
struct Elementwise {
    enum class Op {
        /// a
        Cast,
        /// a; the one cast that float makes too: of a rounded to float32, to `grid`. In a Plan `grid` is out's type.
        Quantise,
        Add,
        Subtract,
        Multiply,
        Maximum,
        Minimum,
        /// a > b ? c : d
        IfGreater,
    };
    Op op = Op::Cast;
    std::vector<ValueId> operands;
    FixedType grid;
    /// Makes a Cast or a Quantise take element i to the type at i modulo their number, in place of out's type or
    /// `grid`. Out's type is their container, and so loses nothing more.
    std::optional<ElementTypes> each;
};

/// Dense and convolution: out(sum_A(bias, x * w, ...)). Padding is zero.
/// Input (outer..., spatial..., channels), with one spatial axis for each of the window's: none for a dense layer.
/// Constant weights (window..., channels / groups, filters); filter f reads group f / (filters / groups).
struct Contract {
    ValueId input = noValue;
    ValueId weights = noValue;
    /// An optional constant. Output element i takes bias element i modulo the bias's size.
    ValueId bias = noValue;
    ValueId accumulator = noValue;
    Window window;
    int groups = 1;
};

/// Batched matrix product: out(sum_A(bias, a * b, ...)) of left (batch, rows, depth) and right (batch, depth, columns),
/// giving (batch, rows, columns). Either may be a constant. The bias is as in Contract.
struct MatMul {
    ValueId left = noValue;
    ValueId right = noValue;
    ValueId bias = noValue;
    ValueId accumulator = noValue;
};

/// Reduces each channel over a window, laid out as in Contract. A whole axis is a window as long as the axis.
/// Only the n cells inside the input take part, and there is always one.
///  - Max, Min: out(A(the extreme)).
///  - Sum: out(S). If A wraps, S = A(S + x) cell by cell in row-major order from 0; otherwise S = sum_A(x, ...).
///    The two agree unless A drops bits of x with a rounding mode that looks at the sign or the parity.
///  - Mean: out(S / n), the quotient being cut toward zero at A's fraction.
struct Reduce {
    enum class Op { Sum, Mean, Max, Min };
    Op op = Op::Sum;
    ValueId input = noValue;
    ValueId accumulator = noValue;
    Window window;
};

/// out(entries[index(x)]) for each element; function(x) in float.
struct Table {
    TableFunction function = TableFunction::Sigmoid;
    ValueId input = noValue;
    /// A constant of shape (index.size). The exact Program has no entries and no index.
    ValueId entries = noValue;
    TableIndex index;
};

/// Copies elements without changing them: the output has the input's type.
struct Move {
    struct Axis {
        /// The input axis that this one runs along.
        int source = 0;
        /// The position on that axis of each position on this one; -1 gives zeros.
        std::vector<int> positions;
    };
    ValueId input = noValue;
    /// One for each axis of the input, in the order of the output; their elements, row-major, fill the output's shape.
    /// None at all means a plain reshape.
    std::vector<Axis> axes;
};

/// out(x) for each element of the operands, joined along an axis. They have the output's rank.
struct Concat {
    std::vector<ValueId> operands;
    int axis = 0;
};

/// out(rows[i]) for each element x, with i = x cut toward zero and clamped to the rows, in float too.
/// `rows` is a constant (count, width), and the output is the input's shape followed by the width.
struct Gather {
    ValueId input = noValue;
    ValueId rows = noValue;
};

/// Runs a body once for each position on the first axis of `sequence`. It only copies values, so a state's
/// `initial`, `current`, `next` and `last` share one type, as do `sequence` and `step`, `emitted` and the output.
/// The body reads `step`, the states' `current` and constants, holds no Scan, and its values stay inside it.
struct Scan {
    struct State {
        /// Optional, and it may be a constant; without it the state starts at zero.
        ValueId initial = noValue;
        ValueId current = noValue;
        /// Computed by the body; all states change together at the end of a step.
        ValueId next = noValue;
        /// An output of the node: the state after the last step.
        ValueId last = noValue;
    };
    ValueId sequence = noValue;
    ValueId step = noValue;
    std::vector<State> states;
    std::vector<Node> body;
    /// The value that is stacked, one a step, into the node's output. If it is noValue, so is the node's output.
    ValueId emitted = noValue;
    bool readsBackwards = false;
    /// The first step computed goes to the last position of the output.
    bool writesBackwards = false;
};

} // namespace primitives

using Primitive =
    std::variant<primitives::Elementwise, primitives::Contract, primitives::MatMul, primitives::Reduce,
                 primitives::Table, primitives::Move, primitives::Concat, primitives::Gather, primitives::Scan>;

struct Node {
    Primitive primitive;
    ValueId output = noValue;
    /// An index into Model::layers.
    int layer = 0;
};

/// The values that a node reads from outside itself, constants included, accumulators not.
std::vector<ValueId> inputsOf(const Node& node);
/// The values that later nodes may read: the output, and a Scan's last states.
std::vector<ValueId> outputsOf(const Node& node);
/// The node's accumulator, or noValue.
ValueId accumulatorOf(const Node& node);
/// For each output element of a Move, its index in the input, or -1 for zero.
std::vector<int> moveSources(const primitives::Move& move, const Shape& inputShape);

} // namespace lutra
