#include "core/explore/cluster/cluster_job.hpp"

#include "core/base/files.hpp"
#include "core/base/utility.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/project/config/config_file.hpp"
#include "core/project/store/format_1.hpp"
#include "core/project/store/state_folder.hpp"
#include "core/project/store/upgrade.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace lutra {
namespace fs = std::filesystem;
namespace {

using namespace std::chrono_literals;

/// How long a network file system may take to show a file that another machine has written.
constexpr auto fileDelay = 90s;
/// Spares Slurm's controller. The tasks' files are looked at more often.
constexpr std::chrono::milliseconds queueInterval = 10s;

fs::path jobsFolderOf(const Project& project) {
    return project.path() += ".jobs";
}

JobOrder newOrder(const Project& project, std::string title, ClusterSettings settings, const Job& job) {
    if (project.isDraft()) {
        fail("save the project first, in a folder that the cluster's nodes can reach");
    }
    settings.request = withClusterPinned(settings.request);
    if (settings.tasks < 1 || settings.attempts < 1 || settings.request.cpus < 1) {
        fail("a cluster job needs at least one task, one attempt and one CPU");
    }
    if (settings.program.empty()) {
        fail("lutra-cli was not found; say where the cluster's nodes have it");
    }
    const int arrayLimit = SlurmArrays::arrayLimit(settings.request, job);
    return {.title = std::move(title), .settings = std::move(settings), .arrayLimit = arrayLimit};
}

/// The count of a task's points that are in the project.
std::int64_t countFinished(const JobOrder::Task& task, const std::vector<std::int64_t>& finished) {
    return std::count_if(task.points.begin(), task.points.end(), [&](std::int64_t point) {
        return std::binary_search(finished.begin(), finished.end(), point);
    });
}

} // namespace

std::string ClusterStatus::describe() const {
    std::string text = fmt::format("{} of {} tasks done", done, waiting + running + done + failed);
    for (const auto& [count, word] :
         {std::pair(failed, "failed"), std::pair(running, "running"), std::pair(waiting, "waiting")}) {
        text += count > 0 ? fmt::format(", {} {}", count, word) : "";
    }
    return reason.empty() ? text : fmt::format("{} ({})", text, reason);
}

ClusterJob::ClusterJob(Project& project, JobFolder folder, JobOrder order)
    : project_(&project), folder_(std::move(folder)), order_(std::move(order)),
      arrays_("lutra-" + folder_.path().filename().string(), sizeOf(order_.tasks), order_.arrayLimit,
              order_.settings.request),
      merged_(order_.tasks.size()) {
    if (order_.sweep.engine == format1Engine) {
        order_.sweep.definition = format1Definition(order_.sweep.definition, *project.model());
    }
}

std::optional<ClusterJob> ClusterJob::submitSweep(Project& project, const Evaluator& evaluator,
                                                  const ProjectState& state, const SweepSpec& spec,
                                                  const ClusterSettings& settings, const Job& job) {
    JobOrder order = newOrder(project, spec.title(), settings, job);
    order.sweep = openSweep(project, evaluator, spec, job);
    order.workingPoint = evaluator.data()->workingPoint;
    for (ClusterJob& other : pending(project)) {
        if (const SweepRecord& sweep = other.sweep(); sweep.definition == order.sweep.definition &&
                                                      sweep.data == order.sweep.data && sweep.engine == engineVersion) {
            return std::move(other);
        }
    }
    adoptKnownPoints(project, evaluator, spec, job);
    const std::vector<std::int64_t> missing = missingPoints(project, order.sweep);
    if (missing.empty()) {
        return std::nullopt;
    }
    order.tasks.resize(std::min<std::size_t>(settings.tasks, missing.size()));
    for (std::size_t i = 0; i < missing.size(); ++i) {
        order.tasks[i * order.tasks.size() / missing.size()].points.push_back(missing[i]);
    }
    return submit(project, std::move(order), &state, job);
}

ClusterJob ClusterJob::submitSynthesis(Project& project, const std::vector<MarkedDesign>& designs,
                                       const ClusterSettings& settings, const Job& job) {
    if (designs.empty()) {
        fail("there is no design to synthesise");
    }
    JobOrder order =
        newOrder(project, fmt::format("synthesis of {} design{}", designs.size(), designs.size() == 1 ? "" : "s"),
                 settings, job);
    for (const MarkedDesign& design : designs) {
        // A design that cannot be built is refused now, and not after hours in the queue.
        Evaluator(scoredModel(project.model(), design.design)).estimateOnly(design.design);
        order.tasks.push_back({.config = toConfigText(design.design),
                               .name = design.name.empty() ? toHex(hashOf(design.design)) : design.name});
    }
    return submit(project, std::move(order), nullptr, job);
}

ClusterJob ClusterJob::submit(Project& project, JobOrder order, const ProjectState* state, const Job& job) {
    ClusterJob submitted(project, JobFolder(jobsFolderOf(project) / randomName()), std::move(order));
    std::vector<int> tasks(submitted.order_.tasks.size());
    std::iota(tasks.begin(), tasks.end(), 0);
    try {
        makeFolder(submitted.folder());
        if (state != nullptr) {
            submitted.order_.data = project.unpackData(*state, submitted.folder());
        }
        submitted.folder_.writeOrder(submitted.order_, project.modelSource());
        // Listed before it is sent: after a crash between the two, its tasks count as lost and are sent then.
        project.addClusterJob(submitted.folder());
        submitted.send(tasks, {});
    } catch (const Error&) {
        // Some of several arrays may be in the queue. Without their folder they end at once.
        submitted.close(true);
        throw;
    }
    job.report(1);
    return submitted;
}

std::vector<ClusterJob> ClusterJob::pending(Project& project) {
    std::vector<ClusterJob> jobs;
    for (const fs::path& listed : project.clusterJobs()) {
        std::error_code ignored;
        const fs::path moved = project.path().parent_path() / listed.parent_path().filename() / listed.filename();
        const JobFolder folder(fs::exists(moved, ignored) ? moved : listed);
        if (fs::exists(folder.path(), ignored)) {
            jobs.push_back(ClusterJob(project, folder, folder.readOrder()));
        }
    }
    return jobs;
}

ClusterStatus ClusterJob::poll(const Job& job) {
    using enum QueuedTask::Phase;
    // The queue first: a task that has left it by now has written all that it ever will.
    refreshQueue(job);
    ClusterStatus status;
    const std::vector<bool> done = merge(status);
    const std::vector<int> submissions = folder_.readSubmissions(done.size());
    std::vector<int> lost;
    for (int task = 0; task < sizeOf(done); ++task) {
        const QueuedTask& queued = (*queue_)[task];
        const std::string state = queued.state.empty() ? "no longer in the queue" : queued.state;
        if (!order_.isSweep() && !done[task] && (state == "TIMEOUT" || state == "OUT_OF_MEMORY")) {
            // Unlike a sweep it would start from the beginning, and end in the same way.
            writeFileAtomically(folder_.errorOf(task), fmt::format("it ended as {}; submit it again with more {}",
                                                                   state, state == "TIMEOUT" ? "time" : "memory"));
        }
        if (done[task]) {
            ++status.done;
        } else if (queued.phase == Waiting) {
            ++status.waiting;
            status.reason = queued.reason == "None" ? status.reason : queued.reason;
        } else if (queued.phase == Running || awaitsFiles(task, queued)) {
            ++status.running;
        } else if (fs::exists(folder_.errorOf(task))) {
            ++status.failed;
            status.notices.push_back(fmt::format("task {} failed: {}", task, readFile(folder_.errorOf(task))));
        } else if (submissions[task] >= order_.settings.attempts) {
            ++status.failed;
            status.notices.push_back(fmt::format("task {} was given up after {} attempts ({}); see {}", task,
                                                 submissions[task], state, (folder() / arrays_.logOf(task)).string()));
        } else {
            ++status.waiting;
            lost.push_back(task);
            status.notices.push_back(fmt::format("task {} was lost ({}) and is submitted again", task, state));
        }
    }
    if (!lost.empty()) {
        send(lost, job);
    }
    if (status.isOver()) {
        close(order_.isSweep() && status.failed == 0);
    }
    return status;
}

ClusterStatus ClusterJob::cancel(const Job& job) {
    arrays_.cancel(job);
    ClusterStatus status;
    const std::vector<bool> done = merge(status);
    status.done = static_cast<int>(std::count(done.begin(), done.end(), true));
    status.failed = sizeOf(done) - status.done;
    close(order_.isSweep());
    return status;
}

std::chrono::milliseconds ClusterJob::pause() const {
    const auto age = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - attached_);
    return std::clamp<std::chrono::milliseconds>(age / 10, queue_ ? 1s : queueInterval, 60s);
}

void ClusterJob::refreshQueue(const Job& job) {
    if (!queue_ || Clock::now() - asked_ >= queueInterval) {
        queue_.reset();
        queue_ = arrays_.query(folder_.isOwn(), job);
        asked_ = Clock::now();
    }
}

void ClusterJob::send(const std::vector<int>& tasks, const Job& job) {
    const ClusterSettings& settings = order_.settings;
    // If only some arrays get through, Slurm must be asked which.
    auto queue = std::exchange(queue_, std::nullopt);
    arrays_.submit(
        tasks,
        {settings.program.string(), "task", "--threads", std::to_string(settings.request.cpus), folder().string()},
        folder(), job);
    std::vector<int> submissions = folder_.readSubmissions(order_.tasks.size());
    for (const int task : tasks) {
        ++submissions[task];
        completedSince_.erase(task);
        if (queue) {
            (*queue)[task] = {.phase = QueuedTask::Phase::Waiting};
        }
    }
    queue_ = std::move(queue);
    folder_.writeSubmissions(submissions);
}

std::vector<bool> ClusterJob::merge(ClusterStatus& status) {
    return order_.isSweep() ? mergePoints(status) : mergeReports(status);
}

std::vector<bool> ClusterJob::mergePoints(ClusterStatus& status) {
    const SweepRecord sweep = project_->addSweep(order_.sweep);
    std::vector<std::int64_t> finished = project_->finishedPoints(sweep.id);
    for (int task = 0; task < sizeOf(order_.tasks); ++task) {
        std::uintmax_t offset = merged_[task];
        std::vector<FinishedPoint> points = folder_.readPoints(order_, task, *project_->model(), offset);
        std::erase_if(points, [&](const FinishedPoint& point) {
            return std::binary_search(finished.begin(), finished.end(), point.index);
        });
        if (!points.empty()) {
            const std::vector<Result> rows = project_->addPoints(sweep.id, points);
            status.results.insert(status.results.end(), rows.begin(), rows.end());
        }
        merged_[task] = offset;
    }
    finished = project_->finishedPoints(sweep.id);
    status.share = static_cast<double>(finished.size()) / static_cast<double>(sweep.points);
    std::vector<bool> done;
    for (const JobOrder::Task& task : order_.tasks) {
        done.push_back(countFinished(task, finished) == sizeOf(task.points));
    }
    return done;
}

std::vector<bool> ClusterJob::mergeReports(ClusterStatus& status) {
    std::vector<bool> done;
    for (int task = 0; task < sizeOf(order_.tasks); ++task) {
        if (merged_[task] == 0 && fs::exists(folder_.reportOf(task))) {
            const Design design = order_.designOf(order_.tasks[task].config, *project_->model());
            const Evaluator estimator(scoredModel(project_->model(), design));
            const std::string report = readFile(folder_.reportOf(task));
            project_->addReport(order_.tasks[task].name, report, design, *estimator.estimateOnly(design).estimate);
            merged_[task] = report.size();
            ++status.reports;
        }
        done.push_back(merged_[task] > 0);
        status.share += done.back() ? 1.0 / sizeOf(order_.tasks) : 0;
    }
    return done;
}

bool ClusterJob::awaitsFiles(int task, const QueuedTask& queued) {
    return queued.phase == QueuedTask::Phase::Completed &&
           Clock::now() - completedSince_.try_emplace(task, Clock::now()).first->second < fileDelay;
}

void ClusterJob::close(bool tidy) {
    if (tidy) {
        std::error_code ignored;
        fs::remove_all(folder(), ignored);
        // This goes only if it is empty.
        fs::remove(folder().parent_path(), ignored);
    }
    for (const fs::path& listed : project_->clusterJobs()) {
        if (listed.filename() == folder().filename()) {
            project_->removeClusterJob(listed);
        }
    }
}

} // namespace lutra
