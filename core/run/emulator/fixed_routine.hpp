#pragma once

#include "core/run/emulator/step_writer.hpp"

namespace lutra {

/// The lane in which a value of this type is stored.
inline Lane storageLane(const FixedType& type) {
    return laneFor(type.codes());
}

/// Prepares a Plan to run bit for bit. The Plan must outlive the Routine.
/// With `tallies`, casts are surveyed as StepWriter says, but for those of the inputs, and listed there.
Routine makeFixedRoutine(const Plan& plan, RoutineOptions options = {}, std::vector<SurveySlot>* tallies = nullptr);

} // namespace lutra
