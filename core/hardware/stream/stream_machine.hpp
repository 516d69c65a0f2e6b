#pragma once

#include "core/hardware/machine/machine.hpp"

namespace lutra {

/// The Machine of an io_stream schedule. Throws an Error if a FIFO that the user has sized makes it deadlock.
Machine buildStreamMachine(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort,
                           const Job& job);

} // namespace lutra
