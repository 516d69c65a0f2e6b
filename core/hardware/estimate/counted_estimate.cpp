#include "core/hardware/estimate/estimate.hpp"
#include "core/hardware/machine/machine.hpp"

#include <algorithm>

namespace lutra {
namespace {

Figures figuresOfCells(const CellCount& cells, std::int64_t latency, std::int64_t ii) {
    return {.latency = latency, .ii = ii, .lut = cells.lut, .ff = cells.ff, .dsp = cells.dsp, .bram18 = cells.bram18};
}

} // namespace

Estimate countedEstimate(const Machine& machine, const Target& target, GraphEffort effort) {
    const NetlistCount& count = machine.count;
    const Figures total = figuresOfCells(count.total, machine.latency, machine.interval);
    const StageEstimate stage{.total = total, .low = total, .high = total};
    Estimate result{.target = target,
                    .hls = stage,
                    .synthesis = stage,
                    .adders = count.total.adders,
                    .delayNs = machine.longestStageNs,
                    .isQuick = effort == GraphEffort::Quick};
    for (const auto& [id, layer] : count.layers) {
        result.layers.push_back({id, figuresOfCells(layer.cells, layer.latency, layer.interval), layer.cells.adders});
    }
    if (machine.interval > 1 && !result.layers.empty()) {
        result.limitingLayer =
            std::ranges::max(result.layers, {}, [](const LayerEstimate& layer) { return layer.figures.ii; }).layer;
    }
    if (machine.longestStageNs > target.clockNs) {
        result.notes.push_back(fmt::format("The slowest stage takes an estimated {:.1f} ns, which is more than the "
                                           "clock period of {:g} ns; {}",
                                           machine.longestStageNs, target.clockNs,
                                           target.cycles ? "raise cycles, or set it to auto" : "take a slower clock"));
    }
    return result;
}

} // namespace lutra
