#include "core/workbench/exploring.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/explore/results/pareto.hpp"
#include "core/project/store/schema.hpp"
#include "core/workbench/result_group.hpp"
#include "core/workbench/trigger.hpp"
#include "core/workbench/types.hpp"

#include <algorithm>

namespace lutra {
namespace {

constexpr const char* searchIdKey = "search.id";
constexpr const char* searchTextKey = "search.text";
constexpr const char* searchBestKey = "search.best";
constexpr const char* searchLinesKey = "search.lines";
constexpr const char* limitsKey = "explore.limits";

std::string textOf(const std::vector<GoalLine>& lines) {
    std::vector<std::string> rows;
    for (const GoalLine& line : lines) {
        rows.push_back(join({line.label, line.value, line.limit, line.note}, "\t"));
    }
    return join(rows, "\n");
}

std::vector<GoalLine> goalLinesIn(std::string_view text) {
    std::vector<GoalLine> lines;
    for (const std::string_view row : split(text, '\n')) {
        if (const std::vector<std::string_view> cells = split(row, '\t'); cells.size() == 4) {
            lines.push_back(
                {std::string(cells[0]), std::string(cells[1]), std::string(cells[2]), std::string(cells[3])});
        }
    }
    return lines;
}

LossLimits limitsOf(const Pick& pick) {
    LossLimits limits;
    std::ranges::transform(pick.losses, std::back_inserter(limits), &PickLoss::limit);
    return limits;
}

/// "fc1:result, reuse and 3 more".
std::string someOf(const std::vector<Design::Key>& keys) {
    constexpr std::size_t mostNamed = 4;
    std::vector<std::string> names;
    for (const Design::Key& key : keys) {
        names.push_back(toString(key));
    }
    return firstFewOf(names, mostNamed);
}

Notices locksLeftAlone(const Design& design, const std::vector<Design::Key>& except) {
    std::vector<Design::Key> keys(design.locks().begin(), design.locks().end());
    std::erase_if(keys, [&](const Design::Key& key) {
        return knobOf(key.knob).modelWide || std::ranges::count(except, key) > 0;
    });
    return keys.empty() ? Notices() : Notices{fmt::format("locked, and so left alone: {}", someOf(keys))};
}

SweepRecord groupFor(const SearchGoal& goal) {
    return {.name = goal.title(),
            .kind = "search",
            .definition = fmt::format("{}; metric {}; seed {}; effort {}; base {}; pinned {}", goal.title(),
                                      goal.limits.front().metric, goal.seed, goal.effort, toHex(hashOf(goal.base)),
                                      toHex(hashOf(goal.base.lockedPart())))};
}

} // namespace

Design settledOn(Workbench bench, const Design& design, const Job& job) {
    bench.setDesign(design);
    settleTypes(bench, job.quiet());
    return bench.design();
}

SweepRecord beginSweep(const Workbench& bench, const SweepSpec& spec, Destination& destination, const Job& job) {
    checkSweep(spec);
    bench.requireData();
    // A model that cannot run on this data is found out before the project is touched.
    bench.evaluator()->floatOutputs(job);
    return openSweep(destination.open(), *bench.evaluator(), spec, job);
}

SweepSummary sweepDesigns(const Workbench& bench, SweepSpec spec, Destination& destination, const Job& job,
                          const ResultListener& listener) {
    spec.base = settledOn(bench, spec.base, job);
    beginSweep(bench, spec, destination, job.quiet());
    SweepSummary summary = runSweep(destination.open(), *bench.evaluator(), spec, job, listener);
    std::ranges::copy(lockNotices(spec), std::back_inserter(summary.notices));
    return summary;
}

Notices lockNotices(const SweepSpec& spec) {
    const std::vector<Design::Key> varied = locksGivingWay(spec);
    Notices notices = locksLeftAlone(spec.base, varied);
    if (!varied.empty()) {
        notices.push_back(fmt::format("locked, but varied because the sweep names it: {}", someOf(varied)));
    }
    return notices;
}

Notices lockNotices(const Design& base) {
    return locksLeftAlone(base, {});
}

SearchGoal usualGoal(const Workbench& bench) {
    const Metric* metric = bench.headlineMetric();
    return {.base = bench.design(), .limits = {{metric != nullptr ? metric->id : ""}}, .budget = bench.state().budget};
}

double usualLoss(const Metric& metric, double floatScore) {
    // Of a metric from 0 to 1, and as a share of one that has the units of the data.
    constexpr double loss = 0.002;
    constexpr double share = 0.01;
    return metric.higherIsBetter ? loss : share * (floatScore > 0 ? floatScore : 1);
}

SearchReport searchDesigns(const Workbench& bench, SearchGoal goal, Destination& destination, const Job& job,
                           const ResultListener& listener) {
    checkGoal(goal);
    goal.base = settledOn(bench, goal.base, job);
    goal.reports = destination.reports();
    ResultGroup group(*bench.evaluator(), groupFor(goal), destination, listener, job);
    const auto store = [&](const Pick& pick) {
        group.add(pick.design, pick.estimated, pick.loss().searched, pick.loss().heldOut);
    };
    SearchReport report = search(*bench.evaluator(), goal, job, [&](const Pick& pick) {
        if (destination.exists()) {
            store(pick);
        }
    });
    std::ranges::copy(lockNotices(goal.base), std::back_inserter(report.notices));
    if (!goal.reports.empty()) {
        report.notices.push_back(fmt::format("the estimates are corrected by {} imported report{}", goal.reports.size(),
                                             goal.reports.size() == 1 ? "" : "s"));
    }
    if (report.best) {
        Workbench best = bench;
        best.setDesign(report.best->design);
        std::ranges::move(cutNotices(best, {.threads = job.threads}), std::back_inserter(report.notices));
    }
    if (report.best && destination.exists()) {
        if (!goal.wholeFront) {
            group.pinAsBest(report.best->design);
        }
        store(*report.best);
        const SearchSummary summary = summaryOf(report, goal);
        destination.open().setViewValues({{searchIdKey, std::to_string(group.id())},
                                          {searchTextKey, summary.text},
                                          {searchLinesKey, textOf(summary.lines)},
                                          {limitsKey, toString(limitsOf(*report.best))},
                                          {searchBestKey, goal.wholeFront ? "" : toHex(hashOf(report.best->design))}});
    }
    return report;
}

SearchSummary summaryOf(const SearchReport& report, const SearchGoal& goal) {
    SearchSummary summary{goal.title(), describe(report, goal)};
    for (const std::string& notice : report.notices) {
        summary.text += fmt::format(" Note: {}.", notice);
    }
    if (report.best && !goal.wholeFront) {
        summary.best = report.best->design;
        summary.lines = goalLinesOf(*report.best, goal);
    }
    return summary;
}

std::optional<SearchSummary> latestSearch(const Workbench& bench) {
    const Project& project = *bench.project();
    std::map<std::string, std::string> values = project.viewValues();
    for (const SweepRecord& group : project.sweeps()) {
        if (std::to_string(group.id) == values[searchIdKey] && group.data == bench.state().scoringKey() &&
            group.model == bench.state().model && group.engine == engineVersion) {
            const std::string& best = values[searchBestKey];
            return SearchSummary{group.name, values[searchTextKey],
                                 best.empty() ? std::nullopt : std::optional(project.design(parseHash(best))),
                                 goalLinesIn(values[searchLinesKey])};
        }
    }
    return std::nullopt;
}

void forgetLatestSearch(Project& project) {
    project.setViewValues({{searchIdKey, ""}});
}

LossLimits latestLimits(const Project& project) {
    const std::string text = project.viewValues()[limitsKey];
    return text.empty() ? LossLimits() : parseLossLimits(text);
}

ResultSet resultsOf(const Workbench& bench, ResultTable::Rows rows) {
    const Metric* metric = bench.headlineMetric();
    ResultSet results = resultSetOf(*bench.project(), std::move(rows), bench.state().scoringKey(),
                                    metric != nullptr ? metric->id : bench.state().headlineMetric, bench.comparisons());
    results.workingPoint = bench.state().workingPoint;
    return results;
}

std::vector<int> chosenRows(const ResultTable& table, const ResultQuery& query, Notices& notices) {
    std::vector<int> rows = table.filtered({.query = query.where});
    if (const auto stale = std::ranges::count_if(rows, [&](int row) { return table.isStale(row); }); stale > 0) {
        notices.push_back(fmt::format("{} results are stale: they were measured on other data, at another working "
                                      "point or by another anomaly score",
                                      stale));
    }
    if (const auto old = std::ranges::count_if(rows, [&](int row) { return table.isOutdated(row); }); old > 0) {
        notices.push_back(fmt::format("{} results are outdated: another version of Lutra made them, so they share no "
                                      "front with this one's; the same sweep or search computes them again",
                                      old));
    }
    if (!query.front.empty() && !rows.empty()) {
        std::vector<Objective> objectives;
        for (const std::string& id : query.front) {
            objectives.push_back({table.column(id).values, table.column(id).higherIsBetter});
        }
        rows = table.frontOf(objectives, table.comparable(rows));
    }
    if (!query.sortBy.empty() && !rows.empty()) {
        const Column& column = table.column(query.sortBy);
        sortRows(rows, column, column.higherIsBetter);
    }
    return rows;
}

MarkedDesign findDesign(const Project& project, const std::string& name) {
    std::vector<std::string> names;
    for (const MarkedDesign& marked : project.markedDesigns()) {
        if (marked.name == name) {
            return marked;
        }
        names.push_back(marked.name);
    }
    std::map<Hash, std::string> matches;
    for (const Result& result : project.results()) {
        if (toHex(result.design).starts_with(name)) {
            matches[result.design] = result.name;
        }
    }
    if (matches.size() > 1) {
        fail("{} designs have a key that starts with '{}'; give more of it", matches.size(), name);
    }
    if (matches.empty()) {
        fail("{}: no design has the name or key '{}'{}", project.path().string(), name, didYouMean(name, names));
    }
    return {project.design(matches.begin()->first), matches.begin()->second};
}

} // namespace lutra
