#include "core/hardware/estimate/live_wires.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra {

LiveWires liveWiresOf(const Program& program, const ElementBounds& bounds, ValueId value, bool byChannel) {
    std::vector<ElementBound> lanes;
    if (byChannel) {
        lanes = bounds.channelsOf(value);
    } else {
        for (int element = 0; element < program.sizeOf(value); ++element) {
            lanes.push_back(bounds.at(value, element));
        }
    }
    LiveWires wires;
    std::int64_t live = 0;
    std::int64_t bits = 0;
    for (const ElementBound& lane : lanes) {
        if (lane.isLive()) {
            ++live;
            bits += lane.bits();
            const CodeRange codes = lane.significantRange();
            wires.mostCodes = std::max(wires.mostCodes, static_cast<double>(codes.high - codes.low) + 1);
        }
    }
    wires.share = static_cast<double>(live) / sizeOf(lanes);
    wires.bits = live > 0 ? static_cast<int>(ceilDivide(bits, live)) : 1;
    return wires;
}

} // namespace lutra
