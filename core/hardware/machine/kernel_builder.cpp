#include "core/hardware/machine/kernel_builder.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/machine/feeds.hpp"
#include "core/hardware/machine/part_builder.hpp"
#include "core/hardware/machine/timetable.hpp"
#include "core/hardware/netlist/part_lowering.hpp"
#include "core/hardware/schedule/slices.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>

namespace lutra {
namespace {

using namespace folding;
using netlisting::Slicing;
using primitives::Scan;

/// For a kernel that is started for each step, and reads and writes what stands for these values of the Scan's node.
KernelOrder orderOfSteps(const Node& node, std::vector<ValueId> inputs, std::vector<ValueId> outputs,
                         const KernelTerms& terms) {
    const auto& scan = std::get<Scan>(node.primitive);
    if (const auto sequence = std::ranges::find(inputs, scan.sequence); sequence != inputs.end()) {
        *sequence = scan.step;
    }
    std::ranges::replace(outputs, node.output, scan.emitted);
    for (const Scan::State& state : scan.states) {
        std::ranges::replace(outputs, state.last, state.next);
    }
    return {
        .nodes = scan.body, .scan = &node, .inputs = std::move(inputs), .outputs = std::move(outputs), .terms = terms};
}

class KernelAssembler {
public:
    KernelAssembler(KernelSite& site, const KernelOrder& order)
        : site_(site), program_(site.plan.program), order_(order), tasks_(tasksOf(site, order)) {}

    Kernel run() && {
        for (const ValueId value : order_.inputs) {
            kernel_.inputs.push_back(addBus(value, value < noValue ? operandBus(value) : sliceBus(value)));
        }
        for (const KernelTask& task : tasks_.tasks) {
            for (const ValueId value : task.exports) {
                addBus(value, task.kind == KernelTask::Kind::Steps ? runningBus(*task.nodes.front()) : sliceBus(value));
            }
        }
        for (const KernelTask& task : tasks_.tasks) {
            kernel_.parts.push_back(partOf(task));
        }
        kernel_.outputs = busesOf(order_.outputs);
        addTimetable(kernel_, order_.terms);
        return std::move(kernel_);
    }

private:
    BusId addBus(ValueId key, const Bus& bus) {
        kernel_.buses.push_back(bus);
        return buses_[key] = sizeOf(kernel_.buses) - 1;
    }

    std::vector<BusId> busesOf(const std::vector<ValueId>& keys) const {
        std::vector<BusId> buses;
        for (const ValueId key : keys) {
            buses.push_back(buses_.at(key));
        }
        return buses;
    }

    /// The bounds repeat over the lanes.
    Bus boundedBus(ValueId value, int lanes, const std::vector<ElementBound>& bounds) const {
        Bus bus{value, site_.plan.typeOf(value), lanes};
        for (int lane = 0; lane < lanes; ++lane) {
            bus.liveBits += bounds[lane % bounds.size()].bits();
        }
        return bus;
    }

    Bus sliceBus(ValueId value) const {
        return boundedBus(value, order_.slicing.lanesOf(program_.sizeOf(value)),
                          netlisting::laneBoundsOf(program_, *site_.bounds, order_.slicing, value));
    }

    Bus operandBus(ValueId key) const {
        const Node& head = order_.nodes.front();
        const netlisting::OperandView view(program_, head, key == operandOf(0) ? 0 : 1);
        const int positions = order_.slicing.lanesOf(program_.sizeOf(head.output)) * order_.slicing.rounds /
                              pixelSizeOf(program_, head.output);
        return boundedBus(view.value(),
                          order_.head == KernelOrder::Head::Pixel ? pixelSizeOf(program_, view.value())
                                                                  : positions * view.width() / order_.slicing.pieces,
                          netlisting::operandBoundsOf(site_.plan, *site_.bounds, head, view.value(), order_.slicing));
    }

    Bus runningBus(const Node& node) const {
        Bus bus{accumulatorOf(node), netlisting::runningTypeOf(site_.plan, node),
                order_.slicing.lanesOf(program_.sizeOf(node.output))};
        bus.liveBits = bus.bits();
        return bus;
    }

    KernelPart partOf(const KernelTask& task) {
        const LayerId layer = task.nodes.empty() ? program_.values[task.exports[0]].layer : task.nodes[0]->layer;
        KernelPart part{.layer = layer, .outputs = busesOf(task.exports)};
        std::vector<ValueId> reads;
        if (task.kind != KernelTask::Kind::Loop) {
            part.work = datapathOf(site_, order_, tasks_, task, layer, reads);
        } else {
            const Node& head = *task.nodes.front();
            Repetition loop = factorsOf(program_, head) ? loopOfProduct(task, reads)
                              : bodyOf(head).empty()    ? loopOfElements(task, reads)
                                                        : loopOfScan(task, reads);
            for (int index = 0; index < sizeOf(reads); ++index) {
                traceBack(reads[index], loop.feeds[index].places);
            }
            part.work = std::move(loop);
        }
        part.inputs = busesOf(reads);
        return part;
    }

    /// Replaces a value and its elements by those that they are moved from.
    void traceBack(ValueId& value, std::vector<int>& elements) const {
        for (auto found = tasks_.moves.find(value); found != tasks_.moves.end(); found = tasks_.moves.find(value)) {
            const auto& move = std::get<primitives::Move>(found->second->primitive);
            const std::vector<int> sources = moveSources(move, program_.shapeOf(move.input));
            for (int& element : elements) {
                element = element < 0 ? element : sources[element];
            }
            value = move.input;
        }
    }

    Repetition loopOfProduct(const KernelTask& task, std::vector<ValueId>& reads) {
        const Node& head = *task.nodes.front();
        const ProductSchedule& product = site_.schedule.productOf(head.output);
        const ProductFold fold = foldOf(program_, site_.schedule, order_.slicing, head);
        const int pieces = order_.slicing.pieces;
        Repetition loop = repetitionOfProduct(program_, head, fold, product.parallel, order_.gathers(head), pieces);
        KernelOrder inner{.nodes = {&head, task.nodes.size()},
                          .slicing = {.turns = order_.slicing.turns * loop.passes(),
                                      .rounds = fold.rounds,
                                      .outputs = fold.rounds > 1 ? product.outputs : 1,
                                      .pieces = pieces},
                          .head = KernelOrder::Head::Gathered,
                          .outputs = task.exports,
                          .terms = {.inputsStay = true}};
        for (const int side : variableSidesOf(program_, head)) {
            inner.inputs.push_back(operandOf(side));
            reads.push_back(order_.gathers(head) ? operandOf(side)
                                                 : netlisting::OperandView(program_, head, side).value());
        }
        for (const ValueId value : task.exports) {
            loop.harvests.push_back(harvestOf(program_, value, inner.slicing, loop.passes()));
        }
        loop.body = std::make_shared<const Kernel>(KernelAssembler(site_, inner).run());
        return loop;
    }

    Repetition loopOfElements(const KernelTask& task, std::vector<ValueId>& reads) {
        const Slicing slicing{.turns = order_.slicing.turns * task.passes};
        Repetition loop{.counts = {task.passes}};
        std::set<ValueId> known;
        for (const Node* node : task.nodes) {
            for (const ValueId value : inputsOf(*node)) {
                if (!program_.isConstant(value) && known.insert(value).second) {
                    reads.push_back(value);
                    const int size = program_.sizeOf(value);
                    loop.feeds.push_back(size < slicing.turns ? stillFeed(1, 1)
                                                              : slicingFeed(task.passes, slicing.lanesOf(size)));
                }
            }
            known.insert(node->output);
        }
        for (const ValueId value : task.exports) {
            loop.harvests.push_back(harvestOf(program_, value, slicing, task.passes));
        }
        const KernelOrder inner{.nodes = {task.nodes.front(), task.nodes.back() + 1},
                                .slicing = slicing,
                                .inputs = reads,
                                .outputs = task.exports,
                                .terms = {.inputsStay = true},
                                .isElementLoop = true};
        loop.body = std::make_shared<const Kernel>(KernelAssembler(site_, inner).run());
        return loop;
    }

    Repetition loopOfScan(const KernelTask& task, std::vector<ValueId>& reads) {
        const Node& node = *task.nodes.front();
        const auto& scan = std::get<Scan>(node.primitive);
        const int steps = stepsOf(program_, node);
        Repetition loop{.counts = {steps},
                        .feeds = {slicingFeed(steps, program_.sizeOf(scan.step), scan.readsBackwards)}};
        reads = {scan.sequence};
        for (const Scan::State& state : scan.states) {
            if (state.initial != noValue && !program_.isConstant(state.initial)) {
                reads.push_back(state.initial);
                loop.feeds.push_back(stillFeed(program_.sizeOf(state.initial), 1));
            }
        }
        for (const ValueId value : task.exports) {
            const int passes = value == node.output ? steps : 1;
            loop.harvests.push_back(
                {passes, inOrderOfSteps(passes, program_.sizeOf(value) / passes, scan.writesBackwards)});
        }
        const KernelOrder inner = orderOfSteps(node, reads, task.exports, {.inputsStay = true});
        loop.body = std::make_shared<const Kernel>(KernelAssembler(site_, inner).run());
        return loop;
    }

    KernelSite& site_;
    const Program& program_;
    const KernelOrder& order_;
    KernelTasks tasks_;
    Kernel kernel_;
    /// By value, or by operandOf().
    std::map<ValueId, BusId> buses_;
};

} // namespace

KernelBuilder::KernelBuilder(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort,
                             const Job& job)
    : site_(std::make_shared<KernelSite>(
          KernelSite{model, plan, schedule, effort, job.quiet(),
                     schedule.bounds ? schedule.bounds : std::make_shared<const ElementBounds>(plan),
                     std::vector<std::int64_t>(model.layers.size())})) {}

Kernel KernelBuilder::whole() {
    const Program& program = site_->plan.program;
    KernelOrder order{.nodes = program.nodes};
    std::ranges::transform(program.inputs, std::back_inserter(order.inputs), &Port::value);
    std::ranges::transform(program.outputs, std::back_inserter(order.outputs), &Port::value);
    return KernelAssembler(*site_, order).run();
}

Kernel KernelBuilder::ofStage(const Stage& stage, const KernelTerms& terms) {
    KernelOrder order{.nodes = stage.nodesIn(site_->plan.program), .slicing = {.turns = stage.trips}, .terms = terms};
    const auto valueOf = [&](int link) { return site_->schedule.links[link].value; };
    std::ranges::transform(stage.inputs, std::back_inserter(order.inputs), valueOf);
    std::ranges::transform(stage.outputs, std::back_inserter(order.outputs), valueOf);
    switch (stage.kind) {
    case Stage::Kind::Slices:
    case Stage::Kind::Fork:
        break;
    case Stage::Kind::LineBuffer:
        order.head = KernelOrder::Head::Gathered;
        order.inputs = {operandOf(0)};
        break;
    case Stage::Kind::Fold:
        order.head = KernelOrder::Head::Pixel;
        order.inputs = {operandOf(0)};
        order.slicing.feeds = cellCount(*slidingWindowOf(order.nodes.front()));
        break;
    case Stage::Kind::Resample:
        order.inputs = {order.nodes.front().output};
        order.nodes = order.nodes.subspan(1);
        break;
    case Stage::Kind::Scan:
        order = orderOfSteps(order.nodes.front(), order.inputs, order.outputs, terms);
        break;
    }
    return KernelAssembler(*site_, order).run();
}

Kernel KernelBuilder::ofPieces(std::span<const Node> nodes, int pieces, const KernelTerms& terms) {
    const KernelOrder order{.nodes = nodes,
                            .slicing = {.pieces = pieces},
                            .head = KernelOrder::Head::Gathered,
                            .inputs = {operandOf(0)},
                            .outputs = {nodes.back().output},
                            .terms = terms};
    return KernelAssembler(*site_, order).run();
}

} // namespace lutra
