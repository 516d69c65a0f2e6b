#include "core/hardware/machine/machine.hpp"

#include "core/hardware/machine/kernel_builder.hpp"
#include "core/hardware/netlist/build_netlist.hpp"
#include "core/hardware/schedule/operations.hpp"

namespace lutra {
namespace {

Machine machineOfKernel(Kernel kernel) {
    Machine machine{.latency = kernel.latency,
                    .interval = kernel.interval,
                    .count = countKernel(kernel),
                    .longestStageNs = longestStageOf(kernel)};
    // The counter behind in_ready.
    machine.count.total += {.lut = ceilLog2(kernel.interval) + 2, .ff = ceilLog2(kernel.interval)};
    machine.form = std::move(kernel);
    return machine;
}

} // namespace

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
    if (schedule.target.io == IoType::Stream) {
        fail("The Verilog back end takes no stream; set io_type to parallel, or backend to vitis");
    }
    return isUnrolled(plan.program, schedule)
               ? machineOf(buildNetlist(model, plan, schedule, effort, job))
               : machineOfKernel(KernelBuilder(model, plan, schedule, effort, job).whole());
}

} // namespace lutra
