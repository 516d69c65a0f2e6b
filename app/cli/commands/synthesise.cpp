#include "app/cli/firmware_steps.hpp"

namespace lutra::cli {
namespace {

void synthesise(const Arguments& arguments, Console& console) {
    Workbench bench = openSource(arguments, console);
    const std::filesystem::path tool = findSynthesiser(bench, arguments.text("--vitis"));
    const FirmwareOrder order = prepareExport(arguments, bench, console);
    printImported(synthesiseDesign(bench, order, tool, console.job("Synthesising")), arguments, console);
}

} // namespace

Command synthesiseCommand() {
    const Options own{
        {.name = "--output", .value = "FOLDER", .help = "Where to write and build the project", .required = true},
        {"--vitis", "PROGRAM", "vitis-run or vitis_hls, if it is not on the PATH"},
    };
    return {.name = "synthesise",
            .summary = "Export, synthesise in Vitis HLS or Yosys, and set its report beside the estimate",
            .example = "lutra-cli synthesise tagger.lutra --output hls",
            .options = exportOptions() + own,
            .run = synthesise};
}

} // namespace lutra::cli
