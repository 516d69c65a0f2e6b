#include "app/cli/data_options.hpp"
#include "core/hardware/estimate/estimate_json.hpp"
#include "core/hardware/estimate/summary.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

Budget budgetOf(const Arguments& arguments, const Workbench& bench) {
    if (!arguments.has("--budget")) {
        return bench.state().budget;
    }
    try {
        const Budget budget = parseBudget(arguments.text("--budget"));
        checkBudget(budget, targetOf(bench.design()).part);
        return budget;
    } catch (const Error& error) {
        throw UsageError(fmt::format("--budget: {}", error.what()));
    }
}

void printTotals(const Estimate& result, bool afterSynthesis, const Budget& budget, Console& console) {
    console.print("\n{}", describeStage(result, afterSynthesis));
    const bool isCount = result.target.isVerilog() && !afterSynthesis;
    const StageEstimate& stage = afterSynthesis ? result.synthesis : result.hls;
    Rows rows{{"",
               isCount                                 ? "Count"
               : stage.isReported == PerFigure<bool>{} ? "Estimate"
                                                       : "Figure",
               isCount ? "" : "Likely range", "Of part", budget == Budget{} ? "" : "Of budget"}};
    for (const FigureSummary& line : summarise(stage, result.target, budget)) {
        rows.push_back({std::string(labelOf(line.figure)), line.value, line.range, line.shareOfPart, line.shareOfBudget,
                        line.verdict});
    }
    console.printTable("lrrrrl", rows);
}

void printLayers(const Model& model, const Estimate& result, Console& console) {
    Rows rows{{"Layer"}};
    for (const Figure figure : allFigures) {
        rows.back().emplace_back(labelOf(figure));
    }
    if (result.adders > 0) {
        rows.back().emplace_back("Adders");
    }
    const std::string alignment = 'l' + std::string(rows.back().size() - 1, 'r') + 'l';
    for (const LayerEstimate& layer : result.layers) {
        rows.push_back({model.layers[layer.layer].name});
        for (const Figure figure : allFigures) {
            rows.back().push_back(std::to_string(layer.figures[figure]));
        }
        if (result.adders > 0) {
            rows.back().push_back(std::to_string(layer.adders));
        }
        if (layer.layer == result.limitingLayer) {
            rows.back().emplace_back("sets the II");
        }
    }
    console.printTable(alignment, rows);
}

void printEstimate(const Model& model, const Estimate& result, const Budget& budget, Console& console) {
    console.print("{} on {}\n", model.name, describe(result.target));
    printLayers(model, result, console);
    printTotals(result, false, budget, console);
    if (!result.target.isVerilog() || result.synthesis.reports > 0) {
        printTotals(result, true, budget, console);
    }
    if (const std::string extras = describeExtras(result); !extras.empty()) {
        console.print("\n{}", extras);
    }
    console.print("\n{}", estimateBasis(result.target));
}

void printEstimateJson(const Model& model, const Evaluation& evaluation, const Budget& budget, Console& console) {
    const Estimate& result = *evaluation.estimate;
    std::vector<std::string> names;
    for (const Layer& layer : model.layers) {
        names.push_back(layer.name);
    }
    nlohmann::ordered_json json = toJson(result, names);
    const Part& part = result.target.part;
    json["retrained"] = evaluation.design.isRetrained();
    json["part"] = part.name;
    json["clock_ns"] = result.target.clockNs;
    for (const Figure figure : resourceFigures) {
        json["share"][std::string(nameOf(figure))] =
            part.hasCapacity() ? nlohmann::ordered_json(shareOf(result.hls.total, part, figure)) : nullptr;
    }
    json["area"] = areaOf(result.hls.total, part);
    json["over_budget"] = nlohmann::ordered_json::array();
    for (const Figure figure : overBudget(result.hls.total, budget, result.target)) {
        json["over_budget"].push_back(nameOf(figure));
    }
    console.printJson(json);
}

void runEstimate(const Arguments& arguments, Console& console) {
    Workbench bench = openSource(arguments, console);
    const Budget budget = budgetOf(arguments, bench);
    loadDataIfAsked(arguments, bench, console);
    const Model& model = bench.model();
    const Evaluation evaluation = bench.estimate(console.job("Estimating"));
    const Estimate& result = *evaluation.estimate;
    console.notices(evaluation.notices);
    console.notices(result.notes);
    arguments.has("--json") ? printEstimateJson(model, evaluation, budget, console)
                            : printEstimate(model, result, budget, console);
}

} // namespace

Command estimateCommand() {
    return {.name = "estimate",
            .summary = "Estimate latency, II and resources, in all and for each layer",
            .example = "lutra-cli estimate model.h5 --strategy resource --reuse 4 --budget latency=200ns,dsp=30%",
            .options = sourceOptions() + inputOptions() +
                       Options{{.name = "--budget",
                                .value = "LIMITS",
                                .help = "Limits such as latency=100ns,lut=30% (default: the project's)"}},
            .run = runEstimate};
}

} // namespace lutra::cli
