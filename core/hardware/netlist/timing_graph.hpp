#pragma once

#include "core/hardware/netlist/netlist.hpp"
#include "core/hardware/schedule/parts.hpp"

namespace lutra::netlisting {

/// For each cell of a netlist without registers, the registers that lie between the inputs and it.
using CellStages = std::vector<int>;

/// What pipelining needs to know of a netlist without registers. Times are in picoseconds, and a period is what a
/// stage has for its logic. A cell that is slower than the period takes all of it.
struct TimingGraph {
    /// Bits of one result that have the same readers, and so need the same registers.
    struct Bundle {
        int driver = 0;
        int bits = 0;
        std::vector<int> readers;
        bool isOutput = false;
    };
    struct Vertex {
        int delay = 0;
        bool isInput = false;
        /// A table in block RAM. It starts a stage, since the register before it is part of the block.
        bool isMemory = false;
        std::vector<int> drivers;
        std::vector<int> readers;
        /// Those that it drives or reads.
        std::vector<int> bundles;
    };

    /// One for each cell.
    std::vector<Vertex> vertices;
    std::vector<Bundle> bundles;

    TimingGraph(const Netlist& netlist, DspFamily family, bool usesMemories);

    /// Every cell as early as it can be.
    CellStages earliest(int period) const;
    /// Every cell but the inputs as late as it can be.
    CellStages latest(int period, int stageCount) const;
    int stagesNeeded(int period) const;
    /// The least period with which so many stages do. Memories alone must not need more.
    int leastPeriod(int stageCount) const;
    int longestStage(const CellStages& stages) const;
    std::int64_t registerBits(const CellStages& stages, int stageCount) const;
};

} // namespace lutra::netlisting
