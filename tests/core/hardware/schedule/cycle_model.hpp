#pragma once

#include "core/hardware/schedule/schedule.hpp"

namespace lutra::testing {

/// In cycles: from one step to the next, and from a step's first read to its last write, both included.
struct PipelineShape {
    int pace = 1;
    int depth = 1;
};

/// Runs one sample through a streamed schedule without Scans, cycle by cycle. A stage stands still as a whole while a
/// word that it needs is missing or a FIFO that it writes is full. Returns the cycles, or nothing after a deadlock.
std::optional<int> cyclesOfOneSample(const Program& program, const Schedule& schedule,
                                     const std::vector<PipelineShape>& shapes);

} // namespace lutra::testing
