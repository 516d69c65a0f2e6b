#pragma once

#include "core/compile/program/plan.hpp"

namespace lutra {

/// What is proven of one element of a value, in codes of the value's type.
struct ElementBound {
    /// It lies inside the value's range.
    CodeRange range;
    /// Every code is a multiple of 2 to this power, and so are the ends of the range. It is 0 if all codes are 0.
    int zeroBits = 0;
    /// An output of the model depends on it, other than through elements that are constant.
    bool isNeeded = true;

    bool isConstant() const { return range.low == range.high; }
    /// Hardware has to compute it.
    bool isLive() const { return isNeeded && !isConstant(); }
    /// The range without the low bits that are always zero.
    CodeRange significantRange() const { return {range.low >> zeroBits, range.high >> zeroBits}; }
    /// The wires that carry it: none unless it is live.
    int bits() const { return isLive() ? narrowestType(significantRange(), 0).width : 0; }
    bool operator==(const ElementBound&) const = default;
};

/// The bound of an element that always has this code.
ElementBound boundOfCode(Wide code);
/// What holds for both. It is needed if either is.
ElementBound joined(const ElementBound& a, const ElementBound& b);

/// The range, the grid and the liveness of every element of a Plan's values, accumulators and constants included.
/// A value in a Scan's body has bounds that hold for every step. Very large values are bounded channel by channel.
class ElementBounds {
public:
    explicit ElementBounds(const Plan& plan);

    ElementBound at(ValueId value, int element) const;
    /// For each position on the last axis, what holds for all needed elements there. This is what hardware that
    /// serves several pixels in turn has to be built for.
    std::vector<ElementBound> channelsOf(ValueId value) const;

private:
    class Prover;
    class NeedMarker;

    static constexpr int mostElements = 1 << 16;
    /// How finely a node's output is bounded, so that the work stays small.
    enum class Detail { Elements, Channels, Whole };
    static Detail detailOf(const Program& program, const Node& node);
    /// For each remainder of an element's index by `period`, what holds for the needed elements with it.
    std::vector<ElementBound> joinedEvery(ValueId value, int period) const;
    void markNeeds(const Plan& plan);

    std::vector<Shape> shapes_;
    /// Element i of a value has the entry at i modulo their number. Constants are read from their codes.
    std::vector<std::vector<ElementBound>> bounds_;
    std::vector<std::shared_ptr<const std::vector<Wide>>> constants_;
};

} // namespace lutra
