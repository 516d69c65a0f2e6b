#pragma once

#include "core/explore/cluster/cluster_settings.hpp"
#include "core/project/store/project_state.hpp"
#include "core/project/store/records.hpp"
#include "core/read/model_source.hpp"

namespace lutra {

/// All that the tasks of a cluster job need to know. It is written once, before they are submitted.
struct JobOrder {
    struct Task {
        /// Of a sweep.
        std::vector<std::int64_t> points;
        /// Of a synthesis: the design as config text, and what to call its report.
        std::string config;
        std::string name;
    };

    std::string title;
    ClusterSettings settings;
    int arrayLimit = 1;
    /// Its definition is empty for a synthesis. Its engine is that which submitted the job.
    SweepRecord sweep;
    DataSource data;
    std::vector<Task> tasks;
    WorkingPoint workingPoint;

    bool isSweep() const { return !sweep.definition.empty(); }
    /// One of the job's configs, as the release that submitted it meant it.
    Design designOf(std::string_view config, const Model& model) const;
};

/// The files through which Lutra and the tasks of one job talk. Each file has one writer, and none is a database.
class JobFolder {
public:
    explicit JobFolder(std::filesystem::path path) : path_(std::move(path)) {}
    const std::filesystem::path& path() const { return path_; }

    void writeOrder(const JobOrder& order, const ModelSource& model) const;
    JobOrder readOrder() const;
    ModelSource readModel() const;
    /// Whether this user made the folder.
    bool isOwn() const;

    /// How often each task has been submitted.
    std::vector<int> readSubmissions(std::size_t tasks) const;
    void writeSubmissions(const std::vector<int>& counts) const;

    void appendPoints(int task, const std::vector<FinishedPoint>& points) const;
    /// The whole points in a task's file from `offset` on, which is moved past them.
    std::vector<FinishedPoint> readPoints(const JobOrder& order, int task, const Model& model,
                                          std::uintmax_t& offset) const;

    std::filesystem::path reportOf(int task) const { return fileOf(task, ".report"); }
    /// Holds the reason if the task met an error that running it again would not mend.
    std::filesystem::path errorOf(int task) const { return fileOf(task, ".error"); }
    std::filesystem::path firmwareFolderOf(int task) const { return fileOf(task, ""); }

private:
    std::filesystem::path fileOf(int task, std::string_view suffix) const;

    std::filesystem::path path_;
};

} // namespace lutra
