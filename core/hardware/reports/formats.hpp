#pragma once

#include "core/hardware/reports/report.hpp"

/// One reader for each kind of file. Each throws an Error if the figures that its kind always has are missing.
namespace lutra::reports {

Report parseSynthesisXml(std::string_view text);
/// NAME_csynth.rpt, the report of one function.
Report parseSynthesisText(std::string_view text);
/// Vitis's csynth.rpt, which lists all functions in one table.
Report parseSynthesisSummary(std::string_view text);
Report parseCosimulation(std::string_view text);
/// Of Vivado's report_utilization, plain or -hierarchical.
Report parseUtilisation(std::string_view text);
/// What `make synth` writes in a Verilog project.
Report parseYosysCount(std::string_view text);

} // namespace lutra::reports
