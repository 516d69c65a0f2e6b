#include "core/hardware/netlist/timing_graph.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/netlist/cell_delays.hpp"

#include <algorithm>
#include <ranges>

namespace lutra::netlisting {
namespace {

/// A table of fewer bits takes about 100 LUTs or less, which is cheaper than a block RAM.
constexpr int leastBlockRamBits = 8192;
/// Stands for the output ports in a list of readers.
constexpr int outputReader = -1;

/// A moment within the pipeline.
struct StageTime {
    int stage = 0;
    int time = 0;

    StageTime after(int delay, int period) const {
        const int spent = std::min(delay, period);
        return time + spent > period ? StageTime{stage + 1, spent} : StageTime{stage, time + spent};
    }
    auto operator<=>(const StageTime&) const = default;
};

/// For each cell, which reader reads which of its bits.
using BitReads = std::vector<std::vector<std::pair<int, UnsignedWide>>>;

BitReads bitReadsOf(const Netlist& netlist) {
    BitReads reads(netlist.cells.size());
    const auto note = [&](const std::vector<NetRow>& rows, int reader) {
        for (const NetRow& row : rows) {
            for (const NetBit bit : row) {
                if (bit.isConstant()) {
                    continue;
                }
                if (reads[bit.cell].empty() || reads[bit.cell].back().first != reader) {
                    reads[bit.cell].emplace_back(reader, 0);
                }
                reads[bit.cell].back().second |= UnsignedWide{1} << bit.index;
            }
        }
    };
    for (int cell = 0; cell < sizeOf(reads); ++cell) {
        note(netlist.cells[cell].operands, cell);
    }
    for (const NetPort& port : netlist.outputs) {
        note(port.elements, outputReader);
    }
    return reads;
}

} // namespace

TimingGraph::TimingGraph(const Netlist& netlist, DspFamily family, bool usesMemories) : vertices(netlist.cells.size()) {
    const BitReads reads = bitReadsOf(netlist);
    for (int index = 0; index < sizeOf(vertices); ++index) {
        const NetCell& cell = netlist.cells[index];
        Vertex& vertex = vertices[index];
        vertex.isInput = cell.kind == NetCell::Kind::Input;
        vertex.isMemory = usesMemories && cell.kind == NetCell::Kind::Lookup &&
                          netlist.tables[cell.table].size() * cell.width >= leastBlockRamBits;
        vertex.delay = delayOf(cell, vertex.isMemory ? NetCell::Kind::Memory : cell.kind, family);
        // A new bundle starts at each bit where a reader starts or stops.
        UnsignedWide starts = 1;
        for (const auto& [reader, bits] : reads[index]) {
            starts |= bits ^ bits << 1;
            if (reader != outputReader) {
                vertex.readers.push_back(reader);
                vertices[reader].drivers.push_back(index);
            }
        }
        for (int bit = 0; bit < cell.width; ++bit) {
            if ((starts >> bit & 1) != 0) {
                vertex.bundles.push_back(sizeOf(bundles));
                Bundle& bundle = bundles.emplace_back(Bundle{.driver = index});
                for (const auto& [reader, bits] : reads[index]) {
                    if ((bits >> bit & 1) != 0 && reader == outputReader) {
                        bundle.isOutput = true;
                    } else if ((bits >> bit & 1) != 0) {
                        bundle.readers.push_back(reader);
                        vertices[reader].bundles.push_back(sizeOf(bundles) - 1);
                    }
                }
            }
            ++bundles.back().bits;
        }
    }
}

CellStages TimingGraph::earliest(int period) const {
    std::vector<StageTime> ends(vertices.size());
    CellStages stages(vertices.size());
    for (int index = 0; index < sizeOf(vertices); ++index) {
        const Vertex& vertex = vertices[index];
        StageTime start;
        for (const int driver : vertex.drivers) {
            start = std::max(start, ends[driver]);
        }
        ends[index] = (vertex.isMemory ? StageTime{start.stage + 1} : start).after(vertex.delay, period);
        stages[index] = ends[index].stage;
    }
    return stages;
}

CellStages TimingGraph::latest(int period, int stageCount) const {
    // Counted back from the outputs.
    std::vector<StageTime> starts(vertices.size());
    CellStages stages(vertices.size());
    for (int index = sizeOf(vertices) - 1; index >= 0; --index) {
        StageTime end;
        for (const int reader : vertices[index].readers) {
            end = std::max(end, vertices[reader].isMemory ? StageTime{starts[reader].stage + 1} : starts[reader]);
        }
        starts[index] = end.after(vertices[index].delay, period);
        stages[index] = vertices[index].isInput ? 0 : stageCount - 1 - starts[index].stage;
    }
    return stages;
}

int TimingGraph::stagesNeeded(int period) const {
    return 1 + std::ranges::max(earliest(period));
}

int TimingGraph::leastPeriod(int stageCount) const {
    const int slowestCell = std::ranges::max(vertices | std::views::transform(&Vertex::delay));
    const int whole = longestStage(CellStages(vertices.size()));
    return *std::ranges::partition_point(std::views::iota(slowestCell, whole + 1),
                                         [&](int period) { return stagesNeeded(period) > stageCount; });
}

int TimingGraph::longestStage(const CellStages& stages) const {
    std::vector<int> ends(vertices.size());
    for (int index = 0; index < sizeOf(vertices); ++index) {
        for (const int driver : vertices[index].drivers) {
            ends[index] = std::max(ends[index], stages[driver] == stages[index] ? ends[driver] : 0);
        }
        ends[index] += vertices[index].delay;
    }
    return std::ranges::max(ends);
}

std::int64_t TimingGraph::registerBits(const CellStages& stages, int stageCount) const {
    std::int64_t bits = 0;
    for (const Bundle& bundle : bundles) {
        int last = bundle.isOutput ? stageCount : stages[bundle.driver];
        for (const int reader : bundle.readers) {
            last = std::max(last, stages[reader]);
        }
        bits += std::int64_t{bundle.bits} * (last - stages[bundle.driver]);
    }
    return bits;
}

} // namespace lutra::netlisting
