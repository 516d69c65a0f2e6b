#include "core/hardware/estimate/estimate.hpp"
#include "core/hardware/netlist/netlist_count.hpp"

namespace lutra {
namespace {

Figures figuresOfCells(const CellCount& cells, int latency) {
    return {.latency = latency, .ii = 1, .lut = cells.lut, .ff = cells.ff, .dsp = cells.dsp, .bram18 = cells.bram18};
}

} // namespace

Estimate countedEstimate(const Netlist& netlist, const Target& target, GraphEffort effort) {
    const NetlistCount count = countNetlist(netlist);
    const Figures total = figuresOfCells(count.total, netlist.latency);
    const StageEstimate stage{.total = total, .low = total, .high = total};
    Estimate result{.target = target,
                    .hls = stage,
                    .synthesis = stage,
                    .adders = count.total.adders,
                    .delayNs = netlist.longestStageNs,
                    .isQuick = effort == GraphEffort::Quick};
    for (const auto& [id, layer] : count.layers) {
        result.layers.push_back({id, figuresOfCells(layer.cells, layer.latency), layer.cells.adders});
    }
    if (netlist.longestStageNs > target.clockNs) {
        result.notes.push_back(fmt::format("The slowest stage takes an estimated {:.1f} ns, which is more than the "
                                           "clock period of {:g} ns; {}",
                                           netlist.longestStageNs, target.clockNs,
                                           target.cycles ? "raise cycles, or set it to auto" : "take a slower clock"));
    }
    return result;
}

} // namespace lutra
