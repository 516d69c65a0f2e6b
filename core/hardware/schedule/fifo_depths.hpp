#pragma once

#include "core/hardware/schedule/dataflow.hpp"

namespace lutra {

/// Deepens the FIFOs of branches that meet again, as far as is needed to rule out a deadlock.
///
/// What a stage reads and writes, and in which order, never depends on the data. So the stages are run here on word
/// counts alone, and at each deadlock one of the full FIFOs that cause it grows. Depths with which one run ends are
/// enough for every timing.
void sizeFifos(const Plan& plan, const Schedule& schedule, Dataflow& flow);

/// Gives the channels of an io_stream schedule the words and depths of their FIFOs.
void sizeChannels(const Plan& plan, Schedule& schedule);

} // namespace lutra
