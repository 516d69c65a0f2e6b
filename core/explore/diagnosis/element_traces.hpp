#pragma once

#include "core/compile/program/plan.hpp"
#include "core/run/block/block.hpp"

#include <limits>

namespace lutra {

/// What one of a list of types met.
struct ElementTrace {
    FixedType type;
    /// The extremes before the cast.
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();
    std::uint64_t overflowed = 0;
    /// Sums of squared errors. An element without bits is meant to lose all, and so has only the last.
    double rounding = 0;
    double overflow = 0;
    double pruning = 0;

    void add(double exact, double cast);
    ElementTrace& operator+=(const ElementTrace& other);
};

/// The same for all the types of a value, whose element i has the one at i modulo their number.
struct ElementTraces {
    std::vector<ElementTrace> elements;
    /// They are in the order of the setting's list, which a value that is stored transposed need not be.
    bool followList = false;

    void add(const BlockValues& exact, const BlockValues& cast);
    ElementTraces& operator+=(const ElementTraces& other);
};

/// Empty traces for the output of a node, if the design gives it a list of types; otherwise none.
ElementTraces elementTracesFor(const Plan& plan, const Node& node);
/// What such a list does to a constant; none without one.
ElementTraces traceListedConstant(const Plan& plan, ValueId constant);

} // namespace lutra
