#pragma once

#include "core/hardware/netlist/node_lowering.hpp"

#include <array>

namespace lutra::netlisting {

/// The type in which the sums of a product, or the running results of a Reduce, are kept from one step to the next.
FixedType runningTypeOf(const Plan& plan, const Node& node);

/// Lowers a part of a folded design: some nodes, for one slice, between ports that hold lanes.
class PartLowering : public NodeLowering {
public:
    using NodeLowering::NodeLowering;

    NetPort sliceIn(ValueId value);
    NetPort sliceOut(ValueId value);
    /// What the positions of a turn read of a node's operand, one after another, in place of a slice of it.
    NetPort operandIn(const Node& node, int side);

    /// What one of so many steps adds to the sums of a product.
    NetPort stepOfSums(const Node& node, int steps);
    /// The bits by which the sums so far move up before that.
    int shift() const { return shift_; }
    /// Takes a pixel into the running results of a Reduce. The ports are the pixel, the results so far and the new.
    std::array<NetPort, 3> stepOfFold(const Node& node);
    /// Lowers the rest of such a node, from a port with what all steps have come to.
    NetPort finish(const Node& node);

    /// Gives a state its current value, from a port with the next one of the step before.
    NetPort carryIn(const primitives::Scan::State& state, int steps);

    const std::map<NetCounter, NetRow>& counters() const { return sequencer_.counters(); }

private:
    NetPort portIn(ValueId value, const FixedType& type, int lanes);
    NetPort portOut(ValueId value, const FixedType& type, const Numbers& numbers);
    /// The bounds repeat over the port's elements.
    Numbers numbersOf(const NetPort& port, std::span<const ElementBound> bounds) const;
    Numbers sumsOfDigits(const Node& node, int steps);

    int shift_ = 0;
};

} // namespace lutra::netlisting
