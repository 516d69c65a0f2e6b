#pragma once

#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// Adds every product to the schedule, with its layer's settings and a notice for each reuse factor that had to move.
void addProducts(const Model& model, const Plan& plan, const Design& design, Schedule& schedule);

} // namespace lutra
