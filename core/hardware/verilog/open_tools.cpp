#include "core/hardware/verilog/open_tools.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"

#include <nlohmann/json.hpp>

namespace lutra {
namespace fs = std::filesystem;
namespace {

/// The first of the programs. Each is in the Debian package of its name.
fs::path findPrograms(std::string_view step, std::vector<std::string> names) {
    const std::optional<fs::path> first = findProgram(names.front());
    std::erase_if(names, [](const std::string& name) { return findProgram(name).has_value(); });
    if (!names.empty()) {
        fail("{} needs {}, which {} not on the PATH. On Debian or Ubuntu, run `sudo apt install {}`; conda-forge also "
             "has Verilator and Yosys. Neither needs a licence",
             step, join(names, " and "), names.size() == 1 ? "is" : "are", join(names, " "));
    }
    return *first;
}

void runMake(const fs::path& folder, const char* target, std::string_view failure, const LineSink& log,
             const Job& job) {
    WatchedLog watched(log, {"FAILED: ", "%Error", "ERROR", "error: ", "not found", "No such file", "Killed"});
    if (const int status = runProcess({"make", "--no-print-directory", target}, folder, std::ref(watched), job)) {
        fail("{}: {}", failure, watched.cause(status));
    }
}

} // namespace

fs::path findVerilator() {
    return findPrograms("simulating Verilog", {"verilator", "make", "g++"});
}

fs::path findYosys() {
    return findPrograms("synthesising Verilog", {"yosys", "make", "python3"});
}

SimulatedTiming simulateVerilog(const fs::path& folder, const LineSink& log, const Job& job) {
    runMake(folder, "sim", "the simulation did not pass", log, job);
    const nlohmann::json timing = nlohmann::json::parse(readFile(folder / "sim_timing.json"));
    return {timing.at("latency"), timing.at("ii")};
}

fs::path synthesiseVerilog(const fs::path& folder, const LineSink& log, const Job& job) {
    runMake(folder, "synth", "Yosys failed", log, job);
    return folder / yosysReportPath;
}

} // namespace lutra
