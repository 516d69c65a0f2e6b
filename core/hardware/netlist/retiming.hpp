#pragma once

#include "core/base/job.hpp"
#include "core/hardware/netlist/timing_graph.hpp"

namespace lutra::netlisting {

/// Stages that keep the period with few register bits. There must be at least as many as the period needs.
///
/// Each border between two stages is moved to the minimum cut that its neighbours allow, until none can gain. That is
/// repeated from several starts, which differ in where they spend the time that is to spare.
CellStages stagesWithFewRegisters(const TimingGraph& graph, int period, int stageCount, const Job& job);

} // namespace lutra::netlisting
