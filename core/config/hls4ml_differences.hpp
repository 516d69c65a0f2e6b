#pragma once

#include "core/model/model.hpp"
#include "core/program/plan.hpp"

namespace lutra {

/// Where hls4ml 1.3 refuses a design, or computes something else than Lutra does.
Notices hls4mlDifferences(const Model& model, const Design& design, const Plan& plan);

} // namespace lutra
