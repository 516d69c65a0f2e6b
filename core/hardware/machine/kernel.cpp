#include "core/hardware/machine/kernel.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra {
namespace {

/// A pulse waits up to so many cycles in flip-flops, and longer in a counter.
constexpr int mostShiftedCycles = 4;

} // namespace

std::set<NetCounter> Datapath::allCounters() const {
    std::set<NetCounter> all(counters.begin(), counters.end());
    if (steps > 1) {
        all.insert({1, steps});
    }
    return all;
}

int Repetition::passes() const {
    return elementCount(counts);
}

bool Repetition::Feed::isStill() const {
    return std::ranges::all_of(moves, [](int move) { return move == 0; });
}

bool Repetition::copiesInputs() const {
    return !std::ranges::all_of(feeds, &Feed::isStill);
}

int KernelPart::cue() const {
    return start + std::visit(Overloaded{[](const Datapath& path) {
                                             return path.netlist.latency - (path.accumulates() ? 0 : 1);
                                         },
                                         [](const Repetition& loop) { return loop.copiesInputs() ? 1 : 0; },
                                         [](const Keeper&) { return 0; }},
                              work);
}

int KernelPart::latency() const {
    return std::visit(
        Overloaded{[](const Datapath& path) { return path.netlist.latency + (path.accumulates() ? path.steps : 0); },
                   [&](const Repetition& loop) {
                       return cue() - start + (loop.passes() - 1) * loop.body->interval + loop.body->latency + 1;
                   },
                   [](const Keeper&) { return 1; }},
        work);
}

int KernelPart::interval() const {
    return std::visit(Overloaded{[](const Datapath& path) { return path.steps; },
                                 [](const Repetition& loop) { return loop.passes() * loop.body->interval; },
                                 [](const Keeper&) { return 1; }},
                      work);
}

int Kernel::firstReaderOfState() const {
    std::set<BusId> made(inputs.begin(), inputs.end());
    for (int index = 0; index < sizeOf(parts); ++index) {
        if (!std::ranges::all_of(parts[index].inputs, [&](BusId bus) { return made.contains(bus); })) {
            return index;
        }
        made.insert(parts[index].outputs.begin(), parts[index].outputs.end());
    }
    return -1;
}

std::vector<int> Kernel::pulses() const {
    std::set<int> needed{latency};
    for (const KernelPart& part : parts) {
        needed.insert({part.start, part.cue()});
    }
    std::vector<int> all{0};
    for (const int cycle : needed) {
        while (all.back() < cycle) {
            // A counter serves one pulse at a time.
            const int wait = std::min(cycle - all.back(), interval);
            all.push_back(all.back() + (wait > mostShiftedCycles ? wait : 1));
        }
    }
    return all;
}

} // namespace lutra
