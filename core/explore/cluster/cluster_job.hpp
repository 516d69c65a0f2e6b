#pragma once

#include "core/explore/cluster/job_folder.hpp"
#include "core/explore/sweep/sweep.hpp"

#include <chrono>
#include <set>

namespace lutra {

struct ClusterStatus {
    /// Numbers of tasks.
    int waiting = 0;
    int running = 0;
    int done = 0;
    int failed = 0;
    /// Of the work, from 0 to 1.
    double share = 0;
    /// Why tasks wait, in Slurm's word.
    std::string reason;
    /// What this look at the job has merged into the project.
    std::vector<Result> results;
    int reports = 0;
    /// Tasks that were submitted again, and why the failed ones failed.
    Notices notices;

    bool isOver() const { return waiting + running == 0; }
    /// "3 of 8 tasks done, 2 running, 3 waiting (Resources)".
    std::string describe() const;
};

/// A sweep or some syntheses on a Slurm cluster. The job lives in a folder beside the project and goes on without this
/// program; any later one can pick it up. The project must outlive this, and one thread at a time may use it.
class ClusterJob {
public:
    /// Submits the points that the project lacks, or finds the job that is at them. Nothing if none is lacking.
    /// `state` names the evaluator's data, which the nodes must be able to read unless it is embedded.
    static std::optional<ClusterJob> submitSweep(Project& project, const Evaluator& evaluator,
                                                 const ProjectState& state, const SweepSpec& spec,
                                                 const ClusterSettings& settings, const Job& job = {});
    static ClusterJob submitSynthesis(Project& project, const std::vector<MarkedDesign>& designs,
                                      const ClusterSettings& settings, const Job& job = {});
    /// The jobs that the project still waits for. One whose folder this machine does not see is passed over.
    static std::vector<ClusterJob> pending(Project& project);

    const std::string& title() const { return order_.title; }
    /// Its definition is empty for a synthesis.
    const SweepRecord& sweep() const { return order_.sweep; }
    const std::filesystem::path& folder() const { return folder_.path(); }

    /// Merges what has finished, and submits lost tasks again. Once the job is over, the project no longer lists it.
    /// Throws an Error if Slurm does not answer; nothing is lost then, and it can be called again.
    ClusterStatus poll(const Job& job = {});
    /// Ends all tasks, and merges what they have finished.
    ClusterStatus cancel(const Job& job = {});
    /// How long to wait before the next poll. It grows with the job's age.
    std::chrono::milliseconds pause() const;

private:
    using Clock = std::chrono::steady_clock;

    ClusterJob(Project& project, JobFolder folder, JobOrder order);
    static ClusterJob submit(Project& project, JobOrder order, const ProjectState* state, const Job& job);

    /// Asks Slurm, unless its last answer is recent.
    void refreshQueue(const Job& job);
    void send(const std::vector<int>& tasks, const Job& job);
    /// Returns whether each task is done.
    std::vector<bool> merge(ClusterStatus& status);
    std::vector<bool> mergePoints(ClusterStatus& status);
    std::vector<bool> mergeReports(ClusterStatus& status);
    bool awaitsFiles(int task, const QueuedTask& queued);
    void close(bool tidy);

    Project* project_;
    JobFolder folder_;
    JobOrder order_;
    SlurmArrays arrays_;
    Clock::time_point attached_ = Clock::now();
    /// Slurm's last answer, and when it came. Nothing if it gave none.
    std::optional<std::map<int, QueuedTask>> queue_;
    Clock::time_point asked_;
    /// How much of each task's file has been merged.
    std::vector<std::uintmax_t> merged_;
    std::map<int, Clock::time_point> completedSince_;
};

} // namespace lutra
