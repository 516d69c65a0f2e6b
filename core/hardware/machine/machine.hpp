#pragma once

#include "core/base/job.hpp"
#include "core/hardware/machine/kernel.hpp"
#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// What the Verilog back end builds of a Schedule. The same object is counted, timed and printed.
struct Machine {
    /// A Netlist if the design is fully unrolled, and else under io_parallel one Kernel.
    std::variant<Netlist, Kernel> form;
    /// In cycles, as a simulation counts them whose inputs are always ready and whose outputs are never stalled.
    std::int64_t latency = 0;
    std::int64_t interval = 1;
    NetlistCount count;
    /// An estimate of the slowest path between registers or ports.
    double longestStageNs = 0;
};

/// Needs only the outline of a Schedule. Throws an Error that names a layer and the settings that help if the hardware
/// is too large.
Machine buildMachine(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort,
                     const Job& job = {});
Machine machineOf(Netlist netlist);

} // namespace lutra
