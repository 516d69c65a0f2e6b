#pragma once

#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// A bound on the cycles that one step spends in a stage's pipeline, at the target's clock and on its part. It rests
/// on no calibration, so that fitting the estimator anew changes no exported design.
int mostCyclesOf(const Plan& plan, const Schedule& schedule, const Stage& stage);

} // namespace lutra
