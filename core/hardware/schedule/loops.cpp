#include "core/hardware/schedule/loops.hpp"

#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// A streamed slice with more elements than this is kept in a memory.
constexpr int mostStreamedRegisters = 1024;
/// A pipeline spells out each of its transfers, so a step with more words loops over them instead.
constexpr int mostPipelinedWords = 8;
constexpr int memoryPorts = 2;

using Traffic = std::vector<StepTraffic>;

/// Nested loops, outermost first. A step reads where all of them read, and writes where all of them write.
struct LoopNest {
    int repeats = 1;
    std::vector<Traffic> axes;
};

LoopNest windowNest(const Shape& input, const Window& window) {
    LoopNest nest{.repeats = elementCount(input, 0, sizeOf(input) - 1 - sizeOf(window))};
    const Shape lengths = spatialShapeOf(input, window);
    for (int index = 0; index < sizeOf(window); ++index) {
        const WindowAxis& axis = window[index];
        Traffic& along = nest.axes.emplace_back();
        for (int position = -axis.padBefore; position < lengths[index] + axis.padAfter; ++position) {
            const int start = position + axis.padBefore + 1 - axis.span();
            along.push_back({position >= 0 && position < lengths[index], start >= 0 && start % axis.stride == 0});
        }
    }
    return nest;
}

LoopNest resampleNest(const Shape& input, const primitives::Move& move) {
    LoopNest nest;
    for (int axis = 0; axis + 1 < sizeOf(input); ++axis) {
        Traffic& along = nest.axes.emplace_back();
        for (const ResampleStep& step : resampleSteps(move.axes[axis].positions, input[axis])) {
            along.push_back({step.reads(), step.writes()});
        }
    }
    return nest;
}

LoopNest nestOf(const Program& program, const Stage& stage) {
    if (stage.kind != Stage::Kind::LineBuffer && stage.kind != Stage::Kind::Resample) {
        return {.repeats = stage.trips};
    }
    const Node& head = program.nodes[stage.head];
    const Shape& input = program.shapeOf(streamedInputOf(head));
    return stage.kind == Stage::Kind::Resample ? resampleNest(input, std::get<primitives::Move>(head.primitive))
                                               : windowNest(input, *slidingWindowOf(head));
}

StepRange rangeOf(const LoopNest& nest, bool StepTraffic::* does) {
    StepRange range{.last = nest.repeats - 1};
    for (const Traffic& axis : nest.axes) {
        const auto before = std::ranges::find(axis, true, does) - axis.begin();
        const auto upTo = axis.rend() - std::ranges::find(axis.rbegin(), axis.rend(), true, does);
        range = {range.first * sizeOf(axis) + static_cast<int>(before),
                 range.last * sizeOf(axis) + static_cast<int>(upTo) - 1};
    }
    return range;
}

/// What lies inside the outermost axis that repeats a position is held, to be written again.
int heldPixelsOf(const Shape& input, const primitives::Move& move) {
    for (int axis = 0; axis + 1 < sizeOf(input); ++axis) {
        const std::vector<ResampleStep> steps = resampleSteps(move.axes[axis].positions, input[axis]);
        if (std::ranges::count(steps, ResampleStep::Action::Repeat, &ResampleStep::action) > 0) {
            return elementCount(input, axis + 1, sizeOf(input) - 1);
        }
    }
    return 1;
}

class LoopPlanner {
public:
    LoopPlanner(const Plan& plan, const Schedule& schedule, Stage& stage)
        : program_(plan.program), schedule_(schedule), stage_(stage) {}

    void plan() {
        countSteps();
        countWords();
        const std::span<const Node> nodes = stage_.nodesIn(program_);
        switch (stage_.kind) {
        case Stage::Kind::Slices:
        case Stage::Kind::Fork:
            for (const int link : stage_.inputs) {
                place(schedule_.links[link].value, stage_.trips);
            }
            planNodes(nodes, stage_.trips);
            break;
        case Stage::Kind::Resample:
            stage_.heldPixels = heldPixelsOf(program_.shapeOf(streamedInputOf(nodes.front())),
                                             std::get<primitives::Move>(nodes.front().primitive));
            planNodes(nodes, stage_.trips);
            break;
        case Stage::Kind::LineBuffer:
            planNodes(nodes, stage_.trips);
            break;
        case Stage::Kind::Fold:
            planNodes(nodes, stage_.trips);
            stage_.loops[nodes.front().output] = {cellCount(*slidingWindowOf(nodes.front())), wordsOfPixel()};
            return;
        case Stage::Kind::Scan:
            planScan(std::get<primitives::Scan>(nodes.front().primitive));
            return;
        }
        choosePipeline();
    }

private:
    void countSteps() {
        const LoopNest nest = nestOf(program_, stage_);
        Shape counts{nest.repeats};
        for (const Traffic& axis : nest.axes) {
            counts.push_back(sizeOf(axis));
        }
        stage_.steps = elementCount(counts);
        stage_.reading = rangeOf(nest, &StepTraffic::reads);
        stage_.writing = rangeOf(nest, &StepTraffic::writes);
    }

    int wordsOfPixel() const {
        return pixelSizeOf(program_, streamedInputOf(program_.nodes[stage_.head])) /
               schedule_.links[stage_.inputs.front()].lanes;
    }

    void countWords() {
        const bool takesPixels = stage_.kind == Stage::Kind::LineBuffer || stage_.kind == Stage::Kind::Resample;
        for (const int link : stage_.inputs) {
            stage_.wordsRead =
                std::max(stage_.wordsRead, takesPixels ? wordsOfPixel() : schedule_.links[link].words / stage_.trips);
        }
        bool writesSteps = stage_.kind != Stage::Kind::Scan;
        for (const int link : stage_.outputs) {
            stage_.wordsWritten = std::max(stage_.wordsWritten, schedule_.links[link].words / stage_.trips);
            writesSteps = writesSteps || schedule_.links[link].value == program_.nodes[stage_.head].output;
        }
        if (!writesSteps) {
            stage_.writing.first = stage_.writing.last;
        }
    }

    void place(ValueId value, int trips, bool hasArray = true) {
        const int size = program_.sizeOf(value) / trips;
        const int pixel = pixelSizeOf(program_, value);
        if (schedule_.target.io == IoType::Stream && size > mostStreamedRegisters && size > pixel) {
            stage_.memories[value] = {.lanes = pixel, .words = ceilDivide(size, pixel), .hasArray = hasArray};
        }
    }

    /// Whether the value lives only inside the loop of these nodes.
    bool staysInside(ValueId value, std::span<const Node> run) const {
        const auto reads = [&](const Node& node) { return std::ranges::count(inputsOf(node), value) > 0; };
        const std::span<const Node> nodes = stage_.nodesIn(program_);
        return std::ranges::count_if(run, reads) == std::ranges::count_if(nodes, reads) &&
               std::ranges::none_of(stage_.outputs, [&](int link) { return schedule_.links[link].value == value; });
    }

    void planNodes(std::span<const Node> nodes, int trips) {
        while (!nodes.empty()) {
            const std::span<const Node> run = firstRunOf(program_, nodes);
            for (const Node& node : run) {
                for (const ValueId value : outputsOf(node)) {
                    const bool isAlias = value != node.output || isReshape(program_, node);
                    place(value, trips, !isAlias && !(&node != &run.back() && staysInside(value, run)));
                }
            }
            if (std::optional<InnerLoop> loop = loopOf(run.back(), trips)) {
                for (const Node& node : run) {
                    loop->continues = &node != &run.front();
                    stage_.loops[node.output] = *loop;
                }
            }
            nodes = nodes.subspan(run.size());
        }
    }

    void planScan(const primitives::Scan& scan) {
        hasScan_ = true;
        place(scan.step, 1);
        for (const primitives::Scan::State& state : scan.states) {
            place(state.current, 1);
        }
        planNodes(scan.body, 1);
    }

    /// The cycles in which so many pixels of a value can be fetched, or stored.
    int fetchCycles(ValueId value, int pixels) const {
        return stage_.memories.contains(value) ? ceilDivide(pixels, memoryPorts) : 1;
    }

    /// One position reads so many pixels of the value `fetched`.
    InnerLoop productLoop(const Node& node, int trips, ValueId fetched, int pixels) const {
        const ProductSchedule& product = schedule_.productOf(node.output);
        const int fetch = fetchCycles(fetched, pixels * product.parallel);
        const int store = fetchCycles(node.output, product.parallel);
        return {.passes = product.positions / trips / product.parallel,
                .interval = product.isRolled() ? std::nullopt : std::optional(std::max({product.reuse, fetch, store}))};
    }

    std::optional<InnerLoop> loopOf(const Node& node, int trips) {
        using namespace primitives;
        using Found = std::optional<InnerLoop>;
        const auto memory = stage_.memories.find(node.output);
        const auto ifInMemory = [&](int passes) {
            return memory != stage_.memories.end() ? Found({.passes = passes, .interval = 1}) : std::nullopt;
        };
        const auto pixels = [&] {
            return ceilDivide(program_.sizeOf(node.output) / trips, pixelSizeOf(program_, node.output));
        };
        return std::visit(
            Overloaded{
                [&](const Contract& p) { return Found(productLoop(node, trips, p.input, cellCount(p.window))); },
                [&](const MatMul& p) {
                    return Found(productLoop(node, trips, p.right, program_.shapeOf(p.left).back()));
                },
                [&](const Reduce& p) {
                    return stage_.memories.contains(p.input)
                               ? Found({.passes = pixels(), .interval = fetchCycles(p.input, cellCount(p.window))})
                               : std::nullopt;
                },
                [&](const Move&) {
                    return isReshape(program_, node) ? std::nullopt : ifInMemory(program_.sizeOf(node.output) / trips);
                },
                [&](const OneOf<Elementwise, Table, Concat, Gather> auto&) { return ifInMemory(pixels()); },
                [&](const Scan& scan) {
                    planScan(scan);
                    return Found();
                }},
            node.primitive);
    }

    /// A stage is one pipeline unless a step holds a loop or a memory.
    void choosePipeline() {
        int interval = std::max(stage_.wordsRead, stage_.wordsWritten);
        if (hasScan_ || !stage_.memories.empty() || interval > mostPipelinedWords) {
            return;
        }
        for (const auto& [output, loop] : stage_.loops) {
            if (loop.passes > 1 || !loop.interval) {
                return;
            }
            interval = std::max(interval, *loop.interval);
        }
        stage_.interval = interval;
        stage_.flushes = schedule_.target.io == IoType::Stream && stage_.steps == 1 &&
                         (stage_.kind == Stage::Kind::Slices || stage_.isFork());
    }

    const Program& program_;
    const Schedule& schedule_;
    Stage& stage_;
    bool hasScan_ = false;
};

} // namespace

void addLoops(const Plan& plan, const Schedule& schedule, Stage& stage) {
    LoopPlanner(plan, schedule, stage).plan();
}

std::vector<StepTraffic> trafficOf(const Program& program, const Stage& stage) {
    const LoopNest nest = nestOf(program, stage);
    Traffic all(nest.repeats);
    for (const Traffic& axis : nest.axes) {
        Traffic finer;
        finer.reserve(all.size() * axis.size());
        for (const StepTraffic outer : all) {
            for (const StepTraffic inner : axis) {
                finer.push_back({outer.reads && inner.reads, outer.writes && inner.writes});
            }
        }
        all = std::move(finer);
    }
    return all;
}

} // namespace lutra
