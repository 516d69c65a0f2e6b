#include "core/hardware/schedule/fifo_depths.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace lutra {
namespace {

using Kind = Stage::Kind;

/// A pipelined loop makes all reads of an iteration at once, and all writes, where the model takes them in turn.
constexpr int spareWords = 2;
/// Generous guesses at the cycles that a pipeline takes.
constexpr int cyclesPerNode = 2;
constexpr int cyclesPerProduct = 8;

/// What one iteration of a stage's loop does.
struct Iteration {
    bool reads = true;
    bool writes = true;
};
using Iterations = std::vector<Iteration>;

/// Nested loops read where all of them read, and write where all of them write.
Iterations nested(const Iterations& outer, const Iterations& inner) {
    Iterations all;
    all.reserve(outer.size() * inner.size());
    for (const Iteration a : outer) {
        for (const Iteration b : inner) {
            all.push_back({a.reads && b.reads, a.writes && b.writes});
        }
    }
    return all;
}

Iterations windowIterations(const Shape& input, const Window& window) {
    Iterations all(elementCount(input, 0, sizeOf(input) - 1 - sizeOf(window)));
    const Shape lengths = spatialShapeOf(input, window);
    for (int index = 0; index < sizeOf(window); ++index) {
        const WindowAxis& axis = window[index];
        Iterations along;
        for (int position = -axis.padBefore; position < lengths[index] + axis.padAfter; ++position) {
            const int start = position + axis.padBefore + 1 - axis.span();
            along.push_back({position >= 0 && position < lengths[index], start >= 0 && start % axis.stride == 0});
        }
        all = nested(all, along);
    }
    return all;
}

Iterations resampleIterations(const Shape& input, const primitives::Move& move) {
    Iterations all(1);
    for (int axis = 0; axis + 1 < sizeOf(input); ++axis) {
        Iterations along;
        for (const ResampleStep& step : resampleSteps(move.axes[axis].positions, input[axis])) {
            along.push_back({step.reads(), step.writes()});
        }
        all = nested(all, along);
    }
    return all;
}

Iterations iterationsOf(const Program& program, const Stage& stage) {
    if (stage.kind == Kind::Slices || stage.kind == Kind::Scan) {
        return Iterations(stage.trips);
    }
    const Node& head = program.nodes[stage.head];
    const Shape& input = program.shapeOf(streamedInputOf(head));
    return stage.kind == Kind::Resample ? resampleIterations(input, std::get<primitives::Move>(head.primitive))
                                        : windowIterations(input, *windowOf(head));
}

/// The iterations that are in a stage's pipeline at once. They stay there while it waits for its next input.
int iterationsInFlight(const Program& program, const Schedule& schedule, const Stage& stage) {
    if (stage.kind == Kind::Scan) {
        return 0;
    }
    int cycles = 1;
    int interval = 1;
    for (int index = stage.firstNode; index < stage.endNode; ++index) {
        const Node& node = program.nodes[index];
        cycles += isReshape(program, node) ? 0 : cyclesPerNode;
        if (std::holds_alternative<primitives::Contract>(node.primitive) ||
            std::holds_alternative<primitives::MatMul>(node.primitive)) {
            cycles += cyclesPerProduct;
            interval = std::max(interval, schedule.productOf(node.output).reuse);
        }
    }
    return ceilDivide(cycles, interval);
}

struct Access {
    int link = 0;
    int words = 0;
};

/// The reads and writes of a stage, in order, if each iteration writes only after `lag` later ones have read.
std::vector<Access> accessesOf(const Program& program, const Dataflow& flow, const Stage& stage, int lag) {
    const Iterations iterations = iterationsOf(program, stage);
    const int count = sizeOf(iterations);
    const auto reading =
        static_cast<int>(std::count_if(iterations.begin(), iterations.end(), [](Iteration i) { return i.reads; }));
    const Node* scan = stage.kind == Kind::Scan ? &program.nodes[stage.head] : nullptr;
    std::vector<Access> accesses;
    std::vector<Access> reads;
    std::vector<Access> writes;
    std::vector<Access> lastStates;
    for (const int link : stage.inputs) {
        const bool isState = scan != nullptr && flow.links[link].value != streamedInputOf(*scan);
        (isState ? accesses : reads).push_back({link, flow.links[link].words / (isState ? 1 : reading)});
    }
    for (const int link : stage.outputs) {
        const bool isState = scan != nullptr && flow.links[link].value != scan->output;
        (isState ? lastStates : writes).push_back({link, flow.links[link].words / (isState ? 1 : stage.trips)});
    }
    for (int index = 0; index < count + lag; ++index) {
        if (index < count && iterations[index].reads) {
            accesses.insert(accesses.end(), reads.begin(), reads.end());
        }
        if (index >= lag && iterations[index - lag].writes) {
            accesses.insert(accesses.end(), writes.begin(), writes.end());
        }
    }
    accesses.insert(accesses.end(), lastStates.begin(), lastStates.end());
    return accesses;
}

/// One sample's way through the stages, in word counts. The ports never wait.
class TokenRun {
public:
    TokenRun(const Plan& plan, Dataflow& flow, std::vector<std::vector<Access>> accesses)
        : plan_(plan), links_(flow.links), accesses_(std::move(accesses)), next_(accesses_.size()),
          filled_(links_.size()), ready_(accesses_.size()), visit_(accesses_.size()) {
        std::iota(ready_.begin(), ready_.end(), 0);
    }

    void growFifosUntilItEnds() {
        for (int stage = 0; stage < sizeOf(accesses_); ++stage) {
            for (runReadyStages(); !hasEnded(stage); runReadyStages()) {
                Link& link = links_[cheapestFullLink(stageInDeadlock(stage))];
                ++link.depth;
                ready_.push_back(link.from);
            }
        }
    }

private:
    bool hasEnded(int stage) const { return next_[stage] == accesses_[stage].size(); }
    int blockingLink(int stage) const { return accesses_[stage][next_[stage]].link; }
    int otherEnd(int link, int stage) const { return links_[link].from == stage ? links_[link].to : links_[link].from; }
    int awaitedStage(int stage) const { return otherEnd(blockingLink(stage), stage); }

    void runReadyStages() {
        while (!ready_.empty()) {
            const int stage = ready_.back();
            ready_.pop_back();
            while (!hasEnded(stage) && transfer(stage, accesses_[stage][next_[stage]])) {
                ++next_[stage];
            }
        }
    }

    /// Moves as many words as it can, and tells whether those were all.
    bool transfer(int stage, Access& access) {
        const int other = otherEnd(access.link, stage);
        if (other == noStage) {
            return true;
        }
        const bool writes = links_[access.link].from == stage;
        int& filled = filled_[access.link];
        const int words = std::min(access.words, writes ? links_[access.link].depth - filled : filled);
        filled += writes ? words : -words;
        access.words -= words;
        if (words > 0 && !hasEnded(other) && blockingLink(other) == access.link) {
            ready_.push_back(other);
        }
        return access.words == 0;
    }

    /// A stage of the circle of waiting stages that this one leads to.
    int stageInDeadlock(int stage) {
        for (++walks_; visit_[stage] != walks_; stage = awaitedStage(stage)) {
            visit_[stage] = walks_;
        }
        return stage;
    }

    /// Any full FIFO of the circle would break it. The smallest tensor costs least, and one deep FIFO less than two.
    int cheapestFullLink(int first) const {
        const auto cost = [&](int index) {
            const Link& link = links_[index];
            return std::pair{std::int64_t{link.words} * link.lanes * plan_.typeOf(link.value).width, -link.depth};
        };
        int cheapest = -1;
        int stage = first;
        do {
            const int link = blockingLink(stage);
            if (links_[link].from == stage && (cheapest < 0 || cost(link) < cost(cheapest))) {
                cheapest = link;
            }
            stage = awaitedStage(stage);
        } while (stage != first);
        return cheapest;
    }

    const Plan& plan_;
    std::vector<Link>& links_;
    /// By stage. An access that is under way holds the words that it has still to move.
    std::vector<std::vector<Access>> accesses_;
    std::vector<std::size_t> next_;
    std::vector<int> filled_;
    std::vector<int> ready_;
    std::vector<int> visit_;
    int walks_ = 0;
};

} // namespace

void sizeFifos(const Plan& plan, const Schedule& schedule, Dataflow& flow) {
    if (std::none_of(flow.stages.begin(), flow.stages.end(), [](const Stage& s) { return s.outputs.size() > 1; })) {
        return;
    }
    // Pipelines delay one branch, and make room in another, so the depths must do both with and without them.
    for (const bool pipelined : {true, false}) {
        std::vector<std::vector<Access>> accesses;
        for (const Stage& stage : flow.stages) {
            const int lag = pipelined ? iterationsInFlight(plan.program, schedule, stage) : 0;
            accesses.push_back(accessesOf(plan.program, flow, stage, lag));
        }
        TokenRun(plan, flow, std::move(accesses)).growFifosUntilItEnds();
    }
    for (Link& link : flow.links) {
        if (link.depth > Link().depth) {
            link.depth = std::min(link.depth + spareWords, link.words);
        }
    }
}

void sizeChannels(const Plan& plan, Schedule& schedule) {
    if (schedule.target.io != IoType::Stream) {
        return;
    }
    Dataflow flow = dataflowOf(plan, schedule);
    sizeFifos(plan, schedule, flow);
    std::map<std::pair<ValueId, LayerId>, const Link*> byReader;
    for (const Link& link : flow.links) {
        if (link.to != noStage) {
            byReader[{link.value, flow.stages[link.to].layer}] = &link;
        }
    }
    for (Channel& channel : schedule.channels) {
        const Link& link = channel.consumer == noTask
                               ? flow.links[flow.outputs[channel.outputPort]]
                               : *byReader.at({channel.value, schedule.tasks[channel.consumer].layer});
        channel.wordElements = link.lanes;
        channel.wordBits = link.lanes * plan.typeOf(link.value).width;
        channel.words = link.words;
        channel.depth = link.depth;
    }
    // The FIFO before a fork has no channel; the first reader answers for what it holds beyond the least.
    for (const Stage& stage : flow.stages) {
        if (!stage.isFork() || stage.outputs.empty()) {
            continue;
        }
        const Link& link = flow.links[stage.inputs.front()];
        std::find_if(schedule.channels.begin(), schedule.channels.end(), [&](const Channel& channel) {
            return channel.value == link.value;
        })->depth += link.depth - Link().depth;
    }
}

} // namespace lutra
