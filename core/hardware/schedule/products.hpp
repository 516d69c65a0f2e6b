#pragma once

#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// Adds a task's products to the schedule, with their layer's settings. Returns a line for each reuse factor that
/// had to move.
Notices scheduleProducts(const Model& model, const Program& program, const Design& design, const Task& task,
                         Schedule& schedule);

} // namespace lutra
