#pragma once

#include "core/base/number/wide.hpp"
#include "core/run/block/workspace.hpp"

#include <cstdint>

namespace lutra {

/// The signed integers in which rows of codes are stored or computed.
enum class Lane { Int32, Int64, Int128 };
inline constexpr int laneKinds = 3;

constexpr int indexOf(Lane lane) {
    return static_cast<int>(lane);
}
constexpr int bytesOf(Lane lane) {
    return 4 << indexOf(lane);
}
constexpr std::size_t rowBytesOf(Lane lane, int lanes) {
    return static_cast<std::size_t>(bytesOf(lane)) * lanes;
}
constexpr int bitsOf(Lane lane) {
    return 8 * bytesOf(lane);
}

/// The narrowest lane with at least this many bits.
constexpr Lane laneFor(int bits) {
    if (bits <= bitsOf(Lane::Int32)) {
        return Lane::Int32;
    }
    return bits <= bitsOf(Lane::Int64) ? Lane::Int64 : Lane::Int128;
}

constexpr Lane laneFor(const CodeRange& range) {
    return laneFor(range.signedWidth());
}
constexpr Lane laneOf(const Slot& slot) {
    return laneFor(8 * slot.laneBytes);
}

/// Calls `action` with a pointer of the lane's own type.
template <typename Action>
void withLanes(Lane lane, void* lanes, const Action& action) {
    switch (lane) {
    case Lane::Int32:
        return action(static_cast<std::int32_t*>(lanes));
    case Lane::Int64:
        return action(static_cast<std::int64_t*>(lanes));
    case Lane::Int128:
        return action(static_cast<Wide*>(lanes));
    }
}

} // namespace lutra
