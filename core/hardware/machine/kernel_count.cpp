#include "core/base/utility.hpp"
#include "core/hardware/machine/kernel.hpp"
#include "core/hardware/netlist/table_cost.hpp"

#include <algorithm>
#include <set>

namespace lutra {
namespace {

CellCount countOfCounter(int modulo) {
    const int bits = ceilLog2(modulo);
    return {.lut = bits + ceilDivide(bits, 4), .ff = bits};
}

/// The bits that vary in so many lanes of a bus.
std::int64_t liveBitsOf(const Bus& bus, std::int64_t lanes) {
    return lanes * bus.liveBits / bus.lanes;
}

/// Those of the other rounds, while the accumulators hold one round's.
CellCount countOfWaitingSums(int rounds, const Bus& sums) {
    CellCount cells = countOfCounter(rounds);
    if (rounds <= 2) {
        return cells += {.ff = std::int64_t{rounds - 1} * sums.bits()};
    }
    cells += countOfCounter(rounds - 1);
    return cells += {.lut = netlisting::lutsOfMemory(rounds - 1, sums.bits(), false)};
}

class PartCounter {
public:
    PartCounter(const Kernel& kernel, const KernelPart& part) : kernel_(kernel), part_(part) {}

    NetlistCount operator()(const Datapath& path) const {
        NetlistCount count = countNetlist(path.netlist, !path.accumulates());
        for (const auto& [every, modulo] : path.allCounters()) {
            count.add(part_.layer, countOfCounter(every));
            count.add(part_.layer, countOfCounter(modulo));
        }
        if (path.accumulates()) {
            const Bus& sums = kernel_.buses[part_.outputs.front()];
            count.add(part_.layer, {.lut = sums.bits(), .ff = sums.bits(), .adders = sums.lanes});
            count.layers[part_.layer].latency += path.steps;
            count.layers[part_.layer].interval = path.steps;
            count.add(part_.layer, countOfCounter(path.pieces));
            count.add(part_.layer, countOfWaitingSums(path.rounds, sums));
        }
        return count;
    }

    NetlistCount operator()(const Repetition& loop) const {
        NetlistCount count = countKernel(*loop.body);
        count.add(part_.layer, countOfCounter(loop.body->interval));
        for (const int passes : loop.counts) {
            count.add(part_.layer, countOfCounter(passes));
        }
        for (int index = 0; loop.copiesInputs() && index < sizeOf(loop.feeds); ++index) {
            count.add(part_.layer, countOf(loop.feeds[index], kernel_.buses[part_.inputs[index]]));
        }
        for (int index = 0; index < sizeOf(loop.harvests); ++index) {
            count.add(part_.layer, {.ff = kernel_.buses[part_.outputs[index]].liveBits});
        }
        for (auto& [id, layer] : count.layers) {
            layer.interval *= loop.passes();
        }
        count.layers[part_.layer].latency += part_.latency() - loop.body->latency;
        return count;
    }

    NetlistCount operator()(const Keeper&) const {
        NetlistCount count;
        count.add(part_.layer, {.ff = kernel_.buses[part_.outputs.front()].liveBits});
        return count;
    }

private:
    /// One LUT picks between the input and two ways to move.
    static CellCount countOf(const Repetition::Feed& feed, const Bus& input) {
        std::set<int> moves(feed.moves.begin(), feed.moves.end());
        moves.erase(0);
        const std::int64_t bits = liveBitsOf(input, sizeOf(feed.places));
        return {.lut = bits * ceilDivide(sizeOf(moves), 2), .ff = bits};
    }

    const Kernel& kernel_;
    const KernelPart& part_;
};

} // namespace

NetlistCount countKernel(const Kernel& kernel) {
    NetlistCount count;
    for (const KernelPart& part : kernel.parts) {
        count += std::visit(PartCounter(kernel, part), part.work);
    }
    const std::vector<int> pulses = kernel.pulses();
    for (int index = 1; index < sizeOf(pulses); ++index) {
        count.total += countOfCounter(pulses[index] - pulses[index - 1]);
        ++count.total.ff;
    }
    for (auto& [id, layer] : count.layers) {
        layer.latency = std::min<std::int64_t>(layer.latency, kernel.latency);
    }
    if (const int reader = kernel.firstReaderOfState(); reader >= 0) {
        count.layers[kernel.parts[reader].layer].interval = kernel.interval;
    }
    return count;
}

double longestStageOf(const Kernel& kernel) {
    double longest = 0;
    for (const KernelPart& part : kernel.parts) {
        longest =
            std::max(longest, std::visit(Overloaded{[](const Datapath& path) { return path.netlist.longestStageNs; },
                                                    [](const Repetition& loop) { return longestStageOf(*loop.body); },
                                                    [](const Keeper&) { return 0.0; }},
                                         part.work));
    }
    return longest;
}

} // namespace lutra
