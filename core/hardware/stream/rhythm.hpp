#pragma once

#include "core/hardware/stream/stream_network.hpp"

namespace lutra::streaming {

/// All that decides when a unit takes its steps.
struct Rhythm {
    /// What a step does with a channel. To wait or to move, it needs a word on an input, or room on an output.
    enum class Use : char { None, Waits, Moves };
    /// One for each step, repeated as often as it takes.
    using Pattern = std::vector<Use>;

    std::vector<Pattern> inputs;
    std::vector<Pattern> outputs;
    /// In cycles from a step: until the next, for which it keeps its inputs, and until it writes.
    int interval = 1;
    int hold = 1;
    int latency = 0;
};

Rhythm rhythmOf(const StreamUnit& unit);

/// The cycles for which one sample keeps a unit busy, or waiting for its own register. No design is faster.
std::int64_t busyCyclesOf(const StreamNetwork& network, const StreamUnit& unit);

} // namespace lutra::streaming
