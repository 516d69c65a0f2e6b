#include "core/hardware/estimate/cost_basis.hpp"

namespace lutra {

std::string_view nameOf(CostBasis basis) {
    if (basis.isQuick) {
        return basis.isCounted ? "quick count" : "quick estimate";
    }
    return basis.isCounted ? "counted" : "estimated";
}

CostBasis costBasisNamed(std::string_view name) {
    for (const CostBasis basis : {CostBasis{true, false}, {true, true}, {false, true}}) {
        if (nameOf(basis) == name) {
            return basis;
        }
    }
    return {};
}

std::string_view describe(CostBasis basis) {
    if (basis.isQuick) {
        return basis.isCounted ? "quick counts of the Verilog netlist, before its adder graphs are searched"
                               : "quick estimates of the HLS report, before the adder graphs are searched";
    }
    return basis.isCounted ? "counted in the Verilog netlist" : "estimates of the HLS report";
}

} // namespace lutra
