#include "app/cli/data_options.hpp"
#include "app/cli/handover.hpp"
#include "app/cli/loss_option.hpp"
#include "app/cli/project_options.hpp"
#include "core/base/text.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace lutra::cli {
namespace {

using OrderedJson = nlohmann::ordered_json;

SearchGoal goalOf(const Arguments& arguments, const Workbench& bench) {
    SearchGoal goal = usualGoal(bench);
    goal.wholeFront = arguments.has("--front");
    goal.seed = arguments.integer("--seed", 0, largestInt).value_or(goal.seed);
    goal.effort = arguments.integer("--effort", 0, largestInt).value_or(goal.effort);
    const std::string objectives = arguments.text("--minimize", "area");
    const std::vector<std::string_view> words = split(objectives, ',');
    goal.objectives.assign(words.begin(), words.end());
    try {
        goal.budget = arguments.has("--budget") ? parseBudget(arguments.text("--budget")) : goal.budget;
        goal.limits = lossLimitsOf(arguments, goal.limits.front().metric);
        checkGoal(goal);
    } catch (const Error& error) {
        throw UsageError(error.what());
    }
    return goal;
}

OrderedJson jsonOf(const PickLoss& losses) {
    OrderedJson json;
    for (const auto& [name, loss] : {std::pair<std::string, Loss>("loss", losses.counted),
                                     {"searched_loss", losses.searched},
                                     {"held_out_loss", losses.heldOut}}) {
        json[name] = loss.value;
        json[name + "_margin"] = loss.margin ? OrderedJson(*loss.margin) : OrderedJson();
    }
    return json;
}

OrderedJson jsonOf(const Pick& pick) {
    OrderedJson json;
    for (const auto& [metric, value] : pick.outcome.metrics) {
        json[metric] = value;
    }
    json["area"] = pick.outcome.area;
    for (const Figure figure : allFigures) {
        json[std::string(nameOf(figure))] = pick.outcome.figures[figure];
    }
    json.update(jsonOf(pick.loss()));
    for (const PickLoss& loss : pick.losses) {
        OrderedJson limit{{"metric", loss.limit.metric},
                          {"max_loss", loss.limit.loss ? OrderedJson(*loss.limit.loss) : OrderedJson()}};
        limit.update(jsonOf(loss));
        json["limits"].push_back(std::move(limit));
    }
    json["basis"] = nameOf(pick.outcome.basis);
    json["design"] = toHex(hashOf(pick.design));
    return json;
}

void printJson(const SearchReport& report, Console& console) {
    OrderedJson json = jsonOf(*report.best);
    json.update({{"metric", report.best->loss().limit.metric},
                 {"evaluations", report.evaluations},
                 {"searched_rows", report.searchedRows},
                 {"held_out_rows", report.heldOutRows},
                 {"stopped", report.stopped},
                 {"uniform", nullptr},
                 {"front", OrderedJson::array()}});
    if (report.uniform) {
        json["uniform"] = jsonOf(*report.uniform);
        json["uniform"]["bits"] = report.uniformBits;
    }
    for (const Pick& pick : report.front) {
        json["front"].push_back(jsonOf(pick));
    }
    console.printJson(json);
}

void printAgainstLimits(const Pick& best, const SearchGoal& goal, Console& console) {
    std::vector<std::vector<std::string>> rows{{"", "best", "limit", ""}};
    for (const GoalLine& line : goalLinesOf(best, goal)) {
        rows.push_back({line.label, line.value, line.limit, line.note});
    }
    console.print("");
    console.printTable("lrrl", rows);
}

void printTable(const SearchReport& report, const SearchGoal& goal, Console& console) {
    const std::string& metric = report.best->loss().limit.metric;
    std::vector<std::vector<std::string>> rows{{"design", metric, "loss", "on new rows", "area"}};
    for (const Figure figure : allFigures) {
        rows[0].emplace_back(nameOf(figure));
    }
    std::vector<CostBasis> bases;
    const auto addRow = [&](const std::string& name, const Pick& pick) {
        bases.push_back(pick.outcome.basis);
        rows.push_back({name, fmt::format("{:.5g}", findValue(pick.outcome.metrics, metric).value_or(0)),
                        fmt::format("{:.3g}", pick.loss().counted.value),
                        fmt::format("{:.3g}", pick.loss().heldOut.value), fmt::format("{:.3g}", pick.outcome.area)});
        for (const Figure figure : allFigures) {
            rows.back().push_back(std::to_string(pick.outcome.figures[figure]));
        }
    };
    for (const Pick& pick : goal.wholeFront ? report.front : std::vector{*report.best}) {
        addRow(goal.wholeFront ? toHex(hashOf(pick.design)) : "best", pick);
    }
    if (report.uniform) {
        addRow(fmt::format("uniform, {} bits", report.uniformBits), *report.uniform);
    }
    console.printTable("l" + std::string(rows[0].size() - 1, 'r'), rows);
    if (!goal.wholeFront) {
        printAgainstLimits(*report.best, goal, console);
    }
    console.print("\n{}\nMetrics are emulated. {}", describe(report, goal), describeCosts(bases));
}

void searchAndPrint(const Arguments& arguments, Console& console) {
    Workbench bench = openSource(arguments, console, Workbench::Use::ManyDesigns);
    loadData(arguments, bench, console);
    SearchGoal goal = goalOf(arguments, bench);
    if (const auto seconds = arguments.real("--time-limit", 0, 1e9)) {
        goal.timeLimit = std::chrono::duration<double>(*seconds);
    }
    Destination destination = destinationOf(arguments, bench);
    const SearchReport report = searchDesigns(bench, goal, destination, console.job("Searching"));
    console.notices(destination.notices());
    console.notices(report.notices);
    if (!report.best) {
        fail("no design meets the goal: {}", report.obstacle);
    }
    arguments.has("--json") ? printJson(report, console) : printTable(report, goal, console);
    deliver(report.best->design, arguments);
}

} // namespace

Command searchCommand() {
    const Options own{
        {.name = "--max-loss",
         .value = "METRIC=LOSS",
         .help = "How much worse than float a metric may be on new rows, such as auc=0.002 or accuracy=0.5%; repeats",
         .repeats = true},
        {"--minimize", "COST,...", fmt::format("One or more of {} (default: area)", join(searchObjectives(), ", "))},
        {"--budget", "LIMITS",
         "Limits such as latency=100ns,ii=1,lut=30% (default: the project's, and the part's size)"},
        {"--front", "", "Find the whole Pareto front over the loss and the costs"},
        {"--metric", "METRIC", "The metric of a front without --max-loss"},
        {"--effort", "N", "Stop refining the best design after N designs (default: 1500)"},
        {"--time-limit", "SECONDS", "Stop then with the best so far, as Ctrl-C does"},
        {"--output", "FILE", "Where to write the cheapest design, for --config"},
        projectOption(),
    };
    return {.name = "search",
            .summary = "Find the cheapest design that loses at most so much",
            .example = "lutra-cli search model.h5 --input x.npy --labels y.npy --max-loss auc=0.002 "
                       "--minimize area --output best.json",
            .options = sourceOptions() + inputOptions() + truthOptions() + own,
            .run = searchAndPrint};
}

} // namespace lutra::cli
