#pragma once

#include "core/workbench/workbench.hpp"

namespace lutra {

/// The value for the knob `cut` at which the bench's design keeps to the working point. Throws an Error unless its
/// output is a single score, and the data has labels of background and signal.
double cutAtWorkingPoint(const Workbench& bench, const Job& job = {});

} // namespace lutra
