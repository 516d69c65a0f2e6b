#include "app/cli/firmware_steps.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

void verify(const Arguments& arguments, Console& console) {
    Workbench bench = openSource(arguments, console);
    const std::filesystem::path verifier = findVerifier(bench, arguments.text("--ap-types"));
    const FirmwareOrder order = prepareExport(arguments, bench, console);
    const std::optional<SimulatedTiming> timing = verifyDesign(bench, order, verifier, console.job("Simulating"));
    if (timing && arguments.has("--json")) {
        console.printJson({{"passed", true}, {"latency", timing->latency}, {"ii", timing->ii}});
    } else if (timing) {
        console.print("The Verilog equals the emulator, bit for bit, in Verilator: latency {}, II {}", timing->latency,
                      timing->ii);
    } else if (arguments.has("--json")) {
        console.printJson({{"passed", true}, {"ap_types", verifier.string()}});
    } else {
        console.print("C simulation with {} equals the emulator, bit for bit", (verifier / "ap_fixed.h").string());
    }
}

} // namespace

Command verifyCommand() {
    const Options own{
        {"--output", "FOLDER", "Keep the project here"},
        {"--ap-types", "FOLDER",
         "For HLS, the folder of AMD's ap_fixed.h (default: AP_TYPES, Vitis or an installed hls4ml)"},
    };
    return {.name = "verify",
            .summary = "Export, simulate with g++ or Verilator, and compare every output bit with the emulator",
            .example = "lutra-cli verify model.h5 --input x.npy --io stream --samples 100",
            .options = exportOptions() + own,
            .run = verify};
}

} // namespace lutra::cli
