#pragma once

#include "core/compile/program/element_bounds.hpp"

namespace lutra::netlisting {

/// How one piece of hardware serves the elements of its values in turns. A lane is what serves one element of each.
struct Slicing {
    /// Each value is cut into so many slices, which are consecutive unless there are rounds.
    int turns = 1;
    /// So many turns in a row serve the same positions of a product, each for its share of their `outputs`.
    int rounds = 1;
    int outputs = 1;
    /// The cycles in which a netlist is fed for one turn.
    int feeds = 1;
    /// A product gets its terms in so many pieces, and takes all turns for each. Only those of the last give results.
    int pieces = 1;

    /// A value with fewer elements than there are turns has one lane, in which each stays for several.
    int lanesOf(int size) const { return size < turns ? 1 : size / turns; }
    int elementOf(int size, int turn, int lane) const;
    /// Of an element of the first turn.
    int laneOf(int element) const { return element / outputs * (outputs / rounds) + element % outputs; }
};

/// For each lane of a value, what holds in every turn. It is needed if it is live in any.
std::vector<ElementBound> laneBoundsOf(const Program& program, const ElementBounds& bounds, const Slicing& slicing,
                                       ValueId value);

/// What each position of a Contract, a MatMul or a Reduce reads of one operand. The operand is laid out in places, with
/// its padding, so that all positions read the same pattern of them.
class OperandView {
public:
    /// The left factor or the input is side 0, and the right factor side 1.
    OperandView(const Program& program, const Node& node, int side);

    struct Axis {
        int positions = 1;
        /// In places.
        int stride = 0;
    };

    ValueId value() const { return value_; }
    /// The elements that a position reads: a window's pixels, a row of the left factor, or a matrix of the right.
    int width() const { return static_cast<int>(pattern_.size()); }
    /// Along which the positions lie, the innermost first.
    const std::vector<Axis>& axes() const { return axes_; }
    int placeOf(int position, int index) const;
    /// -1 for padding.
    int elementAt(int place) const;
    int elementOf(int position, int index) const { return elementAt(placeOf(position, index)); }

private:
    struct PaddedAxis {
        int places = 1;
        int padding = 0;
        int length = 1;
    };
    void slide(const Shape& input, const Window& window);

    ValueId value_ = noValue;
    std::vector<Axis> axes_;
    std::vector<int> pattern_;
    /// The innermost first. None if places are elements.
    std::vector<PaddedAxis> padded_;
};

/// The code that stands for the cells of a node's window that lie outside its input.
Wide paddingCodeOf(const Plan& plan, const Node& node);
/// For each index on an operand's last axis, what holds at every position of the node, and for its padding.
std::vector<ElementBound> channelBoundsOf(const Plan& plan, const ElementBounds& bounds, const Node& node,
                                          ValueId operand);
/// The same, or for each lane of the pieces in which it arrives.
std::vector<ElementBound> operandBoundsOf(const Plan& plan, const ElementBounds& bounds, const Node& node,
                                          ValueId operand, const Slicing& slicing);

} // namespace lutra::netlisting
