#pragma once

#include "core/hardware/estimate/fabric.hpp"

namespace lutra {

/// A product that works `passes` times a sample, without the cast of its results.
Cost productCost(const circuit::Product& product, const circuit::Unit& unit, const Fabric& fabric);

} // namespace lutra
