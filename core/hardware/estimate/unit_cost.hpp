#pragma once

#include "core/hardware/estimate/fabric.hpp"

namespace lutra {

/// The units of a block together: their resources, the longest path through them, and their slowest pace.
Cost unitsCost(const std::vector<circuit::Unit>& units, const Fabric& fabric);

} // namespace lutra
