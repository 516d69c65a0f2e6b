// The commands around Slurm: submit, jobs and task.

#include "app/cli/project_options.hpp"
#include "app/cli/slurm_options.hpp"
#include "core/explore/cluster/cluster_task.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

void printReports(const Project& project, const Arguments& arguments, Console& console) {
    auto list = nlohmann::ordered_json::array();
    std::vector<std::vector<std::string>> rows{{"design", "report"}};
    for (const Figure figure : allFigures) {
        rows[0].emplace_back(nameOf(figure));
    }
    for (const StoredReport& report : project.reports()) {
        const Comparison& figures = report.comparison;
        list.push_back(
            {{"name", figures.label}, {"design", toHex(hashOf(report.design))}, {"stage", nameOf(figures.stage)}});
        rows.push_back({figures.label, std::string(labelOf(figures.stage))});
        for (const Figure figure : allFigures) {
            const std::optional<std::int64_t> value = figures.reported[figure];
            list.back()[std::string(nameOf(figure))] =
                value ? nlohmann::ordered_json(*value) : nlohmann::ordered_json();
            rows.back().push_back(
                fmt::format("{} (estimated {})", value ? std::to_string(*value) : "-", figures.estimated[figure]));
        }
    }
    arguments.has("--json") ? console.printJson(list)
                            : console.printTable("ll" + std::string(allFigures.size(), 'r'), rows);
}

void submit(const Arguments& arguments, Console& console) {
    const ClusterSettings settings =
        clusterSettingsOf(arguments, {.request = {.time = synthesisTime, .memory = synthesisMemory}});
    const std::shared_ptr<Project> project = Project::open(arguments.text("PROJECT"));
    std::vector<MarkedDesign> designs;
    for (const std::string& name : arguments.all("--design")) {
        designs.push_back(findDesign(*project, name));
    }
    if (designs.empty()) {
        designs = project->markedDesigns();
        std::erase_if(designs, [](const MarkedDesign& design) { return !design.pinned; });
    }
    if (designs.empty()) {
        fail("{}: no design is pinned; name some with --design", project->path().string());
    }
    ClusterJob job = ClusterJob::submitSynthesis(*project, designs, settings, console.job("Submitting"));
    if (followUnlessDetached(job, arguments, console)) {
        printReports(*project, arguments, console);
    } else if (arguments.has("--json")) {
        console.printJson({{"title", job.title()}, {"folder", job.folder().string()}});
    }
}

void jobs(const Arguments& arguments, Console& console) {
    if (arguments.has("--wait") && arguments.has("--cancel")) {
        throw UsageError("give either --wait or --cancel");
    }
    const std::shared_ptr<Project> project = Project::open(arguments.text("PROJECT"));
    auto list = nlohmann::ordered_json::array();
    for (ClusterJob& job : ClusterJob::pending(*project)) {
        const Job asking = console.job("Asking Slurm");
        const ClusterStatus status = arguments.has("--wait")     ? follow(job, console)
                                     : arguments.has("--cancel") ? job.cancel(asking)
                                                                 : job.poll(asking);
        console.notices(status.notices);
        list.push_back({{"title", job.title()},
                        {"folder", job.folder().string()},
                        {"waiting", status.waiting},
                        {"running", status.running},
                        {"done", status.done},
                        {"failed", status.failed}});
        if (!arguments.has("--json")) {
            console.print("{}: {}", job.title(), arguments.has("--cancel") ? "cancelled" : status.describe());
        }
    }
    if (arguments.has("--json")) {
        console.printJson(list);
    } else if (list.empty()) {
        console.print("The project waits for no cluster job.");
    }
}

void task(const Arguments& arguments, Console& console) {
    const int number = *arguments.integer("NUMBER", 0, std::numeric_limits<int>::max());
    runClusterTask(
        arguments.text("FOLDER"), number, [&](std::string_view line) { console.print("{}", line); },
        console.job("Working"));
}

} // namespace

Command submitCommand() {
    const Options own{
        projectArgument(),
        {.name = "--design",
         .value = "NAME",
         .help = "A design, by name or key (default: the pinned ones); repeats",
         .repeats = true},
        {"--tool", "FILE", "vitis-run or vitis_hls on the nodes (default: the one on their PATH)"},
    };
    return {.name = "submit",
            .summary = "Synthesise designs of a project on a Slurm cluster, and store their reports",
            .example = "lutra-cli submit p.lutra --design 'Best of search 2' --partition long --memory 64G",
            .options = own + slurmOptions(),
            .run = submit};
}

Command jobsCommand() {
    return {.name = "jobs",
            .summary = "Merge what a project's Slurm jobs have finished, and submit lost tasks again",
            .example = "lutra-cli jobs p.lutra --wait",
            .options = {projectArgument(),
                        {"--wait", "", "Go on until every job is over"},
                        {"--cancel", "", "End every job"}},
            .run = jobs};
}

Command taskCommand() {
    return {.name = "task",
            .summary = "Do one task of a Slurm job; this is what the nodes run",
            .example = "lutra-cli task p.lutra.jobs/5d1c0a9e7b3f2468 0",
            .options = {{.name = "FOLDER", .help = "The job's folder", .required = true},
                        {.name = "NUMBER", .help = "The task, from 0", .required = true}},
            .run = task};
}

} // namespace lutra::cli
