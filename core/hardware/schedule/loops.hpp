#pragma once

#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// Gives a stage its steps, its memories, its inner loops and its interval.
void addLoops(const Plan& plan, const Schedule& schedule, Stage& stage);

/// Whether one step of a stage's loop reads its inputs, and writes its outputs.
struct StepTraffic {
    bool reads = true;
    bool writes = true;
};

/// One for each step of a sample.
std::vector<StepTraffic> trafficOf(const Program& program, const Stage& stage);

} // namespace lutra
