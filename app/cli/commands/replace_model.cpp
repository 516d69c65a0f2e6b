#include "app/cli/data_options.hpp"
#include "app/cli/handover.hpp"
#include "app/cli/project_options.hpp"
#include "core/workbench/projects.hpp"
#include "core/workbench/replacement_table.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

nlohmann::ordered_json metricsJson(const MetricValues& metrics) {
    auto json = nlohmann::ordered_json::object();
    for (const auto& [id, value] : metrics) {
        json[id] = value;
    }
    return json;
}

nlohmann::ordered_json outcomeJson(const Outcome& outcome) {
    if (outcome.failed()) {
        return {{"error", outcome.error}};
    }
    nlohmann::ordered_json json = metricsJson(outcome.metrics);
    for (const Figure figure : allFigures) {
        json[std::string(nameOf(figure))] = outcome.figures[figure];
    }
    json["basis"] = nameOf(outcome.basis);
    return json;
}

nlohmann::ordered_json storedModelJson(const StoredModel& model) {
    return {{"model", model.number}, {"name", model.name}};
}

void printReplacement(const Replacement& done, const Arguments& arguments, Console& console) {
    if (arguments.has("--json")) {
        auto designs = nlohmann::ordered_json::array();
        for (const Rescored& design : done.designs) {
            designs.push_back(
                {{"name", design.name}, {"before", outcomeJson(design.before)}, {"after", outcomeJson(design.after)}});
        }
        console.printJson(
            {{"from", storedModelJson(done.from)},
             {"to", storedModelJson(done.to)},
             {"float", {{"before", metricsJson(done.floatBefore)}, {"after", metricsJson(done.floatAfter)}}},
             {"designs", designs},
             {"unplaced", done.unplaced}});
        return;
    }
    console.print("Model {} has replaced model {}, which --bring-back {} restores.", done.to.title(), done.from.title(),
                  done.from.number);
    if (const auto rows = beforeAndAfter(done); !rows.empty()) {
        console.print("");
        console.printTable("lrrrrrl", rows);
        console.print("\n{}", captionOf(done));
    }
}

ModelSource incomingModel(const Arguments& arguments, const Project& project) {
    if (const auto number = arguments.integer("--bring-back", firstModel, largestInt)) {
        return project.withModel(*number)->modelSource();
    }
    return modelSourceNamed(arguments.text("MODEL"), arguments);
}

Workbench openProjectBench(const Arguments& arguments) {
    const std::shared_ptr<Project> project = Project::open(arguments.text("PROJECT"));
    return {project, project->savedState()};
}

void replaceProjectModel(const Arguments& arguments, Console& console) {
    if (arguments.has("MODEL") == arguments.has("--bring-back")) {
        throw UsageError("give either MODEL or --bring-back N");
    }
    Workbench bench = openProjectBench(arguments);
    const ModelSource source = incomingModel(arguments, *bench.project());
    ReplaceOptions options{dataSourceOf(arguments, bench), arguments.has("--without-data")};
    if (options.data && options.withoutData) {
        throw UsageError("give either data or --without-data");
    }
    if (!options.data && bench.state().data) {
        options.data = withChoices(*bench.state().data, labelChoicesOf(arguments, bench));
    }
    try {
        console.notices(options.withoutData ? Notices() : bench.loadSavedData(console.job("Reading data")));
    } catch (const Error& error) {
        console.notice(fmt::format("the earlier model cannot be scored: {}", error.what()));
    }
    try {
        const Replacement done = replaceModel(bench, source, options, console.job("Scoring the designs again"));
        console.notices(saveProject(done.bench));
        console.notices(done.notices);
        printReplacement(done, arguments, console);
    } catch (const DataMisfit& misfit) {
        fail("{}. Give data that suits it with --input, or else --without-data", misfit.what());
    }
}

void listModels(const Arguments& arguments, Console& console) {
    const std::shared_ptr<Project> project = Project::open(arguments.text("PROJECT"));
    auto list = nlohmann::ordered_json::array();
    std::vector<std::vector<std::string>> rows;
    for (const StoredModel& model : project->models()) {
        const bool isCurrent = model.number == project->modelNumber();
        list.emplace_back(storedModelJson(model))["current"] = isCurrent;
        rows.push_back({model.title(), isCurrent ? "(current)" : ""});
    }
    arguments.has("--json") ? console.printJson(list) : console.printTable("ll", rows);
}

} // namespace

Command replaceModelCommand() {
    Options data = inputOptions() + truthOptions();
    std::erase_if(data,
                  [](const Option& option) { return option.name == "--settle" || option.name == "--background-rate"; });
    return {.name = "replace-model",
            .summary = "Put a retrained model into a project, and score its pinned designs again",
            .example = "lutra-cli replace-model p.lutra retrained.keras",
            .options =
                Options{projectArgument(),
                        {.name = "MODEL", .help = "A Keras or ONNX model"},
                        {"--weights", "FILE", "The weights of a JSON model (default: NAME_weights.h5 beside it)"},
                        {"--bring-back", "N", "In place of MODEL, the project's earlier model of this number"},
                        {"--without-data", "", "Score nothing, as when the project's data does not fit the model"}} +
                data,
            .run = replaceProjectModel};
}

Command modelsCommand() {
    return {.name = "models",
            .summary = "List the models that a project holds",
            .example = "lutra-cli models p.lutra",
            .options = {projectArgument()},
            .run = listModels};
}

} // namespace lutra::cli
