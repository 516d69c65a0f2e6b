#include "core/hardware/netlist/cell_delays.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::netlisting {
namespace {

// For UltraScale+. Published designs of this kind spend about four fifths of a path on routing.
constexpr double lutAndRoutePs = 500;
constexpr double enterCarryChainPs = 250;
constexpr double carryPsPerBit = 12;
constexpr double dspAndRoutePs = 3400;
constexpr double blockRamAndRoutePs = 1500;
constexpr double registerAndSkewPs = 600;

double slowness(DspFamily family) {
    return family == DspFamily::Dsp48E1 ? 1.6 : 1;
}

/// The levels of LUTs in a tree. Small gates take part of one, since neighbours share a LUT.
double gateLevels(int inputs) {
    return std::log(std::max(inputs, 2)) / std::log(6);
}

double ultraScaleDelay(const NetCell& cell, NetCell::Kind kind) {
    const int inputs = cell.operands.empty() ? 0 : sizeOf(cell.operands[0]);
    switch (kind) {
        using enum NetCell::Kind;
    case Add:
        // With three rows, the majority of each column goes through a LUT of the next.
        return (sizeOf(cell.operands) - 2) * lutAndRoutePs + enterCarryChainPs + inputs * carryPsPerBit;
    case Less:
        return lutAndRoutePs + (inputs > 3 ? enterCarryChainPs + inputs * carryPsPerBit : 0);
    case Multiply:
        return dspAndRoutePs;
    case All:
        return gateLevels(inputs) * lutAndRoutePs;
    case Select:
        return (cell.width > 1 ? 1 : gateLevels(3)) * lutAndRoutePs;
    case Lookup:
        // A LUT picks one of four, and so takes two more bits of the address.
        return (1 + std::max(inputs - 6, 0) / 2.0) * lutAndRoutePs;
    case Memory:
        return blockRamAndRoutePs;
    case Input:
    case Register:
        break;
    }
    return 0;
}

} // namespace

int delayOf(const NetCell& cell, NetCell::Kind kind, DspFamily family) {
    return static_cast<int>(ultraScaleDelay(cell, kind) * slowness(family));
}

int registerDelay(DspFamily family) {
    return static_cast<int>(registerAndSkewPs * slowness(family));
}

} // namespace lutra::netlisting
