#pragma once

#include "core/run/block/routine_builder.hpp"

namespace lutra {

/// A step that turns the block's samples of one input into rows of doubles.
Step makeInputReader(RoutineBuilder& builder, int input, const Slot& rows);

} // namespace lutra
