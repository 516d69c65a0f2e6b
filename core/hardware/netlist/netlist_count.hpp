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

    CellCount& operator+=(const CellCount& other);
    bool operator==(const CellCount&) const = default;
};

struct LayerCount {
    CellCount cells;
    /// The cycles by which its last result follows the last results of the layers that it reads.
    std::int64_t latency = 0;
    /// The cycles for which one sample keeps it busy.
    std::int64_t interval = 1;
};

struct NetlistCount {
    /// The sum of the layers, and what belongs to none.
    CellCount total;
    /// Of the layers that take hardware.
    std::map<LayerId, LayerCount> layers;

    /// To the total, and to the layer unless that is noLayer.
    void add(LayerId layer, const CellCount& cells);
    /// Within a layer, latencies add up and the longer interval holds.
    NetlistCount& operator+=(const NetlistCount& other);
};

/// With `holdsOutputs` the last registers have an enable.
NetlistCount countNetlist(const Netlist& netlist, bool holdsOutputs = false);

} // namespace lutra
