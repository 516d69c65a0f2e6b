#pragma once

#include "core/hardware/reports/figures.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace lutra {

/// The step of a tool's flow that a figure comes from, or is an estimate of.
enum class ReportStage { Hls, Cosimulation, Synthesis, Implementation, Yosys };

/// For files: "hls", "cosim", "synthesis", "implementation", "yosys".
std::string_view nameOf(ReportStage stage);
/// For people: "HLS report", "Co-simulation", "Vivado synthesis", "Vivado implementation", "Yosys synthesis".
std::string_view labelOf(ReportStage stage);
std::optional<ReportStage> findReportStage(std::string_view name);

/// What a report says of the design or of one of its modules.
struct Measurement {
    /// Latency and II are the worst case.
    ReportedFigures figures;
    std::optional<std::int64_t> latencyMin;
    std::optional<std::int64_t> iiMin;
    std::optional<std::int64_t> uram;
};

struct ReportedModule {
    std::string instance;
    std::string module;
    Measurement measured;
};

/// One report file of Vitis HLS, Vivado HLS, Vivado or Yosys. Texts that it does not give are empty.
struct Report {
    ReportStage stage = ReportStage::Hls;
    /// "vitis_hls", "vivado_hls", "vivado" or "yosys".
    std::string tool;
    std::string version;
    std::string part;
    std::string top;
    std::optional<double> clockNs;
    std::optional<double> estimatedClockNs;
    Measurement total;
    /// What the part holds.
    Measurement available;
    /// Those that the top calls.
    std::vector<ReportedModule> modules;
    /// Of a co-simulation: "Verilog" or "VHDL".
    std::string rtl;
    /// A co-simulation's "Pass" or "Fail", or Vivado's design state, such as "Synthesized".
    std::string status;
};

/// Reads a C synthesis report (XML or text), a co-simulation report, a Vivado utilisation report or the count of
/// a Verilog project's `make synth`, whichever the text is. Throws an Error if it is none of them, or is cut short.
Report parseReport(std::string_view text);
/// The same; messages name the file.
Report readReport(const std::filesystem::path& path);

} // namespace lutra
