#pragma once

#include "core/base/job.hpp"
#include "core/hardware/machine/kernel.hpp"
#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

struct StreamNetwork;

/// What the Verilog back end builds of a Schedule. The same object is counted, timed and printed.
struct Machine {
    /// A Netlist if the design is fully unrolled, else under io_parallel one Kernel, and under io_stream a network.
    std::variant<Netlist, Kernel, std::shared_ptr<const StreamNetwork>> form;
    /// In cycles, as a simulation counts them whose inputs are always ready and whose outputs are never stalled.
    std::int64_t latency = 0;
    std::int64_t interval = 1;
    NetlistCount count;
    /// An estimate of the slowest path between registers or ports.
    double longestStageNs = 0;
    /// The FIFO depths that were left to it, layer by layer.
    std::vector<EffectiveSetting> settings;

    /// Null under io_parallel.
    const StreamNetwork* streams() const;
};

/// Needs only the outline of a Schedule. Throws an Error that names a layer and the settings that help if the hardware
/// is too large.
Machine buildMachine(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort,
                     const Job& job = {});
Machine machineOf(Netlist netlist);

} // namespace lutra
