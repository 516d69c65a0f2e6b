#include "core/explore/cluster/cluster_watch.hpp"

#include <algorithm>
#include <utility>

namespace lutra {

void ClusterWatch::pickUp() {
    attempt("The project's Slurm jobs could not be picked up", [&] {
        for (ClusterJob& job : ClusterJob::pending(*project_)) {
            add(std::move(job));
        }
    });
}

void ClusterWatch::submitSweep(const Evaluator& evaluator, const ProjectState& state, const SweepSpec& spec,
                               const ClusterSettings& settings, const Job& job) {
    attempt("The sweep was not submitted", [&] {
        if (auto submitted = ClusterJob::submitSweep(*project_, evaluator, state, spec, settings, job)) {
            add(std::move(*submitted));
        } else {
            news_.notices.emplace_back("all points of this sweep were already among the results");
        }
    });
}

void ClusterWatch::submitSynthesis(const std::vector<MarkedDesign>& designs, const ClusterSettings& settings,
                                   const Job& job) {
    attempt("The synthesis was not submitted",
            [&] { add(ClusterJob::submitSynthesis(*project_, designs, settings, job)); });
}

void ClusterWatch::poll(const Job& job) {
    for (Watched& watched : watched_) {
        try {
            if (!watched.entry.isOver) {
                note(watched, watched.job.poll(job));
            }
        } catch (const Error& error) {
            watched.entry.status = fmt::format("{}; trying again", error.what());
        }
    }
}

void ClusterWatch::cancel(const std::filesystem::path& folder, const Job& job) {
    for (Watched& watched : watched_) {
        if (watched.entry.folder != folder || watched.entry.isOver) {
            continue;
        }
        attempt("The job was not cancelled", [&] {
            const ClusterStatus status = watched.job.cancel(job);
            note(watched, status);
            watched.entry.status =
                fmt::format("Cancelled with {} of {} tasks done", status.done, status.done + status.failed);
            if (!watched.entry.sweep.definition.empty()) {
                news_.cancelledSweeps.push_back(watched.entry.sweep);
            }
        });
    }
}

void ClusterWatch::forget(const std::filesystem::path& folder) {
    std::erase_if(watched_,
                  [&](const Watched& watched) { return watched.entry.isOver && watched.entry.folder == folder; });
}

ClusterWatch::News ClusterWatch::takeNews() {
    for (const Watched& watched : watched_) {
        news_.jobs.push_back(watched.entry);
        if (!watched.entry.isOver) {
            news_.pause = std::min(news_.pause.value_or(watched.job.pause()), watched.job.pause());
        }
    }
    return std::exchange(news_, {});
}

void ClusterWatch::attempt(std::string_view what, const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        news_.errors.push_back(fmt::format("{}: {}", what, error.what()));
    }
}

void ClusterWatch::add(ClusterJob job) {
    Entry entry{.folder = job.folder(), .title = job.title(), .sweep = job.sweep(), .status = "Asking Slurm…"};
    if (std::ranges::none_of(watched_, [&](const Watched& known) { return known.entry.folder == entry.folder; })) {
        watched_.push_back({std::move(job), std::move(entry)});
    }
}

void ClusterWatch::note(Watched& watched, const ClusterStatus& status) {
    Entry& entry = watched.entry;
    entry.status = status.describe();
    entry.share = status.share;
    entry.isOver = status.isOver();
    if (entry.isOver && status.failed > 0) {
        entry.status += fmt::format("; the logs are in {}", entry.folder.string());
    } else if (entry.isOver && entry.sweep.definition.empty()) {
        entry.status += "; the reports are in the project, and correct its estimates";
    }
    news_.results.insert(news_.results.end(), status.results.begin(), status.results.end());
    news_.reports += status.reports;
    for (const std::string& notice : status.notices) {
        if (watched.told.insert(notice).second) {
            news_.notices.push_back(fmt::format("{}: {}", entry.title, notice));
        }
    }
}

} // namespace lutra
