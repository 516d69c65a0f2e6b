#pragma once

#include "core/compile/program/plan.hpp"

/// Interval arithmetic on codes. Each function throws an Error if a result would need more than maxWidth bits.
namespace lutra::lowering {

/// The proven range of an exact result.
struct Bounds {
    CodeRange codes;
    int fraction = 0;
};

Bounds boundsOf(const BoundValue& value);
Bounds unionOf(const Bounds& a, const Bounds& b);
Bounds elementwiseBounds(primitives::Elementwise::Op op, const std::vector<Bounds>& operands);
/// Of a sum of up to `count` terms, each of which is rounded to `fraction` first.
Bounds sumBounds(const Bounds& term, int count, int fraction);
/// The same for products with constant weights, whose last axis has `columns` outputs.
Bounds weightedSumBounds(const Bounds& input, const BoundValue& weights, int columns, int fraction);
/// The same for an input with elementRanges and this many channels, of which each column reads one group.
Bounds channelSumBounds(const BoundValue& input, int channels, int groups, const BoundValue& weights, int columns,
                        int fraction);

/// What casting values within the bounds to the type gives.
BoundValue castBounds(const Bounds& exact, const FixedType& type);
/// What casting each element to its own type gives, in their container. An element without bits never overflows.
BoundValue castBounds(const Bounds& exact, const ElementTypes& types);

} // namespace lutra::lowering
