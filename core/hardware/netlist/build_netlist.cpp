#include "core/hardware/netlist/build_netlist.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/netlist/node_lowering.hpp"
#include "core/hardware/netlist/prune.hpp"
#include "core/hardware/schedule/operations.hpp"

namespace lutra {

Netlist lowerToNetlist(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort,
                       const Job& job) {
    requireFewOperations(model, operationsByLayer(plan));
    const Program& program = plan.program;
    Netlist netlist;
    netlisting::Workshop workshop{netlisting::CellBuilder(netlist), portsOf(schedule.target.part.family), job.quiet()};
    const auto bounds = schedule.bounds ? schedule.bounds : std::make_shared<const ElementBounds>(plan);
    netlisting::NodeLowering lowering(plan, schedule, *bounds, effort, workshop);
    for (const Port& port : program.inputs) {
        netlist.inputs.push_back(lowering.input(port));
    }
    for (int node = 0; node < sizeOf(program.nodes); ++node) {
        job.report(static_cast<double>(node) / sizeOf(program.nodes));
        lowering.lower(program.nodes[node]);
    }
    for (const Port& port : program.outputs) {
        netlist.outputs.push_back(lowering.output(port));
    }
    return netlisting::pruned(netlist);
}

Netlist buildNetlist(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort,
                     const Job& job) {
    constexpr double loweringShare = 0.9;
    return pipelined(lowerToNetlist(model, plan, schedule, effort, job.part(0, loweringShare)), schedule.target,
                     job.part(loweringShare, 1));
}

} // namespace lutra
