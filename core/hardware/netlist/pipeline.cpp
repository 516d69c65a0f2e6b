#include "core/base/utility.hpp"
#include "core/hardware/netlist/build_netlist.hpp"
#include "core/hardware/netlist/cell_builder.hpp"
#include "core/hardware/netlist/cell_delays.hpp"
#include "core/hardware/netlist/retiming.hpp"

#include <algorithm>
#include <limits>

namespace lutra {
namespace {

using namespace netlisting;

constexpr double picosecondsPerNs = 1000;
constexpr int endlessPeriod = std::numeric_limits<int>::max() / 2;

/// Copies a netlist, with a register on each bit for each border that it crosses.
class RegisterPlacer {
public:
    RegisterPlacer(const Netlist& netlist, const TimingGraph& graph, const CellStages& stages, int latency)
        : old_(netlist), graph_(graph), stages_(stages), new_{.tables = netlist.tables, .latency = latency},
          delayed_(stages.size()) {}

    Netlist run() {
        const std::vector<std::vector<int>> lastStages = lastReadStages();
        for (int index = 0; index < sizeOf(stages_); ++index) {
            NetCell cell = old_.cells[index];
            cell.kind = graph_.vertices[index].isMemory ? NetCell::Kind::Memory : cell.kind;
            cell.stage = stages_[index];
            moveTo(readingStage(index), cell.operands);
            delayed_[index].push_back(resultRow(sizeOf(new_.cells), cell.width));
            new_.cells.push_back(std::move(cell));
            addRegisters(index, lastStages[index]);
        }
        new_.inputs = movedTo(0, old_.inputs);
        new_.outputs = movedTo(new_.latency, old_.outputs);
        return std::move(new_);
    }

private:
    int readingStage(int cell) const { return stages_[cell] - (graph_.vertices[cell].isMemory ? 1 : 0); }

    /// By cell and bit.
    std::vector<std::vector<int>> lastReadStages() const {
        std::vector<std::vector<int>> lastStages(stages_.size());
        for (const TimingGraph::Bundle& bundle : graph_.bundles) {
            int last = bundle.isOutput ? new_.latency : 0;
            for (const int reader : bundle.readers) {
                last = std::max(last, readingStage(reader));
            }
            lastStages[bundle.driver].insert(lastStages[bundle.driver].end(), bundle.bits, last);
        }
        return lastStages;
    }

    void addRegisters(int cell, const std::vector<int>& lastStages) {
        for (int stage = stages_[cell] + 1, last = std::ranges::max(lastStages); stage <= last; ++stage) {
            NetRow bits = delayed_[cell].back();
            NetRow held;
            for (int i = 0; i < sizeOf(bits); ++i) {
                if (lastStages[i] >= stage) {
                    held.push_back(bits[i]);
                    bits[i] = {sizeOf(new_.cells), static_cast<std::int16_t>(held.size() - 1)};
                }
            }
            new_.cells.push_back({.kind = NetCell::Kind::Register,
                                  .width = sizeOf(held),
                                  .operands = {held},
                                  .source = old_.cells[cell].source,
                                  .stage = stage});
            delayed_[cell].push_back(std::move(bits));
        }
    }

    void moveTo(int stage, std::vector<NetRow>& rows) const {
        for (NetRow& row : rows) {
            for (NetBit& bit : row) {
                if (!bit.isConstant()) {
                    const NetBit delayed = delayed_[bit.cell][stage - stages_[bit.cell]][bit.index];
                    bit = bit.inverted ? ~delayed : delayed;
                }
            }
        }
    }

    std::vector<NetPort> movedTo(int stage, std::vector<NetPort> ports) const {
        for (NetPort& port : ports) {
            moveTo(stage, port.elements);
        }
        return ports;
    }

    const Netlist& old_;
    const TimingGraph& graph_;
    const CellStages& stages_;
    Netlist new_;
    /// By old cell, and by the cycles since its stage.
    std::vector<std::vector<NetRow>> delayed_;
};

/// Block RAMs fix where some borders lie. With a given number of stages they are used if that costs no speed, or if the
/// clock is kept all the same.
TimingGraph graphFor(const Netlist& netlist, const Target& target, int clockPeriod) {
    TimingGraph withMemories(netlist, target.part.family, true);
    if (!target.cycles || std::ranges::none_of(withMemories.vertices, &TimingGraph::Vertex::isMemory)) {
        return withMemories;
    }
    TimingGraph without(netlist, target.part.family, false);
    const int stageCount = std::max(*target.cycles, 1);
    const bool memoriesFit =
        withMemories.stagesNeeded(endlessPeriod) <= stageCount &&
        withMemories.leastPeriod(stageCount) <= std::max(clockPeriod, without.leastPeriod(stageCount));
    return memoriesFit ? withMemories : without;
}

} // namespace

Netlist pipelined(const Netlist& netlist, const Target& target, const Job& job) {
    const int overhead = registerDelay(target.part.family);
    const auto clockPeriod =
        static_cast<int>(std::clamp<double>(target.clockNs * picosecondsPerNs - overhead, 1, endlessPeriod));
    const TimingGraph graph = graphFor(netlist, target, clockPeriod);
    const int latency = target.cycles ? *target.cycles : graph.stagesNeeded(clockPeriod);
    const int stageCount = std::max(latency, 1);
    const int period = target.cycles ? graph.leastPeriod(stageCount) : clockPeriod;
    const CellStages stages = stagesWithFewRegisters(graph, period, stageCount, job);
    Netlist result = RegisterPlacer(netlist, graph, stages, latency).run();
    result.longestStageNs = (graph.longestStage(stages) + (latency > 0 ? overhead : 0)) / picosecondsPerNs;
    return result;
}

} // namespace lutra
