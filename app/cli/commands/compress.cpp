#include "app/cli/data_options.hpp"
#include "app/cli/handover.hpp"
#include "app/cli/loss_option.hpp"
#include "app/cli/project_options.hpp"
#include "core/base/text.hpp"
#include "core/workbench/compressing.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

using OrderedJson = nlohmann::ordered_json;

CompressionGoal compressionGoalOf(const Arguments& arguments, const Workbench& bench) {
    CompressionGoal goal = usualCompressionGoal(bench);
    goal.wholeFront = arguments.has("--front");
    goal.seed = arguments.integer("--seed", 0, largestInt).value_or(goal.seed);
    goal.effort = arguments.real("--effort", 0.01, 100).value_or(goal.effort);
    if (const auto seconds = arguments.real("--time-limit", 0, 1e9)) {
        goal.timeLimit = std::chrono::duration<double>(*seconds);
    }
    try {
        goal.budget = arguments.has("--budget") ? parseBudget(arguments.text("--budget")) : goal.budget;
        goal.limits = lossLimitsOf(arguments);
        checkGoal(goal);
    } catch (const Error& error) {
        throw UsageError(error.what());
    }
    return goal;
}

OrderedJson jsonOf(const CheckedLoss& checked) {
    OrderedJson json{{"metric", checked.limit.metric},
                     {"max_loss", checked.limit.loss ? OrderedJson(*checked.limit.loss) : OrderedJson()}};
    for (const auto& [name, loss] : {std::pair<std::string, std::optional<Loss>>("fitted_loss", checked.fitted),
                                     {"held_out_loss", checked.heldOut},
                                     {"held_out_label_loss", checked.onHeldOutLabels},
                                     {"label_loss", checked.onAllLabels}}) {
        json[name] = loss ? OrderedJson(loss->value) : OrderedJson();
        json[name + "_margin"] = loss && loss->margin ? OrderedJson(*loss->margin) : OrderedJson();
    }
    return json;
}

OrderedJson jsonOf(const CompressedDesign& design) {
    OrderedJson json{{"design", toHex(hashOf(design.design))},
                     {"retrained", true},
                     {"lut", design.luts},
                     {"logit_lut", design.logitLuts},
                     {"basis", nameOf(design.lutBasis)}};
    json.update(jsonOf(design.losses.front()));
    for (const CheckedLoss& loss : design.losses) {
        json["limits"].push_back(jsonOf(loss));
    }
    json["metrics"] = std::map(design.outcome.metrics.begin(), design.outcome.metrics.end());
    json["estimate"]["basis"] = nameOf(design.outcome.basis);
    for (const Figure figure : allFigures) {
        json["estimate"][std::string(nameOf(figure))] = design.outcome.figures[figure];
    }
    json["disagreements"] = json["tails"] = OrderedJson::array();
    for (const Departures::Row& row : design.departures.rows) {
        json["disagreements"].push_back(
            {{"row", row.row}, {"element", row.element}, {"float", row.inFloat}, {"fixed", row.inFixed}});
    }
    for (const Departures::Tail& tail : design.departures.tails) {
        json["tails"].push_back(
            {{"share", tail.share}, {"rows", tail.rows}, {"kept", tail.kept}, {"least_kept", tail.leastKept}});
    }
    return json;
}

void printCompressionJson(const CompressionReport& report,
                          const std::vector<std::pair<std::string, LayerRemains>>& left, Console& console) {
    OrderedJson json = jsonOf(*report.best);
    json.update({{"labelled", !report.lacksLabels},
                 {"designs", report.designs},
                 {"fitted_rows", report.fittedRows},
                 {"held_out_rows", report.heldOutRows},
                 {"stopped", report.stopped},
                 {"layers", OrderedJson::array()},
                 {"front", OrderedJson::array()}});
    for (const auto& [name, layer] : left) {
        json["layers"].push_back({{"name", name},
                                  {"weights_left", layer.weightsLeft},
                                  {"weights", layer.weights},
                                  {"channels_left", layer.channelsLeft},
                                  {"channels", layer.channels}});
    }
    for (const CompressedDesign& design : report.front) {
        json["front"].push_back(jsonOf(design));
    }
    console.printJson(json);
}

void printFront(const CompressionReport& report, Console& console) {
    std::vector<std::vector<std::string>> rows{
        {"design", report.best->losses.front().limit.metric + " loss", "margin", "LUTs", "up to the logits"}};
    for (const CompressedDesign& design : report.front) {
        const Loss& loss = design.losses.front().heldOut;
        rows.push_back({toHex(hashOf(design.design)), fmt::format("{:.3g}", loss.value),
                        fmt::format("{:.2g}", loss.margin.value_or(0)), std::to_string(design.luts),
                        std::to_string(design.logitLuts)});
    }
    console.printTable("lrrrr", rows);
}

void printRemains(const std::vector<std::pair<std::string, LayerRemains>>& left, Console& console) {
    std::vector<std::vector<std::string>> rows{{"layer", "weights left", "channels left"}};
    for (const auto& [name, layer] : left) {
        rows.push_back({name, fmt::format("{} of {}", layer.weightsLeft, layer.weights),
                        fmt::format("{} of {}", layer.channelsLeft, layer.channels)});
    }
    console.printTable("lrr", rows);
}

void compressAndPrint(const Arguments& arguments, Console& console) {
    Workbench bench = openSource(arguments, console);
    loadData(arguments, bench, console);
    const CompressionGoal goal = compressionGoalOf(arguments, bench);
    Destination destination = destinationOf(arguments, bench);
    const auto forecast = [&](double seconds) {
        constexpr double worthSaying = 90;
        if (seconds > worthSaying) {
            console.notice(
                fmt::format("this should take about {}; Ctrl-C stops with the best so far", durationText(seconds)));
        }
    };
    const CompressionReport report = compressModel(bench, goal, destination, console.job("Compressing"), {forecast});
    console.notices(destination.notices());
    console.notices(report.notices);
    if (!report.best) {
        fail("no design meets the goal: {}", report.obstacle);
    }
    if (!deliver(report.best->design, arguments) && !destination.exists()) {
        console.notice("the design is not saved; --output or --project keeps it");
    }
    std::vector<std::pair<std::string, LayerRemains>> left;
    for (const auto& [layer, remains] : remainsOf(*bench.evaluator()->plan(report.best->design))) {
        left.emplace_back(bench.model().layers[layer].name, remains);
    }
    if (arguments.has("--json")) {
        printCompressionJson(report, left, console);
        return;
    }
    goal.wholeFront ? printFront(report, console) : printRemains(left, console);
    console.print("\n{}\n\n{}", describe(report, goal), describe(*report.best));
    console.print("\n{}", describe(report.best->departures));
}

} // namespace

Command compressCommand() {
    const Options own{
        {.name = "--max-loss",
         .value = "METRIC=LOSS",
         .help = "How much worse than float a metric may be on new rows, such as auc=0.005; repeats",
         .repeats = true},
        {"--budget", "LIMITS", "Limits such as latency=50ns,lut=2k (default: the project's, and the part's size)"},
        {"--front", "", "Give designs over a range of losses"},
        {"--metric", "METRIC", "The metric of a front without --max-loss"},
        {"--effort", "FACTOR", "Train so many times as long (default: 1)"},
        {"--time-limit", "SECONDS", "Stop then with the best so far, as Ctrl-C does"},
        {"--output", "FILE", "Where to write the smallest design with its weights, for --config"},
        projectOption(),
    };
    return {.name = "compress",
            .summary = "Retrain the weights for far fewer LUTs, losing at most so much",
            .example = "lutra-cli compress model.h5 --input x.npy --max-loss auc=0.005 --output small.json",
            .options = sourceOptions() + inputOptions() + truthOptions() + own,
            .run = compressAndPrint};
}

} // namespace lutra::cli
