#include "core/hardware/machine/timetable.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <utility>

namespace lutra {
namespace {

/// The cycles from a part's start on in which it reads its inputs.
int readingCyclesOf(const KernelPart& part) {
    const auto* loop = std::get_if<Repetition>(&part.work);
    return loop != nullptr && loop->copiesInputs() ? 1 : part.interval();
}

/// The cycles for which a part's outputs hold a result, if it starts at this interval.
int holdingCyclesOf(const KernelPart& part, int interval) {
    return std::visit(
        Overloaded{[&](const Datapath& path) { return path.steps == 1 ? interval : 1; },
                   [&](const Repetition& loop) { return interval - (loop.passes() - 1) * loop.body->interval; },
                   [&](const Keeper&) { return interval; }},
        part.work);
}

class Timetable {
public:
    Timetable(Kernel& kernel, const KernelTerms& terms)
        : kernel_(kernel), terms_(terms), stateReader_(kernel.firstReaderOfState()) {}

    void run() {
        kernel_.interval = std::max(terms_.leastInterval, terms_.outputCycles);
        for (const KernelPart& part : kernel_.parts) {
            kernel_.interval = std::max(kernel_.interval, part.interval());
        }
        const int earliestEnd = startParts(0);
        if (stateReader_ >= 0) {
            // If states are read after all else is ready, only the way round the loop is left.
            const int loop = startParts(earliestEnd) - earliestEnd;
            startParts(earliestEnd - loop);
            kernel_.interval = std::max(kernel_.interval, loop);
        }
        kernel_.latency = std::max(1, earliestRead(kernel_.outputs, terms_.outputCycles));
        addKeepers();
    }

private:
    /// The cycles in which a bus holds what belongs to a start in cycle 0.
    struct Stay {
        int first = 0;
        int cycles = 1;
    };

    int earliestRead(const std::vector<BusId>& buses, int cycles) const {
        int earliest = 0;
        for (const BusId bus : buses) {
            if (const auto stay = stays_.find(bus); stay != stays_.end()) {
                earliest = std::max(earliest, stay->second.first + (stay->second.cycles < cycles ? 1 : 0));
            }
        }
        return earliest;
    }

    void noteInputs() {
        stays_.clear();
        for (const BusId bus : kernel_.inputs) {
            stays_[bus] = {0, terms_.inputsStay ? kernel_.interval : 1};
        }
    }

    void noteOutputs(const KernelPart& part) {
        for (const BusId bus : part.outputs) {
            stays_[bus] = {part.start + part.latency(), holdingCyclesOf(part, kernel_.interval)};
        }
    }

    /// Gives the cycle in which the next states are ready.
    int startParts(int stateStart) {
        noteInputs();
        std::vector<BusId> states;
        for (int index = 0; index < sizeOf(kernel_.parts); ++index) {
            KernelPart& part = kernel_.parts[index];
            part.start =
                std::max(earliestRead(part.inputs, readingCyclesOf(part)), index == stateReader_ ? stateStart : 0);
            std::ranges::copy_if(part.inputs, std::back_inserter(states),
                                 [&](BusId bus) { return !stays_.contains(bus); });
            noteOutputs(part);
        }
        return earliestRead(states, 1);
    }

    /// The bus, or a copy of it that lasts for these cycles. A state stays until it is read.
    BusId keptFor(BusId bus, const Stay& read, LayerId layer) {
        const auto stay = stays_.find(bus);
        if (stay == stays_.end()) {
            return bus;
        }
        const int end = std::min(stay->second.first + stay->second.cycles, read.first + read.cycles);
        const bool lasts = end == read.first + read.cycles;
        const int start = std::min(end, read.first) - 1;
        if (std::ranges::count(kernel_.inputs, bus) > 0) {
            kernel_.inputCycles = std::max(kernel_.inputCycles, lasts ? end : start + 1);
        }
        if (lasts) {
            return bus;
        }
        const auto [copy, isNew] = copies_.try_emplace({bus, start}, sizeOf(kernel_.buses));
        if (isNew) {
            kernel_.buses.push_back(kernel_.buses[bus]);
            kernel_.parts.push_back({Keeper(), layer, {bus}, {copy->second}, start});
            noteOutputs(kernel_.parts.back());
        }
        return keptFor(copy->second, read, layer);
    }

    void addKeepers() {
        noteInputs();
        for (KernelPart& part : std::exchange(kernel_.parts, {})) {
            for (BusId& bus : part.inputs) {
                bus = keptFor(bus, {part.start, readingCyclesOf(part)}, part.layer);
            }
            noteOutputs(part);
            kernel_.parts.push_back(std::move(part));
        }
        for (BusId& bus : kernel_.outputs) {
            bus = keptFor(bus, {kernel_.latency, terms_.outputCycles},
                          kernel_.parts.empty() ? noLayer : kernel_.parts.back().layer);
        }
    }

    Kernel& kernel_;
    const KernelTerms& terms_;
    int stateReader_;
    /// Of the buses that are made so far.
    std::map<BusId, Stay> stays_;
    /// By bus and by the cycle in which it is copied.
    std::map<std::pair<BusId, int>, BusId> copies_;
};

} // namespace

void addTimetable(Kernel& kernel, const KernelTerms& terms) {
    Timetable(kernel, terms).run();
}

} // namespace lutra
