#pragma once

#include "core/hardware/netlist/netlist.hpp"
#include "core/hardware/schedule/parts.hpp"

/// Delays in picoseconds, with routing. They are estimates: no vendor's tool has checked them.
namespace lutra::netlisting {

/// From the slowest operand to the result. That of a Memory is from the clock's edge.
int delayOf(const NetCell& cell, NetCell::Kind kind, DspFamily family);
/// What each stage loses to its registers and to the skew of the clock.
int registerDelay(DspFamily family);

} // namespace lutra::netlisting
