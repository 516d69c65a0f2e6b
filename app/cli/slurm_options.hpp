#pragma once

#include "app/cli/command.hpp"
#include "core/explore/cluster/cluster_job.hpp"

namespace lutra::cli {

/// --partition, --time, --memory, --cpus, --sbatch, --attempts, --program and --detach.
Options slurmOptions();
/// Reads them, and --tasks and --tool if the command has those.
ClusterSettings clusterSettingsOf(const Arguments& arguments, ClusterSettings settings = {});

/// Polls until the job is over. Throws an Error if a task has failed. Ctrl-C leaves the job running.
ClusterStatus follow(ClusterJob& job, Console& console);
/// Follows a job that has just been submitted, unless --detach is given. Returns whether it did.
bool followUnlessDetached(ClusterJob& job, const Arguments& arguments, Console& console);

} // namespace lutra::cli
