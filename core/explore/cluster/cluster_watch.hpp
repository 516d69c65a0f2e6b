#pragma once

#include "core/explore/cluster/cluster_job.hpp"

namespace lutra {

/// Follows all cluster jobs of a project, for a program that stays open. No method throws an Error: what goes wrong is
/// among the news. One thread at a time may use it.
class ClusterWatch {
public:
    struct Entry {
        std::filesystem::path folder;
        std::string title;
        /// Its definition is empty for a synthesis.
        SweepRecord sweep;
        /// A sentence on how far it is, or on why that is not known.
        std::string status;
        double share = 0;
        bool isOver = false;
    };

    /// All jobs, and what has happened since the news were last taken.
    struct News {
        std::vector<Entry> jobs;
        std::vector<Result> results;
        int reports = 0;
        std::vector<SweepRecord> cancelledSweeps;
        Notices notices;
        Notices errors;
        /// How long to wait before the next poll; nothing if every job is over.
        std::optional<std::chrono::milliseconds> pause;
    };

    explicit ClusterWatch(std::shared_ptr<Project> project) : project_(std::move(project)) {}

    /// Starts to follow the jobs that the project lists. Slurm is not asked yet.
    void pickUp();
    void submitSweep(const Evaluator& evaluator, const ProjectState& state, const SweepSpec& spec,
                     const ClusterSettings& settings, const Job& job = {});
    void submitSynthesis(const std::vector<MarkedDesign>& designs, const ClusterSettings& settings,
                         const Job& job = {});
    void poll(const Job& job = {});
    void cancel(const std::filesystem::path& folder, const Job& job = {});
    /// Takes a job that is over off the list.
    void forget(const std::filesystem::path& folder);
    News takeNews();

private:
    struct Watched {
        ClusterJob job;
        Entry entry;
        /// A task that has failed is named at every poll, and told of once.
        std::set<std::string> told;
    };

    void attempt(std::string_view what, const std::function<void()>& action);
    void add(ClusterJob job);
    void note(Watched& watched, const ClusterStatus& status);

    std::shared_ptr<Project> project_;
    std::vector<Watched> watched_;
    News news_;
};

} // namespace lutra
