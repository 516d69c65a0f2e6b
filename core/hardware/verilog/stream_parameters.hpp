#pragma once

#include "core/hardware/stream/stream_network.hpp"

namespace lutra::verilog {

/// One of the modules in resources/verilog/stream, with its parameters.
struct StreamModule {
    std::string name;
    std::vector<std::pair<std::string, std::string>> parameters;
    /// The others that it may contain.
    std::vector<std::string> parts{"counter"};
};

StreamModule moduleOf(const StreamNetwork& network, const StreamUnit& unit);
StreamModule moduleOf(const StreamChannel& fifo);

} // namespace lutra::verilog
