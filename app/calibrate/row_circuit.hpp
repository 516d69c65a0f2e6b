#pragma once

#include "app/calibrate/rows.hpp"

namespace lutra::calibrate {

/// The circuit that hls4ml builds for a row: a chain with one block a layer.
Circuit circuitOf(const Row& row);

} // namespace lutra::calibrate
