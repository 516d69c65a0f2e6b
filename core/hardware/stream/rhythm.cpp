#include "core/hardware/stream/rhythm.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra::streaming {
namespace {

using enum Rhythm::Use;
using Pattern = Rhythm::Pattern;

Pattern movingOnlyAt(int step, int steps, Rhythm::Use otherwise = None) {
    Pattern pattern(steps, otherwise);
    pattern[step] = Moves;
    return pattern;
}

Rhythm rhythmOfStarter(const Starter& starter) {
    Rhythm rhythm{.interval = starter.interval, .hold = starter.hold, .latency = starter.latency};
    for (const bool firstOnly : starter.firstOnly) {
        rhythm.inputs.push_back(movingOnlyAt(0, firstOnly ? starter.turns : 1));
    }
    for (const bool lastOnly : starter.lastOnly) {
        rhythm.outputs.push_back(lastOnly ? movingOnlyAt(starter.turns - 1, starter.turns) : Pattern{Moves});
    }
    return rhythm;
}

/// Of a unit that has one register for its output, and begins only once there is input.
Rhythm rhythmOfWalk(Pattern reads, Pattern writes) {
    reads.front() = std::max(reads.front(), Waits);
    return {{std::move(reads)}, {std::move(writes)}};
}

Rhythm rhythmOfLineBuffer(const LineBuffer& buffer) {
    Pattern reads(buffer.steps());
    Pattern writes(buffer.steps(), Waits);
    for (int step = 0; step < sizeOf(reads); ++step) {
        reads[step] = buffer.reads(step) ? Moves : None;
    }
    for (int row = 0; row < buffer.rows.outputs(); ++row) {
        for (int column = 0; column < buffer.columns.outputs(); ++column) {
            writes[buffer.stepOf(row, column)] = Moves;
        }
    }
    return rhythmOfWalk(std::move(reads), std::move(writes));
}

Rhythm rhythmOfResampler(const Resampler& resampler) {
    Pattern reads;
    Pattern writes;
    for (const ResampleStep& place : resampler.places) {
        reads.insert(reads.end(), resampler.pixels, place.reads() ? Moves : None);
        writes.insert(writes.end(), resampler.pixels, place.writes() ? Moves : Waits);
    }
    return rhythmOfWalk(std::move(reads), std::move(writes));
}

} // namespace

Rhythm rhythmOf(const StreamUnit& unit) {
    return std::visit(
        Overloaded{
            [](const Starter& starter) { return rhythmOfStarter(starter); },
            [](const Gatherer& g) { return rhythmOfWalk({Moves}, movingOnlyAt(g.words - 1, g.words, Waits)); },
            [](const Scatterer& s) { return rhythmOfWalk(movingOnlyAt(0, s.words), {Moves}); },
            [](const LineBuffer& buffer) { return rhythmOfLineBuffer(buffer); },
            [](const Resampler& resampler) { return rhythmOfResampler(resampler); },
            [&](const Outlet&) { return Rhythm{.inputs = {{Moves}, movingOnlyAt(unit.steps - 1, unit.steps)}}; }},
        unit.kind);
}

std::int64_t busyCyclesOf(const StreamNetwork& network, const StreamUnit& unit) {
    if (const auto* starter = std::get_if<Starter>(&unit.kind)) {
        return std::int64_t{unit.steps} * starter->interval;
    }
    std::int64_t cycles = unit.steps;
    for (const int index : unit.outputs) {
        const StreamChannel& output = network.channels[index];
        if (const auto* reader = std::get_if<Starter>(&network.units[output.to].kind)) {
            cycles += std::int64_t{output.words} * (reader->hold - 1);
        }
    }
    return cycles;
}

} // namespace lutra::streaming
