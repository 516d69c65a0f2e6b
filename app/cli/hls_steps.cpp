#include "app/cli/hls_steps.hpp"

#include "app/cli/data_options.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/hardware/hls/project_folder.hpp"
#include "core/hardware/hls/report_layers.hpp"
#include "core/hardware/hls/vendor_tools.hpp"
#include "core/hardware/hls/warnings.hpp"
#include "core/project/exported_project.hpp"
#include "core/project/store/project.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int mostSamples = 1'000'000;

/// One word of a shell command.
std::string shellWord(const std::string& text) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=";
    if (text.find_first_not_of(plain) == std::string::npos) {
        return text;
    }
    std::string word = "'";
    for (const char c : text) {
        word += c == '\'' ? "'\\''" : std::string(1, c);
    }
    return word + '\'';
}

std::string sentenceOf(const ExportWarning& warning) {
    if (!warning.remedy) {
        return warning.message;
    }
    std::vector<std::string> flags;
    for (const Remedy::Change& change : warning.remedy->changes) {
        const std::string scope = change.scope == Scope::model() ? "" : change.scope.name + ':';
        flags.push_back("--set " + shellWord(fmt::format("{}{}={}", scope, change.knob, toString(change.value))));
    }
    return fmt::format("{}. {}: {}", warning.message, warning.remedy->label, join(flags, " "));
}

Json toJson(const Figures& estimated, const ReportedFigures& reported) {
    Json json{{"reported", Json::object()}, {"estimated", Json::object()}};
    for (const Figure figure : allFigures) {
        if (reported[figure]) {
            json["reported"][std::string(nameOf(figure))] = *reported[figure];
        }
        json["estimated"][std::string(nameOf(figure))] = estimated[figure];
    }
    return json;
}

void printComparison(const Report& report, const std::vector<ComparedLayer>& parts, Console& console) {
    std::vector<std::vector<std::string>> rows{{"", ""}};
    for (const Figure figure : allFigures) {
        rows.front().emplace_back(labelOf(figure));
    }
    for (const ComparedLayer& part : parts) {
        std::vector<std::string> reported{part.name, std::string(labelOf(report.stage))};
        std::vector<std::string> estimated{"", "estimate"};
        for (const Figure figure : allFigures) {
            reported.push_back(part.reported[figure] ? std::to_string(*part.reported[figure]) : "-");
            estimated.push_back(std::to_string(part.estimated[figure]));
        }
        rows.insert(rows.end(), {reported, estimated});
    }
    console.printTable("llrrrrrr", rows);
}

} // namespace

Options exportOptions() {
    const Options own{{"--samples", "N",
                       fmt::format("How many samples the test bench runs (default {}); without data they are random",
                                   defaultTestSamples)}};
    return sourceOptions() + inputOptions() + own;
}

Exported exportTo(const std::filesystem::path& folder, const Arguments& arguments, Workbench& bench, Console& console) {
    TestInputs inputs;
    inputs.samples = arguments.integer("--samples", 1, mostSamples).value_or(defaultTestSamples);
    loadOptionalData(arguments, bench, console);
    if (bench.data()) {
        inputs.arrays = bench.data()->inputs;
    }
    const Model& model = bench.model();
    const Plan plan = compile(model, bench.design());
    console.notices(plan.notices);
    console.notices(schedule(model, plan, bench.design()).notices);
    Exported exported;
    for (const ExportWarning& warning : exportWarnings(model, plan, bench.design())) {
        console.notice(exported.warnings.emplace_back(sentenceOf(warning)));
    }
    exported.project = generateProject(model, bench.design(), plan, inputs, console.job("Running the test samples"));
    writeProject(exported.project, folder);
    return exported;
}

LineSink logTo(Console& console) {
    return [&console](std::string_view line) { console.log(line); };
}

void takeReport(const std::filesystem::path& file, const Arguments& arguments, const Workbench& bench,
                Console& console) {
    const Report report = readReport(file);
    const Model& model = bench.model();
    const Plan plan = compile(model, bench.design());
    const Schedule scheduled = schedule(model, plan, bench.design());
    const Estimate estimated = estimate(model, plan, scheduled);
    console.notices(reportMismatches(report, topFunctionOf(model), scheduled.target));
    const bool stores = bench.project() != nullptr;
    if (stores) {
        bench.project()->addReport(file.filename().string(), readFile(file), bench.design(), estimated);
    }
    const Comparison total = compare("total", estimated, report);
    std::vector<ComparedLayer> layers = compareLayers(model, plan, scheduled, estimated, report);
    if (arguments.has("--json")) {
        Json json{{"report", file.string()}, {"stage", nameOf(report.stage)}, {"stored", stores}};
        json.update(toJson(total.estimated, total.reported));
        json["layers"] = Json::array();
        for (const ComparedLayer& layer : layers) {
            json["layers"].emplace_back(Json{{"name", layer.name}}).update(toJson(layer.estimated, layer.reported));
        }
        console.printJson(json);
        return;
    }
    layers.insert(layers.begin(), {noLayer, total.label, total.estimated, total.reported});
    printComparison(report, layers, console);
    console.print("{}",
                  stores ? "The report is stored in the project." : "To keep the report, give a project as SOURCE.");
}

} // namespace lutra::cli
