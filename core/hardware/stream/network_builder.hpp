#pragma once

#include "core/hardware/stream/stream_network.hpp"

namespace lutra::streaming {

/// The units and channels of an io_stream schedule. Its FIFOs are not sized yet.
StreamNetwork buildNetwork(const Model& model, const Plan& plan, const Schedule& schedule, GraphEffort effort,
                           const Job& job);

} // namespace lutra::streaming
