#include "core/hardware/stream/stream_network.hpp"

#include <algorithm>

namespace lutra {

const Kernel* StreamUnit::kernel() const {
    const auto* starter = std::get_if<streaming::Starter>(&kind);
    return starter != nullptr ? std::get_if<Kernel>(&starter->work) : nullptr;
}

std::map<LayerId, int> deepestFifosOf(const StreamNetwork& network) {
    std::map<LayerId, int> depths;
    for (const StreamChannel& channel : network.channels) {
        if (const LayerId layer = network.units[channel.to].layer; layer != noLayer && channel.hasFifo()) {
            depths[layer] = std::max(depths[layer], channel.depth);
        }
    }
    return depths;
}

bool isInBlockRam(int words, int bits) {
    constexpr int deepestLutMemory = 128;
    constexpr std::int64_t largestLutMemory = 2048;
    return words > deepestLutMemory && std::int64_t{words} * bits > largestLutMemory;
}

} // namespace lutra
