#include "app/cli/hls_steps.hpp"
#include "core/hardware/hls/vendor_tools.hpp"

#include <nlohmann/json.hpp>

namespace lutra::cli {
namespace {

void verify(const Arguments& arguments, Console& console) {
    Workbench bench = openSource(arguments, console);
    const std::filesystem::path apTypes = findApTypes(arguments.text("--ap-types"));
    const FirmwareOrder order = prepareExport(arguments, bench, console);
    verifyDesign(bench, order, apTypes, console.job("Simulating"));
    if (arguments.has("--json")) {
        console.printJson({{"passed", true}, {"ap_types", apTypes.string()}});
    } else {
        console.print("C simulation with {} equals the emulator, bit for bit", (apTypes / "ap_fixed.h").string());
    }
}

} // namespace

Command verifyCommand() {
    const Options own{
        {"--output", "FOLDER", "Keep the project here"},
        {"--ap-types", "FOLDER", "The folder of AMD's ap_fixed.h (default: AP_TYPES, Vitis or an installed hls4ml)"},
    };
    return {.name = "verify",
            .summary = "Export, compile with g++, and compare every output bit with the emulator",
            .example = "lutra-cli verify model.h5 --input x.npy --io stream --samples 100",
            .options = exportOptions() + own,
            .run = verify};
}

} // namespace lutra::cli
