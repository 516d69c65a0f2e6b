#pragma once

#include "core/compile/lower/lower.hpp"
#include "core/hardware/netlist/build_netlist.hpp"
#include "tests/support/random_models.hpp"

namespace lutra::testing {

/// A design under the Verilog back end, with its netlist before pipelining.
struct LoweredDesign {
    LoweredDesign(const Model& model, Design design, GraphEffort effort = GraphEffort::Quick);

    /// With exactly so many cycles.
    Netlist inCycles(int cycles) const;
    Netlist atClock(double clockNs) const;
    /// Codes for the input ports: of any size, with many at the ends of their types.
    std::vector<PortCodes> samples(unsigned seed, int count) const;
    /// What the scalar twin makes of them.
    std::vector<PortCodes> expected(const std::vector<PortCodes>& samples) const;

    Plan plan;
    Schedule schedule;
    Netlist netlist;
};

bool isRecurrent(const Model& model);

} // namespace lutra::testing
