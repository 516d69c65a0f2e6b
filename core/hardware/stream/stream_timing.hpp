#pragma once

#include "core/hardware/stream/stream_network.hpp"

namespace lutra::streaming {

/// Makes each FIFO so small that with one word less the network would deadlock, or take samples less often than it
/// does with endless FIFOs.
void shrinkFifos(StreamNetwork& network, const Job& job);

struct StreamTiming {
    /// The cycles from the first beat of the first sample to the last beat of its results.
    std::int64_t latency = 0;
    /// The cycles between results in the second half of a burst of `samples`, on average and rounded up.
    std::int64_t interval = 1;
    int samples = 2;
    /// By unit, the cycles by which its last write for the first sample follows those of the units that it reads.
    std::vector<std::int64_t> lags;
};

/// Nothing if the network deadlocks.
std::optional<StreamTiming> timingOf(const StreamNetwork& network);

} // namespace lutra::streaming
