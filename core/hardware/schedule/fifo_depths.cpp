#include "core/hardware/schedule/fifo_depths.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/schedule/branches.hpp"
#include "core/hardware/schedule/loops.hpp"
#include "core/hardware/schedule/pipeline_bound.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace lutra {
namespace {

constexpr const char* fifoDepthKnob = knobs::fifoDepth;

/// A pipelined loop makes all reads of a step at once, and all writes, where the run takes them in turn.
constexpr int spareWords = 2;
/// The vendor's tool decides how long a pipeline is, and a deadlock costs far more than a deeper FIFO.
constexpr int marginFactor = 2;
constexpr int marginCycles = 32;
constexpr int mostSamplesUnderWay = 256;

/// How far each stage's writes lag behind its reads, in a run of some samples.
struct Lags {
    int samples = 1;
    /// By stage: in samples if it flushes, and else in steps.
    std::vector<int> stages;
};

/// A pipeline that flushes cannot deadlock, but keeps its interval only if the other branches hold as many samples.
Lags longestLagsOf(const Plan& plan, const Schedule& schedule) {
    std::int64_t sampleCycles = 1;
    for (const Stage& stage : schedule.stages) {
        const int stepCycles = stage.interval.value_or(std::max(stage.wordsRead, stage.wordsWritten));
        sampleCycles = std::max(sampleCycles, std::int64_t{stage.steps} * stepCycles);
    }
    for (const ProductSchedule& product : schedule.products) {
        sampleCycles = std::max(sampleCycles, std::int64_t{product.positions} * product.reuse);
    }
    Lags lags;
    for (const Stage& stage : schedule.stages) {
        if (stage.flushes) {
            const auto samples = ceilDivide<std::int64_t>(mostCyclesOf(plan, schedule, stage), sampleCycles) - 1;
            lags.stages.push_back(static_cast<int>(std::min<std::int64_t>(samples, mostSamplesUnderWay)));
            lags.samples = std::min(lags.samples + lags.stages.back(), mostSamplesUnderWay);
        } else {
            lags.stages.push_back(mostHeldStepsOf(plan, schedule, stage));
        }
    }
    return lags;
}

struct Access {
    int link = 0;
    int words = 0;
};

/// The reads and writes of a stage, in order, if each step writes only after `lag` later ones have read.
std::vector<Access> accessesOf(const Program& program, const Schedule& schedule, const Stage& stage, int samples,
                               int lag) {
    std::vector<StepTraffic> steps = trafficOf(program, stage);
    const auto reading = static_cast<int>(std::ranges::count(steps, true, &StepTraffic::reads));
    const Node* scan = stage.kind == Stage::Kind::Scan ? &program.nodes[stage.head] : nullptr;
    std::vector<Access> firstStates;
    std::vector<Access> reads;
    std::vector<Access> writes;
    std::vector<Access> lastStates;
    for (const int link : stage.inputs) {
        const bool isState = scan != nullptr && schedule.links[link].value != streamedInputOf(*scan);
        (isState ? firstStates : reads).push_back({link, schedule.links[link].words / (isState ? 1 : reading)});
    }
    for (const int link : stage.outputs) {
        const bool isState = scan != nullptr && schedule.links[link].value != scan->output;
        (isState ? lastStates : writes).push_back({link, schedule.links[link].words / (isState ? 1 : stage.trips)});
    }
    if (stage.flushes) {
        steps.resize(std::exchange(samples, 1));
    }
    std::vector<Access> accesses;
    const auto add = [&](const std::vector<Access>& more) {
        accesses.insert(accesses.end(), more.begin(), more.end());
    };
    lag = std::min(lag, sizeOf(steps));
    for (int sample = 0; sample < samples; ++sample) {
        add(firstStates);
        for (int index = 0; index < sizeOf(steps) + lag; ++index) {
            if (index < sizeOf(steps) && steps[index].reads) {
                add(reads);
            }
            if (index >= lag && steps[index - lag].writes) {
                add(writes);
            }
        }
        add(lastStates);
    }
    return accesses;
}

/// The way of some samples through the stages, in word counts. The ports never wait.
class TokenRun {
public:
    TokenRun(const Plan& plan, Schedule& schedule, const Lags& lags)
        : plan_(plan), links_(schedule.links), next_(schedule.stages.size()), filled_(links_.size()),
          isGrowing_(links_.size()), ready_(next_.size()), visit_(next_.size()) {
        for (int stage = 0; stage < sizeOf(schedule.stages); ++stage) {
            accesses_.push_back(
                accessesOf(plan.program, schedule, schedule.stages[stage], lags.samples, lags.stages[stage]));
        }
        std::iota(ready_.begin(), ready_.end(), 0);
    }

    void growFifosUntilItEnds() {
        for (int stage = 0; stage < sizeOf(accesses_); ++stage) {
            for (runReadyStages(); !hasEnded(stage); runReadyStages()) {
                const int link = cheapestFullLink(stageInDeadlock(stage));
                isGrowing_[link] = true;
                ready_.push_back(links_[link].from);
            }
        }
    }

private:
    bool hasEnded(int stage) const { return next_[stage] == accesses_[stage].size(); }
    int blockingLink(int stage) const { return accesses_[stage][next_[stage]].link; }
    int awaitedStage(int stage) const { return links_[blockingLink(stage)].otherEnd(stage); }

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
        Link& link = links_[access.link];
        const int other = link.otherEnd(stage);
        if (other == noStage) {
            return true;
        }
        int& filled = filled_[access.link];
        const int room = isGrowing_[access.link] ? access.words : link.depth - filled;
        const int words = std::min(access.words, link.from == stage ? room : filled);
        filled += link.from == stage ? words : -words;
        link.depth = std::max(link.depth, filled);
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
    /// By link: it has caused a deadlock, and now takes all that comes.
    std::vector<bool> isGrowing_;
    std::vector<int> ready_;
    std::vector<int> visit_;
    int walks_ = 0;
};

void deepenBranches(const Plan& plan, Schedule& schedule) {
    // Pipelines delay one branch, and make room in another, so the depths must do both with and without them.
    const Lags longest = longestLagsOf(plan, schedule);
    TokenRun(plan, schedule, longest).growFifosUntilItEnds();
    TokenRun(plan, schedule, {.stages = std::vector<int>(longest.stages.size())}).growFifosUntilItEnds();
    // Where a short pipeline may run beside a long one, its FIFO makes up for the room that it lacks.
    std::vector<std::int64_t> extra(schedule.links.size());
    for (const int index : linksOfRivalBranches(schedule)) {
        const Link& link = schedule.links[index];
        extra[index] = std::int64_t{longest.stages[link.from]} * (link.words / schedule.stages[link.from].trips);
    }
    for (int index = 0; index < sizeOf(schedule.links); ++index) {
        if (Link& link = schedule.links[index]; link.depth + extra[index] > Link::leastDepth) {
            const std::int64_t allWords =
                std::max(std::int64_t{link.words} * longest.samples, std::int64_t{link.depth});
            link.depth = static_cast<int>(std::min(link.depth + extra[index] + spareWords, allWords));
        }
    }
}

/// A window that skips rows writes in bursts. The FIFO after it holds one, so that neither side waits for the other.
int burstOf(const Program& program, const Stage& stage, const Link& output) {
    if (stage.kind != Stage::Kind::LineBuffer) {
        return 0;
    }
    const Node& head = program.nodes[stage.head];
    const Window& window = *slidingWindowOf(head);
    if (window.size() < 2 || window.front().stride == 1) {
        return 0;
    }
    const Shape& shape = program.shapeOf(head.output);
    return shape[shape.size() - 2] * (output.words / stage.trips);
}

/// `safe` is by link. Where branches meet, the setting is for the FIFOs that wait; elsewhere for all that a layer
/// reads.
void applyDepthSetting(const Model& model, const Design& design, LayerId layer, std::vector<int> links,
                       const std::vector<int>& safe, Schedule& schedule) {
    const auto isPlain = [&](int link) { return safe[link] == Link::leastDepth; };
    if (!std::ranges::all_of(links, isPlain)) {
        std::erase_if(links, isPlain);
    }
    const ResolvedSetting wanted = design.resolve(model.layers[layer], fifoDepthKnob);
    const int* given = std::get_if<int>(&wanted.value);
    int deepest = 0;
    int needed = 0;
    for (const int link : links) {
        int& depth = schedule.links[link].depth;
        depth = given != nullptr ? *given : depth;
        deepest = std::max(deepest, depth);
        needed = std::max(needed, safe[link]);
    }
    if (deepest < needed) {
        schedule.notices.push_back(
            fmt::format("{}: with FIFOs of {} words the design may stall or deadlock; {} are safe",
                        model.layers[layer].name, deepest, needed));
    }
    schedule.settings.push_back({.layer = layer,
                                 .knob = fifoDepthKnob,
                                 .value = deepest,
                                 .origin = wanted.origin,
                                 .automatic = given == nullptr});
}

/// The Verilog back end sizes its FIFOs itself, by its exact cycles. The Schedule only passes on what the user asks
/// for.
void addGivenDepths(const Model& model, const Design& design, Schedule& schedule) {
    for (const LayerId layer : schedule.layers()) {
        if (const ResolvedSetting given = design.resolve(model.layers[layer], fifoDepthKnob);
            std::holds_alternative<int>(given.value)) {
            schedule.settings.push_back(
                {.layer = layer, .knob = fifoDepthKnob, .value = given.value, .origin = given.origin});
        }
    }
}

} // namespace

int mostHeldStepsOf(const Plan& plan, const Schedule& schedule, const Stage& stage) {
    if (!stage.interval || stage.flushes) {
        return 0;
    }
    const int cycles = mostCyclesOf(plan, schedule, stage);
    return ceilDivide(stage.isFork() ? cycles : marginFactor * cycles + marginCycles, *stage.interval);
}

void sizeFifos(const Model& model, const Plan& plan, const Design& design, Schedule& schedule) {
    if (schedule.target.isVerilog()) {
        addGivenDepths(model, design, schedule);
        return;
    }
    if (std::ranges::any_of(schedule.stages, [](const Stage& stage) { return stage.outputs.size() > 1; })) {
        deepenBranches(plan, schedule);
    }
    std::vector<int> safe;
    std::map<LayerId, std::vector<int>> linksOfReader;
    for (int index = 0; index < sizeOf(schedule.links); ++index) {
        Link& link = schedule.links[index];
        safe.push_back(link.depth);
        if (link.joinsStages()) {
            link.depth = std::max(link.depth, burstOf(plan.program, schedule.stages[link.from], link));
            linksOfReader[schedule.stages[link.to].layer].push_back(index);
        }
    }
    for (auto& [layer, links] : linksOfReader) {
        applyDepthSetting(model, design, layer, std::move(links), safe, schedule);
    }
    for (Link& link : schedule.links) {
        link.storage = fifoStorageOf(1.0 * link.lanes * plan.typeOf(link.value).width, link.depth);
    }
}

} // namespace lutra
