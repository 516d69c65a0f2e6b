#include "app/cli/data_options.hpp"
#include "app/cli/project_options.hpp"
#include "app/cli/slurm_options.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace lutra::cli {
namespace {

/// A lock from a file gives way to an axis that names it, but a flag of the same command contradicts the axis.
void refuseFlagFor(const SweepAxis& axis, const Arguments& arguments) {
    const auto setsIt = [&](const std::string& assignment) { return assignment.starts_with(axis.name() + '='); };
    if (arguments.has("--" + axis.name()) || std::ranges::any_of(arguments.all("--set"), setsIt)) {
        fail("{} is both given and varied; drop one of the two", axis.name());
    }
}

SweepSpec specOf(const Arguments& arguments, const Workbench& bench) {
    SweepSpec spec{.base = bench.design()};
    spec.samples = arguments.integer("--sample", 1, largestInt).value_or(0);
    spec.seed = arguments.integer("--seed", 0, largestInt).value_or(spec.seed);
    try {
        for (const std::string& text : arguments.all("--vary")) {
            spec.axes.push_back(parseAxis(text, bench.model()));
            refuseFlagFor(spec.axes.back(), arguments);
        }
        checkSweep(spec);
    } catch (const Error& error) {
        throw UsageError(fmt::format("--vary: {}", error.what()));
    }
    return spec;
}

void checkPlace(const Arguments& arguments, const Workbench& bench) {
    if (!arguments.has("--project") && !bench.project() && !arguments.has("--dry-run")) {
        throw UsageError("--project FILE is needed, to store the results");
    }
    for (const Option& option : slurmOptions() + Options{{"--tasks"}}) {
        if (arguments.has(option.name) && !arguments.has("--slurm")) {
            throw UsageError(fmt::format("{} needs --slurm", option.name));
        }
    }
}

double forecast(const Evaluator& evaluator, const SweepSpec& spec, Console& console) {
    const Job job = console.job("Timing a point");
    return expectedSeconds(spec, measurePace(evaluator, spec.base, job), job.workers());
}

void printForecast(const Evaluator& evaluator, const SweepSpec& spec, const Arguments& arguments, Console& console) {
    const double seconds = forecast(evaluator, spec, console);
    if (arguments.has("--json")) {
        console.printJson({{"points", pointCount(spec)}, {"seconds", seconds}});
    } else {
        console.print("{} points, {} on this machine", pointCount(spec), describeDuration(seconds));
    }
}

void runHere(const Workbench& bench, const SweepSpec& spec, Destination& destination, const SweepRecord& sweep,
             double wholeSeconds, Console& console) {
    const std::int64_t left = sweep.points - sweep.finished;
    if (left > 0) {
        const double seconds = wholeSeconds * static_cast<double>(left) / static_cast<double>(sweep.points);
        console.notice(fmt::format("{} {} points to compute, {}", sweep.finished > 0 ? "resuming with" : "there are",
                                   left, describeDuration(seconds)));
    }
    try {
        console.notices(sweepDesigns(bench, spec, destination, console.job("Sweeping")).notices);
    } catch (const Cancelled&) {
        fail("the sweep was stopped; its finished points are stored, and the same command resumes it");
    }
}

/// `before` is the sweep as this run found it.
void printSummary(const Project& project, const SweepRecord& before, const Arguments& arguments, Console& console) {
    const std::vector<Result> results = project.results();
    const auto failed = std::count_if(results.begin(), results.end(), [&](const Result& result) {
        return result.outcome.failed() && std::count(result.sweeps.begin(), result.sweeps.end(), before.id) > 0;
    });
    const auto finished = static_cast<std::int64_t>(project.finishedPoints(before.id).size());
    if (arguments.has("--json")) {
        console.printJson({{"project", project.path().string()},
                           {"sweep", before.id},
                           {"points", before.points},
                           {"finished", finished},
                           {"added", finished - before.finished},
                           {"failed", failed}});
    } else {
        console.print("{}: {} of {} points stored, {} by this run, {} failed. `lutra-cli results` lists them.",
                      project.path().string(), finished, before.points, finished - before.finished, failed);
    }
    if (failed == before.points) {
        fail("every point of the sweep failed");
    }
}

void sweep(const Arguments& arguments, Console& console) {
    Workbench bench = openSource(arguments, console, Workbench::Use::ManyDesigns);
    checkPlace(arguments, bench);
    const ClusterSettings settings = clusterSettingsOf(arguments);
    loadData(arguments, bench, console);
    const SweepSpec spec = specOf(arguments, bench);
    const Evaluator& evaluator = *bench.evaluator();
    if (arguments.has("--dry-run")) {
        printForecast(evaluator, spec, arguments, console);
        return;
    }
    Destination destination = destinationOf(arguments, bench);
    // A base that cannot be built, and a machine without Slurm, are found out before the project is touched.
    const double seconds = arguments.has("--slurm") ? 0 : forecast(evaluator, spec, console);
    if (arguments.has("--slurm")) {
        SlurmArrays::arrayLimit(clusterSettingsOf(arguments).request, console.job("Asking Slurm"));
    }
    const SweepRecord before = beginSweep(bench, spec, destination, console.job("Running in float"));
    console.notices(destination.notices());
    console.notices(lockNotices(spec));
    if (!arguments.has("--slurm")) {
        runHere(bench, spec, destination, before, seconds, console);
    } else if (auto job = ClusterJob::submitSweep(destination.open(), evaluator, bench.state(), spec, settings,
                                                  console.job("Submitting"))) {
        followUnlessDetached(*job, arguments, console);
    }
    printSummary(destination.open(), before, arguments, console);
}

} // namespace

Command sweepCommand() {
    const Options own{
        {.name = "--vary",
         .value = "[LAYER,...:]KNOB=VALUES",
         .help = "A setting and its values: bits=4:16, reuse=1:64:x2, strategy=all, fc1:weight_bits=3,4; repeats",
         .required = true,
         .repeats = true},
        projectOption(),
        {"--sample", "N", "Draw N points of the grid at random, by --seed"},
        {"--dry-run", "", "Only count the points and say how long they would take"},
        {.name = "--slurm", .help = "Run as a Slurm job array", .group = "Slurm"},
        {.name = "--tasks",
         .value = "N",
         .help = "The most tasks to split the sweep into (default: 32)",
         .group = "Slurm"},
    };
    return {.name = "sweep",
            .summary = "Evaluate a grid of designs and store the results; run it again to resume",
            .example = "lutra-cli sweep model.h5 --input x.npy --labels y.npy --vary bits=4:16 --vary reuse=1,2,4 "
                       "--project p.lutra",
            .options = sourceOptions() + inputOptions() + truthOptions() + own + slurmOptions(),
            .run = sweep};
}

} // namespace lutra::cli
