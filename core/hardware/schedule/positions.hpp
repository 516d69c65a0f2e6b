#pragma once

#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// Decides how many positions each product of the stages computes at once, and adds the layers' settings.
void addParallelPositions(const Model& model, const Plan& plan, const Design& design, Schedule& schedule);

} // namespace lutra
