#pragma once

#include "core/hardware/machine/kernel_builder.hpp"

namespace lutra {

/// Gives a kernel its latency and interval and each part its start, and adds Keepers wherever a bus would change before
/// it has been read. Parts start as early as they can, except that states are read as late as costs no time.
void addTimetable(Kernel& kernel, const KernelTerms& terms);

} // namespace lutra
