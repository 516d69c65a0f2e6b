#include "app/cli/firmware_steps.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

nlohmann::ordered_json exportJson(const Workbench& bench, const std::string& folder, const Exported& exported) {
    Notices warnings;
    for (const ExportWarning& warning : exported.warnings) {
        warnings.push_back(sentenceOf(warning));
    }
    nlohmann::ordered_json json{{"folder", folder},
                                {"top", exported.top},
                                {"files", exported.files},
                                {"warnings", warnings},
                                {"hls4ml_warnings", exported.hls4ml}};
    if (bench.data()) {
        json["samples"] = bench.data()->samples();
    }
    for (const auto& [metric, score] : exported.evaluation.fixedScores) {
        json["float"][metric] = exported.evaluation.floatScores.at(metric).value;
        json["fixed"][metric] = score.value;
    }
    return json;
}

void runExport(const Arguments& arguments, Console& console) {
    const std::string folder = arguments.text("--output");
    Workbench bench = openSource(arguments, console);
    const FirmwareOrder order = prepareExport(arguments, bench, console);
    const Exported exported = exportProject(bench, order, console.job("Exporting"));
    if (arguments.has("--json")) {
        console.printJson(exportJson(bench, folder, exported));
        return;
    }
    console.notices(exported.hls4ml);
    console.print("{}: a {} {}; start with its README.md", folder,
                  exported.backend == Backend::Verilog ? "Verilog project with the top module"
                                                       : "Vitis HLS project with the top function",
                  exported.top);
    if (!exported.score.empty()) {
        console.print("{}", exported.score);
    }
}

} // namespace

Command exportCommand() {
    const Options own{{.name = "--output", .value = "FOLDER", .help = "Where to write the project", .required = true}};
    return {.name = "export",
            .summary = "Write a Vitis HLS or Verilog project with a self-checking test bench",
            .example = "lutra-cli export model.h5 --input x.npy --labels y.npy --config design.json --output hls",
            .options = exportOptions() + own,
            .run = runExport};
}

} // namespace lutra::cli
