#pragma once

#include "core/run/block/routine_builder.hpp"

namespace lutra {

/// Prepares a Program to run in double precision. The Program must outlive the Routine.
/// If everything is kept, only the accumulators of means have slots: any other equals its node's output.
Routine makeFloatRoutine(const Program& program, RoutineOptions options = {});

} // namespace lutra
