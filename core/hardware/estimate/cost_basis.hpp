#pragma once

#include <string_view>

namespace lutra {

/// What kind of figures a design's latency and resources are.
struct CostBasis {
    /// They are counted in the netlist of the Verilog back end. Otherwise they are estimates of the HLS report.
    bool isCounted = false;
    /// The search for small adder graphs has not been run.
    bool isQuick = false;

    bool operator==(const CostBasis&) const = default;
};

/// "estimated", "counted", "quick estimate" or "quick count".
std::string_view nameOf(CostBasis basis);
/// Any other text means estimated.
CostBasis costBasisNamed(std::string_view name);
/// "estimates of the HLS report", "counted in the Verilog netlist" and the like.
std::string_view describe(CostBasis basis);

} // namespace lutra
