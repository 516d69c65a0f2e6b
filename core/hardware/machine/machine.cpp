#include "core/hardware/machine/machine.hpp"

#include "core/hardware/machine/kernel_builder.hpp"
#include "core/hardware/netlist/build_netlist.hpp"
#include "core/hardware/schedule/operations.hpp"
#include "core/hardware/stream/stream_machine.hpp"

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

const StreamNetwork* Machine::streams() const {
    const auto* network = std::get_if<std::shared_ptr<const StreamNetwork>>(&form);
    return network != nullptr ? network->get() : nullptr;
}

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
        return buildStreamMachine(model, plan, schedule, effort, job);
    }
    return isUnrolled(plan.program, schedule)
               ? machineOf(buildNetlist(model, plan, schedule, effort, job))
               : machineOfKernel(KernelBuilder(model, plan, schedule, effort, job).whole());
}

} // namespace lutra
