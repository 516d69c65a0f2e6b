#include "core/hardware/machine/machine.hpp"

#include "core/hardware/netlist/build_netlist.hpp"

namespace lutra {

Machine machineOf(Netlist netlist) {
    Machine machine{
        .latency = netlist.latency, .count = countNetlist(netlist), .longestStageNs = netlist.longestStageNs};
    // The valid bit.
    machine.count.total.ff += netlist.latency;
    machine.form = std::move(netlist);
    return machine;
}

Machine buildMachine(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort,
                     const Job& job) {
    return machineOf(buildNetlist(model, plan, schedule, effort, job));
}

} // namespace lutra
