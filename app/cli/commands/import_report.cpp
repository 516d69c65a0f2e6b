#include "app/cli/hls_steps.hpp"

namespace lutra::cli {
namespace {

void importReport(const Arguments& arguments, Console& console) {
    takeReport(arguments.text("REPORT"), arguments, openSource(arguments, console), console);
}

} // namespace

Command importReportCommand() {
    const Options own{{.name = "REPORT",
                       .help = "A csynth .xml or .rpt, a co-simulation report or a Vivado utilisation report",
                       .required = true}};
    return {.name = "import-report",
            .summary = "Set a vendor report beside the design's estimate, and store both in the project",
            .example = "lutra-cli import-report tagger.lutra tagger_top_csynth.xml --config hls/lutra_design.json",
            .options = sourceOptions() + own,
            .run = importReport};
}

} // namespace lutra::cli
