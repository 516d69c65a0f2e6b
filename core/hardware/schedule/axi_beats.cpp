#include "core/hardware/schedule/axi_beats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace lutra {

AxiBeats axiBeatsOf(const Plan& plan, const Link& port) {
    const auto wholeBytes = [](int bits) { return static_cast<int>(std::bit_ceil(std::max<unsigned>(bits, 8))); };
    const int slotBits = wholeBytes(plan.typeOf(port.value).width);
    int lanes = std::min(port.lanes, AxiBeats::mostBits / slotBits);
    while (port.lanes % lanes != 0) {
        --lanes;
    }
    return {lanes, slotBits, wholeBytes(lanes * slotBits), port.words * (port.lanes / lanes)};
}

std::string toString(const AxiBeats& beats, const FixedType& type) {
    const int unused = beats.bits - beats.lanes * beats.slotBits;
    return fmt::format("{} of {} bits: {} x {}int{}{}", beats.count, beats.bits, beats.lanes, type.isSigned ? "" : "u",
                       beats.slotBits, unused > 0 ? fmt::format(", and {} bits unused", unused) : "");
}

} // namespace lutra
