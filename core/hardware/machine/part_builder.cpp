#include "core/hardware/machine/part_builder.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/netlist/build_netlist.hpp"
#include "core/hardware/netlist/part_lowering.hpp"
#include "core/hardware/netlist/prune.hpp"
#include "core/hardware/schedule/operations.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>

namespace lutra::folding {
namespace {

class DatapathBuilder {
public:
    DatapathBuilder(KernelSite& site, const KernelOrder& order, const KernelTasks& all, int steps,
                    std::vector<ValueId>& reads)
        : site_(site), program_(site.plan.program), order_(order), all_(all), reads_(reads), path_{.steps = steps},
          workshop_{netlisting::CellBuilder(netlist_), portsOf(site.schedule.target.part.family), site.job},
          lowering_(site.plan, site.schedule, *site.bounds, site.effort, workshop_,
                    {order.slicing.turns, order.slicing.rounds, order.slicing.outputs, order.slicing.feeds * steps,
                     order.slicing.pieces}) {}

    Datapath run(const KernelTask& task, LayerId layer) && {
        workshop_.cells.source = {layer};
        if (task.kind == KernelTask::Kind::Steps) {
            addSteps(*task.nodes.front());
        } else {
            addLogic(task);
        }
        finish();
        return std::move(path_);
    }

private:
    void read(ValueId key, NetPort port) {
        reads_.push_back(key);
        netlist_.inputs.push_back(std::move(port));
    }

    void fetch(ValueId value) {
        if (value == noValue || program_.isConstant(value) || !known_.insert(value).second) {
            return;
        }
        if (const auto move = all_.moves.find(value); move != all_.moves.end()) {
            fetch(streamedInputOf(*move->second));
            lowering_.lower(*move->second);
        } else {
            read(value, lowering_.sliceIn(value));
        }
    }

    void fetchOperands(const Node& node) {
        if (order_.gathers(node)) {
            for (const int side : variableSidesOf(program_, node)) {
                read(operandOf(side), lowering_.operandIn(node, side));
            }
            return;
        }
        for (const ValueId value : inputsOf(node)) {
            workshop_.cells.source = {node.layer};
            fetch(value);
        }
    }

    void spend(const Node& node, std::int64_t operations) {
        site_.operations[node.layer] += operations;
        requireFewOperations(site_.model, site_.operations);
    }

    bool isFold(const Node& node) const { return order_.head == KernelOrder::Head::Pixel && order_.gathers(node); }

    void addSteps(const Node& node) {
        if (isFold(node)) {
            auto [pixel, before, after] = lowering_.stepOfFold(node);
            read(operandOf(0), std::move(pixel));
            read(accumulatorOf(node), std::move(before));
            netlist_.outputs = {std::move(after)};
            return;
        }
        const ProductSchedule& product = site_.schedule.productOf(node.output);
        spend(node, product.strategy == Strategy::Distributed
                        ? operationsOf(site_.plan, node) / order_.slicing.turns
                        : std::int64_t{product.parallel} * std::max(product.multipliers, product.inputs));
        fetchOperands(node);
        netlist_.outputs = {lowering_.stepOfSums(node, path_.steps)};
        path_.shift = lowering_.shift();
        if (order_.slicing.pieces > 1) {
            path_.pieces = order_.slicing.pieces;
            path_.rounds = order_.slicing.rounds;
        }
    }

    void addLogic(const KernelTask& task) {
        for (const auto& state : task.startsStates ? order_.states() : decltype(order_.states())()) {
            fetch(state.initial);
            read(state.next, lowering_.carryIn(state, stepsOf(program_, *order_.scan)));
            known_.insert(state.current);
        }
        for (const Node* node : task.nodes) {
            workshop_.cells.source = {node->layer};
            if (order_.carriesOn(*node) || foldOf(program_, site_.schedule, order_.slicing, *node).steps > 1) {
                read(accumulatorOf(*node), lowering_.finish(*node));
            } else {
                spend(*node, operationsOf(site_.plan, *node) / order_.slicing.turns);
                fetchOperands(*node);
                lowering_.lower(*node);
            }
            known_.insert(node->output);
        }
        for (const ValueId value : task.exports) {
            netlist_.outputs.push_back(lowering_.sliceOut(value));
        }
    }

    void finish() {
        for (const auto& [counter, bits] : lowering_.counters()) {
            path_.counters.push_back(counter);
            netlist_.inputs.push_back({.type = {sizeOf(bits), sizeOf(bits), false}, .elements = {bits}});
        }
        Target target = site_.schedule.target;
        target.cycles.reset();
        path_.netlist = netlisting::pruned(netlist_);
        if (path_.netlist.cells.empty()) {
            path_.netlist.latency = 1;
        } else {
            path_.netlist = pipelined(path_.netlist, target, site_.job);
        }
    }

    KernelSite& site_;
    const Program& program_;
    const KernelOrder& order_;
    const KernelTasks& all_;
    std::vector<ValueId>& reads_;
    Datapath path_;
    Netlist netlist_;
    netlisting::Workshop workshop_;
    netlisting::PartLowering lowering_;
    std::set<ValueId> known_;
};

} // namespace

Datapath datapathOf(KernelSite& site, const KernelOrder& order, const KernelTasks& all, const KernelTask& task,
                    LayerId layer, std::vector<ValueId>& reads) {
    const int steps = task.kind == KernelTask::Kind::Steps
                          ? foldOf(site.plan.program, site.schedule, order.slicing, *task.nodes.front()).steps
                          : 1;
    return DatapathBuilder(site, order, all, steps, reads).run(task, layer);
}

} // namespace lutra::folding
