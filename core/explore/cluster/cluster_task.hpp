#pragma once

#include "core/hardware/export/process.hpp"

namespace lutra {

/// Does one task of a cluster job, on a node: its points of a sweep, or its synthesis. What an earlier run of the task
/// has finished is not done again. An Error is also left in the job's folder, for the program that follows the job.
void runClusterTask(const std::filesystem::path& folder, int task, const LineSink& log, const Job& job = {});

} // namespace lutra
