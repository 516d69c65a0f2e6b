#include "app/cli/firmware_steps.hpp"

#include "app/cli/data_options.hpp"
#include "core/base/text.hpp"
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

Json figuresJson(const Figures& estimated, const ReportedFigures& reported) {
    Json json{{"reported", Json::object()}, {"estimated", Json::object()}};
    for (const Figure figure : allFigures) {
        if (reported[figure]) {
            json["reported"][std::string(nameOf(figure))] = *reported[figure];
        }
        json["estimated"][std::string(nameOf(figure))] = estimated[figure];
    }
    return json;
}

void loadExportData(const Arguments& arguments, Workbench& bench, Console& console) {
    try {
        loadOptionalData(arguments, bench, console);
    } catch (const MissingData& missing) {
        console.notice(fmt::format("the project's data file {} is missing, so the export has no score and its test "
                                   "bench runs random samples; --input gives data",
                                   missing.file().string()));
    }
}

} // namespace

Options exportOptions() {
    const Options own{{"--samples", "N",
                       fmt::format("How many samples the test bench runs (default {}); without data they are random",
                                   defaultTestSamples)},
                      {"--name", "NAME",
                       "The name of the top, the namespace and the library (default: the project's, or the model's)"},
                      {"--cms-wrapper", "", "Also write the wrapper that CMS's loader expects of the library"}};
    return sourceOptions() + inputOptions() + truthOptions() + own;
}

FirmwareOrder prepareExport(const Arguments& arguments, Workbench& bench, Console& console) {
    FirmwareOrder order{.folder = arguments.text("--output"),
                        .log = [&console](std::string_view line) { console.log(line); }};
    order.samples = arguments.integer("--samples", 1, mostSamples).value_or(defaultTestSamples);
    order.onExported = [&console](const Exported& exported) {
        console.notices(exported.notices);
        for (const ExportWarning& warning : exported.warnings) {
            console.notice(sentenceOf(warning));
        }
    };
    const ExportOptions& saved = bench.state().exportOptions;
    bench.setExportOptions({.name = arguments.has("--name") ? arguments.text("--name") : saved.name,
                            .hasCmsWrapper = arguments.has("--cms-wrapper") || saved.hasCmsWrapper});
    if (arguments.has("--output")) {
        checkExportFolder(bench, order.folder);
    }
    loadExportData(arguments, bench, console);
    return order;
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

Json reportJson(const ListedReport& report) {
    Json json{{"stage", nameOf(report.total.stage)}};
    if (!report.status.empty()) {
        json["status"] = report.status;
    }
    json.update(figuresJson(report.total.estimated, report.total.reported));
    json["layers"] = Json::array();
    for (const ComparedLayer& layer : report.layers) {
        json["layers"].emplace_back(Json{{"name", layer.name}}).update(figuresJson(layer.estimated, layer.reported));
    }
    return json;
}

void printFigures(const ListedReport& report, Console& console) {
    std::vector<std::vector<std::string>> rows{{"", ""}};
    for (const Figure figure : allFigures) {
        rows.front().emplace_back(labelOf(figure));
    }
    std::vector<ComparedLayer> parts = report.layers;
    parts.insert(parts.begin(), {noLayer, "total", report.total.estimated, report.total.reported});
    for (const ComparedLayer& part : parts) {
        std::vector<std::string> reported{part.name, std::string(labelOf(report.total.stage))};
        std::vector<std::string> estimated{"", "estimate"};
        for (const Figure figure : allFigures) {
            reported.push_back(part.reported[figure] ? std::to_string(*part.reported[figure]) : "-");
            estimated.push_back(std::to_string(part.estimated[figure]));
        }
        rows.insert(rows.end(), {reported, estimated});
    }
    console.printTable("llrrrrrr", rows);
}

void printImported(const ImportedReport& imported, const Arguments& arguments, Console& console) {
    const ListedReport& report = imported.report;
    console.notices(imported.notices);
    if (arguments.has("--json")) {
        Json json{{"report", imported.file.string()}, {"stored", report.id != 0}};
        if (report.id != 0) {
            json["id"] = report.id;
        }
        json.update(reportJson(report));
        console.printJson(json);
        return;
    }
    printFigures(report, console);
    if (report.id != 0) {
        console.print("The report is stored in the project, as number {}.", report.id);
    } else if (!namesProject(arguments.text("SOURCE"))) {
        console.print("To keep the report, give a project as SOURCE.");
    }
}

} // namespace lutra::cli
