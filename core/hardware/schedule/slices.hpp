#pragma once

#include "core/compile/program/plan.hpp"

#include <span>

/// How a primitive can work on a part of its input at a time.
namespace lutra {

/// The most equal, consecutive slices into which a node's run-time operands and its output can be cut so that each
/// slice of the output needs only the same slice of the operands. Any divisor of it will do too.
int slicesOf(const Program& program, const Node& node);

/// What a node can read as it goes: the input of a window or a Move, or a Scan's sequence. noValue for the others.
ValueId streamedInputOf(const Node& node);
/// The nodes of the first layer among these.
std::span<const Node> firstLayerOf(std::span<const Node> nodes);
/// Whether it is an Elementwise or a Table.
bool worksOnElements(const Node& node);
/// The first node, with those after it that share its loop: they work on elements, and their outputs have one size.
std::span<const Node> firstRunOf(const Program& program, std::span<const Node> nodes);

/// Whether the result of a Reduce depends on the order of its cells, which are then added in a chain, not a tree.
bool needsCellOrder(const Plan& plan, const primitives::Reduce& reduce);
/// Whether the node is a mean whose count is not always one power of two.
bool divides(const Node& node);
/// The cycles that a divider takes.
inline int dividerCycles(int dividendBits) {
    return dividendBits + 4;
}

/// Whether some cast gives elements types of their own.
bool hasElementTypes(const Program& program);

/// The extent of a value's last axis.
int pixelSizeOf(const Program& program, ValueId value);
/// Whether each output pixel lies over the input pixel at the same place, and over no other.
bool isPointwise(const Window& window);
bool isPadded(const Window& window);
/// The extents of the axes of `input` that the window slides along.
Shape spatialShapeOf(const Shape& input, const Window& window);
/// Whether the window has one position, at which it lies over every pixel of its axes.
bool coversWholeAxes(const Window& window, const Shape& input);
/// The number of leading axes that a Move leaves as they are.
int keptAxesOf(const primitives::Move& move, const Shape& input);
/// Whether the node is a Move that leaves every element where it is.
bool isReshape(const Program& program, const Node& node);

/// One step along an axis of a Move that never goes back.
struct ResampleStep {
    enum class Action { Copy, Repeat, Skip, Zero };
    Action action = Action::Copy;
    /// In the input; 0 for Zero.
    int position = 0;

    bool reads() const { return action == Action::Copy || action == Action::Skip; }
    bool writes() const { return action != Action::Skip; }
};

/// Whether a Move keeps its pixels whole and their order, as padding, cropping and upsampling do.
bool isMonotonic(const primitives::Move& move, const Shape& input);
/// The steps that read every position of an axis of this length once, and write the given positions.
std::vector<ResampleStep> resampleSteps(const std::vector<int>& positions, int length);

} // namespace lutra
