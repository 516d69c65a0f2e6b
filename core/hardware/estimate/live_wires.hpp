#pragma once

#include "core/compile/program/element_bounds.hpp"

namespace lutra {

/// What is left of a value in hardware whose elements have types of their own.
struct LiveWires {
    /// Of its lanes, those that have to be computed.
    double share = 1;
    /// The mean width of those, rounded up.
    int bits = 1;
    /// The most codes that lie in the range of one of them.
    double mostCodes = 1;
};

/// `byChannel` is for hardware that serves the value's pixels in turn.
LiveWires liveWiresOf(const Program& program, const ElementBounds& bounds, ValueId value, bool byChannel);

} // namespace lutra
