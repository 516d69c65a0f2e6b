#pragma once

#include "core/compile/program/plan.hpp"
#include "core/model/model.hpp"

namespace lutra {

/// Where hls4ml 1.3 refuses a design, or computes something else than Lutra does.
Notices hls4mlDifferences(const Model& model, const Design& design, const Plan& plan);

} // namespace lutra
