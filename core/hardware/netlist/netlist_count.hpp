#pragma once

#include "core/hardware/netlist/netlist.hpp"

#include <map>

namespace lutra {

/// What cells take after synthesis.
struct CellCount {
    /// Physical LUTs: two functions that share their inputs are one, and each bit of a carry chain takes one.
    std::int64_t lut = 0;
    std::int64_t ff = 0;
    std::int64_t dsp = 0;
    std::int64_t bram18 = 0;
    /// Additions of two signals. A three-input adder is two, and constants count for nothing.
    std::int64_t adders = 0;

    bool operator==(const CellCount&) const = default;
};

struct LayerCount {
    CellCount cells;
    /// The cycles by which its last result follows the last results of the layers that it reads.
    int latency = 0;
};

struct NetlistCount {
    /// The sum of the layers, and the flip-flops of the valid bit.
    CellCount total;
    /// Of the layers that take hardware.
    std::map<LayerId, LayerCount> layers;
};

NetlistCount countNetlist(const Netlist& netlist);

} // namespace lutra
