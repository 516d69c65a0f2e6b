#pragma once

#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// Gives the links of an io_stream schedule their depths and storage, and each layer that reads one its setting.
///
/// What a stage reads and writes, and in which order, never depends on the data. So the stages are run here on word
/// counts alone, and at each deadlock one of the full FIFOs that cause it grows. Depths with which one run ends are
/// enough for every timing. Under the Verilog back end, the depths are left to core/hardware/stream.
void sizeFifos(const Model& model, const Plan& plan, const Design& design, Schedule& schedule);

/// The most steps that may have read their words and not yet written, with a wide margin. A pipeline stands still
/// while its next input is missing, so it holds their results back.
int mostHeldStepsOf(const Plan& plan, const Schedule& schedule, const Stage& stage);

} // namespace lutra
