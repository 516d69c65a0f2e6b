#pragma once

#include "core/hardware/netlist/netlist.hpp"

namespace lutra::netlisting {

/// The same circuit without the cells and the bits on which no output depends. It has no registers.
Netlist pruned(const Netlist& netlist);

} // namespace lutra::netlisting
