#pragma once

#include "core/base/job.hpp"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace lutra {

/// What each task asks of Slurm. An empty text leaves the choice to the cluster.
struct SlurmRequest {
    std::string partition;
    /// As sbatch takes it: "30", "4:00:00" or "2-00".
    std::string time;
    /// "32G".
    std::string memory;
    int cpus = 1;
    /// Further options of sbatch, such as "--account=trigger".
    std::vector<std::string> options;
    /// The most tasks that run at one time; 0 for no limit.
    int atOnce = 0;

    bool operator==(const SlurmRequest&) const = default;
};

/// Throws an Error that says how to write a time, a size or an option that sbatch would not take.
void checkRequest(const SlurmRequest& request);
/// With the cluster that the environment names, if any, as an option: a later program may have another environment.
SlurmRequest withClusterPinned(SlurmRequest request);

/// What the queue says of a task.
struct QueuedTask {
    /// Ended is any end but success: failed, killed, out of time or memory, preempted, or lost with its node.
    enum class Phase { Waiting, Running, Completed, Ended };
    Phase phase = Phase::Ended;
    /// Slurm's words for the state, and for why a task waits.
    std::string state;
    std::string reason;
};

/// A state that is not known here counts as running, so that no task is sent twice.
QueuedTask::Phase phaseOf(std::string_view state);
/// The most tasks of one array, from the output of `scontrol show config`.
int arrayLimitIn(const std::vector<std::string>& configuration);
/// "0-3,7" for ascending indices.
std::string arrayIndices(const std::vector<int>& indices);

/// Numbered tasks, sent as one or more job arrays. They are found again by name, so no job id has to survive a crash.
class SlurmArrays {
public:
    /// Asks Slurm. Throws an Error if it is not installed, does not answer or allows no arrays.
    static int arrayLimit(const SlurmRequest& request, const Job& job);

    /// `name` must be unique on the cluster.
    SlurmArrays(std::string name, int tasks, int arrayLimit, SlurmRequest request);

    /// Each task runs `command` with its number as a further argument, in `folder`, where its log goes too.
    void submit(const std::vector<int>& tasks, const std::vector<std::string>& command,
                const std::filesystem::path& folder, const Job& job) const;
    /// By task, the state of its latest submission. Slurm forgets a task some minutes after its end.
    /// `own` spares the controller a look at the jobs of other users.
    std::map<int, QueuedTask> query(bool own, const Job& job) const;
    void cancel(const Job& job) const;
    /// The name of a task's log.
    std::string logOf(int task) const;

private:
    std::string nameOf(int array) const;

    std::string name_;
    int arrays_;
    int arrayLimit_;
    SlurmRequest request_;
};

} // namespace lutra
