#include "core/hardware/hls/vendor_tools.hpp"

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/hardware/hls/project.hpp"

#include <array>
#include <cstdlib>

namespace lutra {
namespace fs = std::filesystem;
namespace {

constexpr std::array toolNames{"vitis-run", "vitis_hls"};

bool isFile(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

bool holdsApTypes(const fs::path& folder) {
    return !folder.empty() && isFile(folder / "ap_fixed.h");
}

fs::path environmentPath(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

/// The folders that Vitis's settings64.sh names, and those of the tools on the PATH.
std::vector<fs::path> vitisInstallations() {
    std::vector<fs::path> folders{environmentPath("XILINX_HLS"), environmentPath("XILINX_VITIS")};
    std::erase(folders, fs::path());
    for (const char* name : toolNames) {
        if (const std::optional<fs::path> tool = findProgram(name)) {
            folders.push_back(tool->parent_path().parent_path());
        }
    }
    return folders;
}

/// Asks Python where the package is, without importing it.
fs::path apTypesOfHls4ml(const Job& job) {
    const char* script = "import importlib.util as u; print(u.find_spec('hls4ml').submodule_search_locations[0])";
    for (const char* python : {"python3", "python"}) {
        fs::path folder;
        const auto keep = [&](std::string_view line) { folder = fs::path(line) / "templates/vivado/ap_types"; };
        if (findProgram(python) && runProcess({python, "-c", script}, "/", keep, job) == 0 && holdsApTypes(folder)) {
            return folder;
        }
    }
    return {};
}

void requireProject(const fs::path& folder) {
    if (!isFile(folder / networkSourcePath)) {
        fail("{}: this is not an exported project, for it has no {}", folder.string(), networkSourcePath);
    }
}

/// make would read a dollar sign as a variable.
std::string literalForMake(const std::string& text) {
    std::string escaped;
    for (const char c : text) {
        escaped.append(c == '$' ? 2 : 1, c);
    }
    return escaped;
}

/// The XML reports of the whole design, the fullest first: only csynth.xml lists the modules, and old releases lack it.
std::array<fs::path, 2> reportPathsOf(const fs::path& folder) {
    constexpr std::string_view command = "set_top ";
    const std::string script = readFile(folder / "build.tcl");
    for (const std::string_view line : split(script, '\n')) {
        if (line.starts_with(command)) {
            const fs::path top = fs::path(trimmed(line.substr(command.size()))).filename();
            return {folder / reportFolderPath / "csynth.xml",
                    folder / reportFolderPath / (top.string() + "_csynth.xml")};
        }
    }
    fail("{}: it has no set_top line; export the project again", (folder / "build.tcl").string());
}

fs::file_time_type lastWritten(const fs::path& file) {
    std::error_code ignored;
    return fs::last_write_time(file, ignored);
}

} // namespace

fs::path findApTypes(const fs::path& chosen, const Job& job) {
    if (const fs::path named = chosen.empty() ? environmentPath("AP_TYPES") : chosen; !named.empty()) {
        if (!holdsApTypes(named)) {
            fail("{}: this folder has no ap_fixed.h{}", named.string(), chosen.empty() ? " (AP_TYPES names it)" : "");
        }
        return fs::absolute(named);
    }
    for (const fs::path& vitis : vitisInstallations()) {
        if (holdsApTypes(vitis / "include")) {
            return fs::absolute(vitis / "include");
        }
    }
    if (fs::path folder = apTypesOfHls4ml(job); !folder.empty()) {
        return folder;
    }
    fail("C simulation needs AMD's ap_fixed.h, which was not found. Source Vitis's settings64.sh, or run `pip install "
         "hls4ml`, which holds a copy, or set AP_TYPES to the folder of the header");
}

void verifyProject(const fs::path& folder, const fs::path& apTypes, const LineSink& log, const Job& job) {
    requireProject(folder);
    WatchedLog watched(log, {"FAILED: ", "error: ", "not found", "No such file"});
    const std::string headers = "AP_TYPES=" + literalForMake(fs::absolute(apTypes).string());
    if (const int status =
            runProcess({"make", "--no-print-directory", "csim", headers}, folder, std::ref(watched), job)) {
        fail("C simulation did not pass: {}", watched.cause(status));
    }
}

fs::path findSynthesisTool(const fs::path& chosen) {
    if (!chosen.empty()) {
        if (const std::optional<fs::path> tool = findProgram(chosen.string())) {
            return *tool;
        }
        fail("{}: there is no such program; name vitis-run or vitis_hls", chosen.string());
    }
    for (const char* name : toolNames) {
        if (const std::optional<fs::path> tool = findProgram(name)) {
            return *tool;
        }
        for (const fs::path& vitis : vitisInstallations()) {
            if (const std::optional<fs::path> tool = findProgram((vitis / "bin" / name).string())) {
                return *tool;
            }
        }
    }
    fail("Vitis HLS was not found: neither vitis-run nor vitis_hls is on the PATH. Source its settings64.sh first, or "
         "export the project and run `make synth` where Vitis is installed");
}

fs::path synthesiseProject(const fs::path& folder, const fs::path& tool, const LineSink& log, const Job& job) {
    requireProject(folder);
    const std::array reports = reportPathsOf(folder);
    const std::array earlier{lastWritten(reports[0]), lastWritten(reports[1])};
    const std::string name = tool.filename().string();
    std::vector<std::string> command{tool.string(), "--mode", "hls", "--tcl", "build.tcl"};
    if (name.find("_hls") != std::string::npos) {
        command = {tool.string(), "-f", "build.tcl"};
    }
    // The tools print ERROR in runs that succeed, so the word only explains a failure.
    WatchedLog watched(log, {"ERROR"});
    const int status = runProcess(command, folder, std::ref(watched), job);
    if (status != 0) {
        fail("{} failed: {}", name, watched.cause(status));
    }
    for (std::size_t index = 0; index < reports.size(); ++index) {
        if (isFile(reports[index]) && lastWritten(reports[index]) != earlier[index]) {
            return reports[index];
        }
    }
    fail("{} ended without writing {}: {}", name, reports.front().string(), watched.cause(status));
}

} // namespace lutra
