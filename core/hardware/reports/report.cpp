#include "core/hardware/reports/report.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/hardware/reports/formats.hpp"

namespace lutra {
namespace {

constexpr std::uintmax_t maxReportBytes = std::uintmax_t{256} << 20;

struct StageName {
    ReportStage stage;
    std::string_view name;
    std::string_view label;
};

/// In the order of the enumeration.
constexpr std::array stageNames{StageName{ReportStage::Hls, "hls", "HLS report"},
                                StageName{ReportStage::Cosimulation, "cosim", "Co-simulation"},
                                StageName{ReportStage::Synthesis, "synthesis", "Vivado synthesis"},
                                StageName{ReportStage::Implementation, "implementation", "Vivado implementation"},
                                StageName{ReportStage::Yosys, "yosys", "Yosys synthesis"}};

} // namespace

std::string_view nameOf(ReportStage stage) {
    return stageNames[static_cast<std::size_t>(stage)].name;
}

std::string_view labelOf(ReportStage stage) {
    return stageNames[static_cast<std::size_t>(stage)].label;
}

std::optional<ReportStage> findReportStage(std::string_view name) {
    for (const StageName& entry : stageNames) {
        if (entry.name == name) {
            return entry.stage;
        }
    }
    return std::nullopt;
}

Report parseReport(std::string_view text) {
    const auto has = [&](std::string_view words) { return text.find(words) != std::string_view::npos; };
    if (trimmed(text).starts_with('<') || text.starts_with("\xEF\xBB\xBF<")) {
        return reports::parseSynthesisXml(text);
    }
    if (has("after synthesis in Yosys")) {
        return reports::parseYosysCount(text);
    }
    if (has("HLS Report for")) {
        return reports::parseSynthesisText(text);
    }
    if (has("Synthesis Summary Report")) {
        return reports::parseSynthesisSummary(text);
    }
    if (has("Utilization Design Information")) {
        return reports::parseUtilisation(text);
    }
    if (has("Simulation tool") || (has("RTL") && has("Status") && has("Verilog|"))) {
        return reports::parseCosimulation(text);
    }
    fail("it is not a C synthesis report (csynth.xml or .rpt), a co-simulation report, a Vivado utilisation report or "
         "a count by Yosys");
}

Report readReport(const std::filesystem::path& path) {
    const std::string text = readFile(path, maxReportBytes);
    try {
        return parseReport(text);
    } catch (const Error& error) {
        fail("{}: {}", path.string(), error.what());
    }
}

} // namespace lutra
