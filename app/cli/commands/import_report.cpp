#include "app/cli/firmware_steps.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

void runImportReport(const Arguments& arguments, Console& console) {
    const std::string file = arguments.text("REPORT");
    const ReportClaims claims{.top = arguments.text("--top"), .isOfDesign = arguments.has("--config")};
    try {
        printImported(importReport(openSource(arguments, console), file, claims), arguments, console);
    } catch (const DoubtfulReport& doubt) {
        fail("{}. {}", doubt.what(),
             doubt.needed().top != claims.top
                 ? "If this design was built under that name, as by hls4ml, give the name with --top"
                 : "Synthesise again, or give the report's design with --config");
    } catch (const FailedCosimulation& failure) {
        if (arguments.has("--json")) {
            console.printJson({{"report", file},
                               {"stored", false},
                               {"stage", nameOf(ReportStage::Cosimulation)},
                               {"status", failure.status()}});
        }
        throw;
    }
}

} // namespace

Command importReportCommand() {
    const Options own{
        {.name = "REPORT",
         .help = "A csynth .xml or .rpt, a co-simulation report, a Vivado utilisation report or Yosys's resources.rpt",
         .required = true},
        {"--top", "NAME", "Take a report of this top function, if the design was built under another name"}};
    return {.name = "import-report",
            .summary = "Set a vendor report beside its design's estimate, and store both in the project",
            .example = "lutra-cli import-report tagger.lutra hls/vitis/solution/syn/report/csynth.xml",
            .options = sourceOptions() + own,
            .run = runImportReport};
}

} // namespace lutra::cli
