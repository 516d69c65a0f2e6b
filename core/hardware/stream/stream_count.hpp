#pragma once

#include "core/hardware/stream/stream_network.hpp"

namespace lutra::streaming {

/// Of the kernels and of all between them. A FIFO counts for the layer that reads it. Latencies are left at 0.
NetlistCount countNetwork(const StreamNetwork& network);

} // namespace lutra::streaming
