#pragma once

#include "core/base/utility.hpp"
#include "core/hardware/netlist/netlist.hpp"

namespace lutra {

/// How many bits from the start are of one cell, with indices that rise by `step`.
inline int runOf(std::span<const NetBit> bits, int step) {
    int count = 1;
    while (count < sizeOf(bits) && bits[count].cell == bits[0].cell && bits[count].inverted == bits[0].inverted &&
           bits[count].index == bits[0].index + count * step) {
        ++count;
    }
    return count;
}

/// How many bits from the start are constants.
inline int constantRunOf(std::span<const NetBit> bits) {
    int count = 0;
    while (count < sizeOf(bits) && bits[count].isConstant()) {
        ++count;
    }
    return count;
}

} // namespace lutra
