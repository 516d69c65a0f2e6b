#include "app/cli/hls_steps.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

void exportProject(const Arguments& arguments, Console& console) {
    const std::string folder = arguments.text("--output");
    Workbench bench = openSource(arguments, console);
    const Exported exported = exportTo(folder, arguments, bench, console);
    const HlsProject& project = exported.project;
    if (arguments.has("--json")) {
        std::vector<std::string> files;
        for (const ProjectFile& file : project.files) {
            files.push_back(file.path);
        }
        console.printJson({{"folder", folder},
                           {"top", project.topFunction},
                           {"files", files},
                           {"warnings", exported.warnings},
                           {"hls4ml_warnings", project.hls4mlWarnings}});
        return;
    }
    if (!project.hls4mlWarnings.empty()) {
        console.notice("hls4ml may refuse hls4ml_config.json or give other bits with it; README.md says why");
    }
    console.print("{}: a Vitis HLS project with the top function {}; start with its README.md", folder,
                  project.topFunction);
}

} // namespace

Command exportCommand() {
    const Options own{{.name = "--output", .value = "FOLDER", .help = "Where to write the project", .required = true}};
    return {.name = "export",
            .summary = "Write a Vitis HLS project with a self-checking test bench",
            .example = "lutra-cli export model.h5 --input x.npy --config design.json --output hls",
            .options = exportOptions() + own,
            .run = exportProject};
}

} // namespace lutra::cli
