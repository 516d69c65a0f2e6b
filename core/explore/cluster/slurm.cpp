#include "core/explore/cluster/slurm.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/export/process.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <unistd.h>

namespace lutra {
namespace fs = std::filesystem;
namespace {

/// Paths reach it as arguments, and so are never read as shell code.
constexpr std::string_view taskScript = R"sh(#!/bin/sh
# Usage: task.sh ARRAY FIRST COMMAND...   Runs COMMAND with the number of this task.
array=$1
first=$2
shift 2
exec "$@" "$((first + SLURM_ARRAY_TASK_ID))" >>"log-$array-$SLURM_ARRAY_TASK_ID.txt" 2>&1
)sh";

/// Runs a command without the variables that would hide tasks from it, or send it to another cluster.
std::vector<std::string> unsteered(const std::vector<std::string>& command) {
    std::vector<std::string> words{"/usr/bin/env"};
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string name(split(*entry, '=').front());
        if (name.starts_with("SQUEUE_") || name.starts_with("SCANCEL_") || name == "SBATCH_CLUSTERS" ||
            name == "SLURM_CLUSTERS") {
            words.insert(words.end(), {"-u", name});
        }
    }
    words.insert(words.end(), command.begin(), command.end());
    return words;
}

/// Those that the request's last --clusters names, among which sbatch chooses. One empty name for the local cluster.
std::vector<std::string> clustersOf(const SlurmRequest& request) {
    std::vector<std::string> names{""};
    for (const std::string_view option : request.options) {
        if (option.starts_with("--clusters=") || option.starts_with("--cluster=")) {
            const std::vector<std::string_view> listed = split(option.substr(option.find('=') + 1), ',');
            names.assign(listed.begin(), listed.end());
        }
    }
    return names;
}

std::vector<std::string> runSlurm(const std::vector<std::string>& command, const Job& job,
                                  const fs::path& folder = "/") {
    if (!findProgram(command.front())) {
        fail("Slurm's {} is not on the PATH; run Lutra on a machine from which jobs can be submitted", command.front());
    }
    std::vector<std::string> lines;
    if (runProcess(
            unsteered(command), folder, [&](std::string_view line) { lines.emplace_back(line); }, job.quiet()) != 0) {
        fail("Slurm's {} failed: {}", command.front(), join(lines, "; "));
    }
    return lines;
}

/// Runs a command on each cluster that the request's tasks may be on, and joins the answers.
std::vector<std::string> askClusters(const SlurmRequest& request, const std::vector<std::string>& command,
                                     const Job& job) {
    std::vector<std::string> lines;
    for (const std::string& cluster : clustersOf(request)) {
        std::vector<std::string> words = command;
        if (!cluster.empty()) {
            words.insert(words.begin() + 1, "--clusters=" + cluster);
        }
        std::ranges::move(runSlurm(words, job), std::back_inserter(lines));
    }
    return lines;
}

bool isDigits(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// [DAYS-]N[:N[:N]]
bool isTime(std::string_view text) {
    const std::size_t dash = text.find('-');
    const std::vector<std::string_view> parts = split(text.substr(dash + 1), ':');
    return (dash == std::string_view::npos || isDigits(text.substr(0, dash))) && parts.size() <= 3 &&
           std::all_of(parts.begin(), parts.end(), isDigits);
}

bool isSize(std::string_view text) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const std::string unit = lowered(text.substr(digits));
    return digits > 0 && (unit.empty() || (std::string_view("kmgt").find(unit[0]) != std::string_view::npos &&
                                           (unit.size() == 1 || unit.substr(1) == "b")));
}

std::optional<long long> numberAfter(std::string_view line, std::string_view key) {
    const std::size_t found = line.find(key);
    const std::size_t equals = found == std::string_view::npos ? found : line.find('=', found);
    return equals == std::string_view::npos
               ? std::nullopt
               : parseInteger(line.substr(equals + 1, line.find(',', equals) - equals - 1));
}

} // namespace

void checkRequest(const SlurmRequest& request) {
    if (!request.time.empty() && !isTime(request.time)) {
        fail("the time '{}' is not MINUTES, HOURS:MINUTES:SECONDS or DAYS-HOURS", request.time);
    }
    if (!request.memory.empty() && !isSize(request.memory)) {
        fail("the memory '{}' is not a size such as 4000M or 32G", request.memory);
    }
    for (const std::string& option : request.options) {
        if (!option.starts_with("--") || option == "--") {
            fail("'{}' is not a long option of sbatch, such as --account=NAME", option);
        }
    }
    if (const std::vector<std::string> clusters = clustersOf(request); std::ranges::count(clusters, "all") > 0) {
        fail("a job on 'all' clusters could not be followed; name them, as in --clusters=first,second");
    }
}

SlurmRequest withClusterPinned(SlurmRequest request) {
    // The first option is the weakest.
    for (const char* variable : {"SBATCH_CLUSTERS", "SLURM_CLUSTERS"}) {
        if (const char* clusters = std::getenv(variable); clusters != nullptr && *clusters != 0) {
            request.options.insert(request.options.begin(), fmt::format("--clusters={}", clusters));
        }
    }
    checkRequest(request);
    return request;
}

QueuedTask::Phase phaseOf(std::string_view state) {
    using enum QueuedTask::Phase;
    constexpr std::array ended{"BOOT_FAIL", "CANCELLED",     "DEADLINE",  "FAILED",
                               "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
    constexpr std::array waiting{"PENDING",      "CONFIGURING",   "REQUEUED",    "REQUEUE_FED",
                                 "REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT"};
    const auto isIn = [&](const auto& states) {
        return std::find(states.begin(), states.end(), state) != states.end();
    };
    return state == "COMPLETED" ? Completed : isIn(ended) ? Ended : isIn(waiting) ? Waiting : Running;
}

int arrayLimitIn(const std::vector<std::string>& configuration) {
    // Slurm's default, and a bound on the length of the list of indices.
    long long limit = 1001;
    for (const std::string& line : configuration) {
        for (const char* key : {"MaxArraySize", "max_array_tasks"}) {
            limit = std::min(limit, numberAfter(line, key).value_or(limit));
        }
    }
    return static_cast<int>(limit);
}

std::string arrayIndices(const std::vector<int>& indices) {
    std::vector<std::string> ranges;
    for (std::size_t first = 0, last = 0; first < indices.size(); first = ++last) {
        while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) {
            ++last;
        }
        ranges.push_back(first == last ? std::to_string(indices[first])
                                       : fmt::format("{}-{}", indices[first], indices[last]));
    }
    return join(ranges, ",");
}

int SlurmArrays::arrayLimit(const SlurmRequest& request, const Job& job) {
    const int limit = arrayLimitIn(askClusters(request, {"scontrol", "show", "config"}, job));
    if (limit < 1) {
        fail("this cluster allows no job arrays (its MaxArraySize is 0)");
    }
    return limit;
}

SlurmArrays::SlurmArrays(std::string name, int tasks, int arrayLimit, SlurmRequest request)
    : name_(std::move(name)), arrays_(ceilDivide(tasks, arrayLimit)), arrayLimit_(arrayLimit),
      request_(std::move(request)) {}

void SlurmArrays::submit(const std::vector<int>& tasks, const std::vector<std::string>& command, const fs::path& folder,
                         const Job& job) const {
    std::map<int, std::vector<int>> indicesByArray;
    for (const int task : tasks) {
        indicesByArray[task / arrayLimit_].push_back(task % arrayLimit_);
    }
    writeFileAtomically(folder / "task.sh", taskScript);
    // Slurm reads these two as patterns even in the name of the working folder, and then cannot open the log. There it
    // is left to the script, and lacks only Slurm's own remarks.
    const bool slurmCanLog = folder.string().find_first_of("%\\") == std::string::npos;
    // Slurm's limit is for each array.
    const std::string atOnce = request_.atOnce > 0 ? fmt::format("%{}", std::max(request_.atOnce / arrays_, 1)) : "";
    for (const auto& [array, indices] : indicesByArray) {
        std::vector<std::string> words{"sbatch"};
        // The user's options come first, so that ours win.
        words.insert(words.end(), request_.options.begin(), request_.options.end());
        for (const auto& [option, value] :
             {std::pair("--partition=", request_.partition), std::pair("--time=", request_.time),
              std::pair("--mem=", request_.memory)}) {
            if (!value.empty()) {
                words.push_back(option + value);
            }
        }
        words.insert(words.end(),
                     {"--job-name=" + nameOf(array), "--array=" + arrayIndices(indices) + atOnce, "--ntasks=1",
                      fmt::format("--cpus-per-task={}", request_.cpus),
                      slurmCanLog ? fmt::format("--output=log-{}-%a.txt", array) : "--output=/dev/null",
                      "--open-mode=append", "task.sh", std::to_string(array), std::to_string(array * arrayLimit_)});
        words.insert(words.end(), command.begin(), command.end());
        runSlurm(words, job, folder);
    }
}

std::map<int, QueuedTask> SlurmArrays::query(bool own, const Job& job) const {
    std::vector<std::string> names;
    for (int array = 0; array < arrays_; ++array) {
        names.push_back(nameOf(array));
    }
    std::map<int, QueuedTask> tasks;
    std::map<int, std::pair<bool, long long>> ranks;
    std::vector<std::string> words{"squeue",
                                   "--noheader",
                                   "--all",
                                   "--array",
                                   "--states=all",
                                   "--name=" + join(names, ","),
                                   "--format=%j|%K|%F|%T|%r"};
    if (own) {
        words.emplace_back("--me");
    }
    for (const std::string& line : askClusters(request_, words, job)) {
        const std::vector<std::string_view> fields = split(line, '|');
        const auto array = std::find(names.begin(), names.end(), fields.size() >= 5 ? fields[0] : "");
        const std::optional<long long> index = array != names.end() ? parseInteger(fields[1]) : std::nullopt;
        if (!index) {
            continue;
        }
        const int task = static_cast<int>((array - names.begin()) * arrayLimit_ + *index);
        const QueuedTask queued{phaseOf(fields[3]), std::string(fields[3]), std::string(fields[4])};
        // Job ids wrap around, so a submission that is alive counts for more than a higher id.
        const std::pair rank(queued.phase <= QueuedTask::Phase::Running, parseInteger(fields[2]).value_or(0));
        if (rank >= ranks[task]) {
            ranks[task] = rank;
            tasks[task] = queued;
        }
    }
    return tasks;
}

void SlurmArrays::cancel(const Job& job) const {
    for (int array = 0; array < arrays_; ++array) {
        askClusters(request_, {"scancel", "--name=" + nameOf(array)}, job);
    }
}

std::string SlurmArrays::logOf(int task) const {
    return fmt::format("log-{}-{}.txt", task / arrayLimit_, task % arrayLimit_);
}

std::string SlurmArrays::nameOf(int array) const {
    return fmt::format("{}-{}", name_, array);
}

} // namespace lutra
