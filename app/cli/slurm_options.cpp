#include "app/cli/slurm_options.hpp"

#include "core/hardware/export/process.hpp"

#include <condition_variable>

namespace lutra::cli {
namespace fs = std::filesystem;
namespace {

/// Slurm's controller may be away for a while, as during a restart.
constexpr int mostFailedPolls = 20;

fs::path thisProgram() {
    std::error_code error;
    const fs::path own = fs::read_symlink("/proc/self/exe", error);
    return error ? findProgram("lutra-cli").value_or("") : own;
}

/// A bare name is left for the nodes to find on their PATH.
fs::path programPath(const fs::path& given) {
    return given.has_parent_path() ? fs::absolute(given) : given;
}

void sleepFor(std::chrono::milliseconds time, const Job& job) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, job.stop, time, [] { return false; });
    job.throwIfStopped();
}

ClusterStatus pollUntilOver(ClusterJob& cluster, Console& console) {
    for (int failures = 0;;) {
        const Job job = console.job("Waiting for Slurm");
        try {
            ClusterStatus status = cluster.poll(job);
            failures = 0;
            console.notices(status.notices);
            if (status.isOver()) {
                return status;
            }
            console.job(status.describe()).report(status.share);
        } catch (const Error& error) {
            if (++failures == mostFailedPolls) {
                throw;
            }
            console.notice(fmt::format("{}; trying again", error.what()));
        }
        sleepFor(cluster.pause(), job);
    }
}

} // namespace

Options slurmOptions() {
    Options options{
        {"--partition", "NAME", "Slurm's partition"},
        {"--time", "TIME", "The time limit of a task, such as 30 or 4:00:00"},
        {"--memory", "SIZE", "The memory of a task, such as 32G"},
        {"--cpus", "N", "The CPUs of a task (default: 1)"},
        {"--at-once", "N", "The most tasks that run at one time (default: no limit)"},
        {.name = "--sbatch",
         .value = "OPTION",
         .help = "A further option of sbatch, as in --sbatch=--account=NAME; repeats",
         .repeats = true},
        {"--attempts", "N", "How often a lost task is submitted before it is given up (default: 3)"},
        {"--program", "FILE", "lutra-cli as the nodes see it (default: this program)"},
        {"--detach", "", "Submit and return; `lutra-cli jobs` picks the job up later"},
    };
    for (Option& option : options) {
        option.group = "Slurm";
    }
    return options;
}

ClusterSettings clusterSettingsOf(const Arguments& arguments, ClusterSettings settings) {
    settings.request = {.partition = arguments.text("--partition"),
                        .time = arguments.text("--time", settings.request.time),
                        .memory = arguments.text("--memory", settings.request.memory),
                        .cpus = arguments.integer("--cpus", 1, 4096).value_or(settings.request.cpus),
                        .options = arguments.all("--sbatch"),
                        .atOnce = arguments.integer("--at-once", 1, 100000).value_or(0)};
    settings.tasks = arguments.integer("--tasks", 1, 100000).value_or(settings.tasks);
    settings.attempts = arguments.integer("--attempts", 1, 100).value_or(settings.attempts);
    settings.program = arguments.has("--program") ? programPath(arguments.text("--program")) : thisProgram();
    settings.tool = programPath(arguments.text("--tool"));
    try {
        checkRequest(settings.request);
    } catch (const Error& error) {
        throw UsageError(error.what());
    }
    return settings;
}

ClusterStatus follow(ClusterJob& job, Console& console) {
    try {
        ClusterStatus status = pollUntilOver(job, console);
        if (status.failed > 0) {
            fail("{}: {}; the logs are in {}", job.title(), status.describe(), job.folder().string());
        }
        return status;
    } catch (const Cancelled&) {
        fail("the job goes on; `lutra-cli jobs PROJECT` follows it with --wait, or ends it with --cancel");
    }
}

bool followUnlessDetached(ClusterJob& job, const Arguments& arguments, Console& console) {
    console.notice(fmt::format("the job is on Slurm, with its files in {}", job.folder().string()));
    if (!arguments.has("--detach")) {
        follow(job, console);
    }
    return !arguments.has("--detach");
}

} // namespace lutra::cli
