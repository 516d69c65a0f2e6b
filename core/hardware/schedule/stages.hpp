#pragma once

#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// Cuts the layers into stages, and links them. Every FIFO has the least depth, and no stage has its loops yet.
void addStages(const Plan& plan, Schedule& schedule);

} // namespace lutra
