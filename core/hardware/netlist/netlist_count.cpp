#include "core/hardware/netlist/netlist_count.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/netlist/cell_builder.hpp"
#include "core/hardware/netlist/gate_cover.hpp"
#include "core/hardware/netlist/row_runs.hpp"
#include "core/hardware/netlist/table_cost.hpp"
#include "core/hardware/schedule/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

namespace lutra {
namespace {

using namespace netlisting;

/// Shorter sums and comparisons are built from gates.
constexpr int leastCarryChain = 3;
/// Shorter products are built from LUTs.
constexpr int leastDspProduct = 9;
/// So many flip-flops in a row become one LUT.
constexpr int leastShiftRegister = 3;

/// The first net of each cell, and then the number of nets.
std::vector<int> firstNetsOf(const Netlist& netlist) {
    std::vector<int> first{0};
    for (const NetCell& cell : netlist.cells) {
        first.push_back(first.back() + cell.width);
    }
    return first;
}

/// Of bits of which at most one is no constant.
NetBit parityOf(const NetRow& bits) {
    const NetBit variable = std::ranges::max(bits).plain();
    return std::ranges::count_if(bits, &NetBit::inverted) % 2 == 1 ? ~variable : variable;
}

/// Of three bits of which at most one is no constant.
NetBit majorityOf(NetRow bits) {
    std::ranges::sort(bits);
    return bits[0] == bits[1] ? bits[0] : bits[2];
}

/// Without the zeros on top.
int lengthOf(std::span<const NetBit> row) {
    return static_cast<int>(row.rend() -
                            std::find_if(row.rbegin(), row.rend(), [](NetBit bit) { return bit != zeroBit; }));
}

/// A row's length, and then the number of its runs of constants and of neighbouring bits.
std::pair<int, int> intricacyOf(std::span<const NetBit> row) {
    const int length = lengthOf(row);
    int runs = 0;
    for (row = row.first(length); !row.empty(); ++runs) {
        row = row.subspan(row.front().isConstant() ? constantRunOf(row) : runOf(row, 1));
    }
    return {length, runs};
}

class CellCounter {
public:
    CellCounter(const Netlist& netlist, bool holdsOutputs)
        : netlist_(netlist), holdsOutputs_(holdsOutputs), firstNets_(firstNetsOf(netlist)), cover_(firstNets_.back()),
          reads_(firstNets_.back()), shifts_(firstNets_.back()) {}

    std::map<LayerId, CellCount> run() {
        for (const NetCell& cell : netlist_.cells) {
            std::ranges::for_each(cell.operands, [&](const NetRow& row) { noteReads(row); });
        }
        for (const NetPort& port : netlist_.outputs) {
            std::ranges::for_each(port.elements, [&](const NetRow& row) { noteReads(row); });
        }
        for (int index = 0; index < sizeOf(netlist_.cells); ++index) {
            layer_ = netlist_.cells[index].source.layer;
            count(netlist_.cells[index], firstNets_[index]);
        }
        for (const NetPort& port : netlist_.outputs) {
            std::ranges::for_each(port.elements, [&](const NetRow& row) { keep(row); });
        }
        countFlipFlops();
        countInverters();
        for (const auto& [layer, luts] : cover_.lutsByLayer()) {
            counts_[layer].lut += luts;
        }
        return counts_;
    }

private:
    int netOf(NetBit bit) const { return firstNets_[bit.cell] + bit.index; }

    std::vector<int> netsOf(const NetRow& row) const {
        std::vector<int> nets;
        for (const NetBit bit : row) {
            if (!bit.isConstant()) {
                nets.push_back(netOf(bit));
            }
        }
        return nets;
    }

    void noteReads(const NetRow& row) {
        for (const NetBit bit : row) {
            if (!bit.isConstant()) {
                ++reads_[netOf(bit)];
            }
        }
    }

    /// A LUT reads the bit, and has no room for the gates behind it.
    void keepPlain(NetBit bit) {
        if (!bit.isConstant()) {
            cover_.keep(netOf(bit));
        }
    }

    /// Something other than a LUT reads the bit.
    void keep(NetBit bit) {
        keepPlain(bit);
        noteDirectRead(bit, 1);
    }

    void keep(const NetRow& row) {
        std::ranges::for_each(row, [&](NetBit bit) { keep(bit); });
    }

    int gateOf(std::vector<int> inputs, LayerId layer) {
        const int net = cover_.addNet();
        cover_.addGate(net, std::move(inputs), layer);
        return net;
    }

    void count(const NetCell& cell, int net) {
        const std::vector<NetRow>& rows = cell.operands;
        switch (cell.kind) {
            using enum NetCell::Kind;
        case Input:
            break;
        case Add:
            countSum(cell, net);
            break;
        case Multiply:
            countProduct(cell);
            break;
        case Less:
            countComparison(rows[0], rows[1], net);
            break;
        case All:
            cover_.addGate(net, netsOf(rows[0]), layer_);
            break;
        case Select:
            for (int i = 0; i < cell.width; ++i) {
                cover_.addGate(net + i, netsOf({rows[0][0], rows[1][i], rows[2][i]}), layer_);
            }
            break;
        case Lookup:
            countTable(cell, net);
            break;
        case Memory:
            keep(rows[0]);
            counts_[layer_].bram18 += blockRomsOf(sizeOf(netlist_.tables[cell.table]), cell.width);
            break;
        case Register:
            for (int i = 0; i < cell.width; ++i) {
                noteFlipFlop(rows[0][i], net + i, holdsOutputs_ && cell.stage == netlist_.latency);
            }
            break;
        }
    }

    void countSum(const NetCell& cell, int net) {
        const std::span rows(cell.operands.begin(), cell.operands.end() - 1);
        const NetBit carry = cell.operands.back()[0];
        CellCount& count = counts_[layer_];
        count.adders += std::max<std::int64_t>(sizeOf(rows) - std::ranges::count_if(rows, isConstant) - 1, 0);
        if (cell.width < leastCarryChain) {
            NetRow inputs{carry};
            for (int i = 0; i < cell.width; ++i) {
                std::ranges::for_each(rows, [&](const NetRow& row) { inputs.push_back(row[i]); });
                cover_.addGate(net + i, netsOf(inputs), layer_);
            }
        } else if (rows.size() == 2) {
            countTwoRows(rows[0], rows[1], carry);
        } else {
            countThreeRows(rows, carry);
        }
    }

    /// Besides a LUT's sum of both rows, the chain reads one of them as it is. That is the first in a subtraction, and
    /// else the simpler. Between equals Yosys chooses by a hash, so each counts half.
    void countTwoRows(const NetRow& a, const NetRow& b, NetBit carry) {
        const auto order = intricacyOf(a) <=> intricacyOf(b);
        const double shareOfFirst = carry == oneBit || std::is_lt(order) ? 1 : std::is_eq(order) ? 0.5 : 0;
        const auto isGate = [&](NetBit bit) { return !bit.isConstant() && cover_.isGate(netOf(bit)); };
        keep(carry);
        for (int i = 0; i < sizeOf(a); ++i) {
            keepPlain(shareOfFirst > 0 ? a[i] : b[i]);
            noteDirectRead(a[i], shareOfFirst);
            noteDirectRead(b[i], 1 - shareOfFirst);
            if (a[i].isConstant() != b[i].isConstant()) {
                noteLoneBit(parityOf({a[i], b[i]}));
            }
            if (isGate(a[i]) || isGate(b[i])) {
                cover_.addCarryGate(netsOf({a[i], b[i]}), layer_);
            } else if (a[i].plain() != b[i].plain()) {
                ++counts_[layer_].lut;
            }
        }
    }

    /// The chain adds each column's parity to the majority of the column below, and reads one of the two as it is.
    /// That is the parity, unless the row of majorities is shorter.
    void countThreeRows(std::span<const NetRow> rows, NetBit carry) {
        const int width = sizeOf(rows[0]);
        int parities = 0;
        int majorities = 0;
        for (const std::span<const NetBit> row : rows) {
            parities = std::max(parities, lengthOf(row));
            majorities = std::max(majorities, lengthOf(row.first(width - 1)) + 1);
        }
        const bool readsParity = majorities >= parities;
        keepPlain(carry);
        std::optional<NetBit> majority = carry;
        for (int i = 0; i < width; ++i) {
            const NetRow column{rows[0][i], rows[1][i], rows[2][i]};
            std::ranges::for_each(column, [&](NetBit bit) { keepPlain(bit); });
            const int constants = static_cast<int>(std::ranges::count_if(column, &NetBit::isConstant));
            const bool majorityVaries = !majority || !majority->isConstant();
            counts_[layer_].lut += constants < 3 || majorityVaries ? 1 : 0;
            noteDirectRead(majority.value_or(zeroBit), readsParity ? 0 : 1);
            if (constants < 2) {
                majority.reset();
                continue;
            }
            const NetBit parity = parityOf(column);
            noteDirectRead(parity, readsParity ? 1 : 0);
            if (majority && majority->isConstant() != parity.isConstant()) {
                noteLoneBit(parityOf({*majority, parity}));
            }
            majority = majorityOf(column);
        }
    }

    /// With this chance something other than a LUT reads the bit, which then needs an inverter if it is inverted.
    void noteDirectRead(NetBit bit, double chance) {
        if (!bit.isConstant() && bit.inverted && !cover_.isGate(netOf(bit))) {
            inverters_[bit].chanceOfNone *= 1 - chance;
        }
    }

    /// The LUT of a column has only this input. If it inverts, it serves all who want the bit inverted.
    void noteLoneBit(NetBit bit) {
        if (bit.inverted) {
            inverters_[bit].isCounted = true;
        }
    }

    void countInverters() {
        std::map<LayerId, double> expected;
        for (const auto& [bit, inverter] : inverters_) {
            expected[netlist_.cells[bit.cell].source.layer] += inverter.isCounted ? 0 : 1 - inverter.chanceOfNone;
        }
        for (const auto& [layer, luts] : expected) {
            counts_[layer].lut += std::lround(luts);
        }
    }

    void countProduct(const NetCell& cell) {
        std::ranges::for_each(cell.operands, [&](const NetRow& row) { keep(row); });
        if (cell.width >= leastDspProduct) {
            ++counts_[layer_].dsp;
        } else {
            counts_[layer_].lut += cell.width * cell.width / 2;
        }
    }

    /// On a carry chain, each piece that fills a LUT is tested for "less" and for "equal". Else gates ripple upward.
    void countComparison(const NetRow& a, const NetRow& b, int net) {
        std::vector<std::vector<int>> pieces(1);
        for (int i = sizeOf(a) - 1; i >= 0; --i) {
            const std::vector<int> column = netsOf({a[i], b[i]});
            if (sizeOf(pieces.back()) + sizeOf(column) > GateCover::lutInputs) {
                pieces.emplace_back();
            }
            pieces.back().insert(pieces.back().end(), column.begin(), column.end());
        }
        if (sizeOf(pieces) >= leastCarryChain) {
            for (const std::vector<int>& piece : pieces) {
                cover_.addCarryGate(piece, layer_);
                cover_.keep(gateOf(piece, layer_));
            }
            return;
        }
        std::vector<int> below;
        for (int i = 0; i < sizeOf(a); ++i) {
            std::vector<int> inputs = netsOf({a[i], b[i]});
            inputs.insert(inputs.end(), below.begin(), below.end());
            below = {i + 1 == sizeOf(a) ? net : cover_.addNet()};
            cover_.addGate(below[0], std::move(inputs), layer_);
        }
    }

    void countTable(const NetCell& cell, int net) {
        const NetTable& table = netlist_.tables[cell.table];
        const NetRow& address = cell.operands[0];
        // Synthesis merges a table with the gates before it, and then maps it less well.
        const bool followsGates = std::ranges::any_of(netsOf(address), [&](int bit) { return cover_.isGate(bit); });
        if (sizeOf(address) > GateCover::lutInputs) {
            const auto [known, isNew] = tableLuts_.try_emplace({cell.table, cell.width});
            known->second = isNew ? lutsOfLargeTable(table, cell.width) : known->second;
            counts_[layer_].lut += known->second + (followsGates ? known->second / 4 : 0);
            std::ranges::for_each(address, [&](NetBit bit) { keepPlain(bit); });
            return;
        }
        int fullColumns = 0;
        for (int column = 0; column < cell.width; ++column) {
            NetRow read;
            for (const int bit : supportOf(table, column)) {
                read.push_back(address[bit]);
            }
            cover_.addGate(net + column, netsOf(read), layer_);
            fullColumns += sizeOf(read) == GateCover::lutInputs ? 1 : 0;
        }
        counts_[layer_].lut += followsGates ? fullColumns / 2 : 0;
    }

    void noteFlipFlop(NetBit input, int net, bool hasEnable) {
        const NetCell& driver = netlist_.cells[input.cell];
        const bool isOnlyReader = reads_[netOf(input)] == 1;
        shifts_[net] = 1;
        if (isOnlyReader && !hasEnable && driver.kind == NetCell::Kind::Register) {
            shifts_[net] += std::exchange(shifts_[netOf(input)], 0);
            return;
        }
        if (isOnlyReader && driver.kind == NetCell::Kind::Select) {
            // A choice between a signal and a constant is the flip-flop's own set or reset.
            const NetBit condition = driver.operands[0][0];
            const NetBit a = driver.operands[1][input.index];
            const NetBit b = driver.operands[2][input.index];
            if (a.isConstant() || b.isConstant()) {
                keep(a.isConstant() ? condition : ~condition);
                keep(a.isConstant() ? b : a);
                shifts_[net] = 0;
                ++counts_[layer_].ff;
                return;
            }
        }
        keep(input);
    }

    void countFlipFlops() {
        for (int index = 0; index < sizeOf(netlist_.cells); ++index) {
            for (int net = firstNets_[index]; net < firstNets_[index + 1]; ++net) {
                if (const int length = shifts_[net]; length >= leastShiftRegister) {
                    counts_[netlist_.cells[index].source.layer].lut += ceilDivide(length, shiftRegisterWords);
                } else if (length > 0) {
                    counts_[netlist_.cells[index].source.layer].ff += length;
                }
            }
        }
    }

    struct Inverter {
        double chanceOfNone = 1;
        bool isCounted = false;
    };

    const Netlist& netlist_;
    bool holdsOutputs_;
    std::vector<int> firstNets_;
    GateCover cover_;
    /// By net: its readers, and the plain flip-flops in a row that end in it.
    std::vector<int> reads_;
    std::vector<int> shifts_;
    std::map<NetBit, Inverter> inverters_;
    std::map<std::pair<int, int>, int> tableLuts_;
    LayerId layer_ = noLayer;
    std::map<LayerId, CellCount> counts_;
};

/// For each layer with cells, the stage of its last result less that of the last result that it reads.
std::map<LayerId, int> latenciesOf(const Netlist& netlist) {
    std::map<LayerId, int> ends;
    std::map<LayerId, std::set<LayerId>> sources;
    for (const NetCell& cell : netlist.cells) {
        if (cell.kind != NetCell::Kind::Register || cell.stage == netlist.latency) {
            ends[cell.source.layer] = std::max(ends[cell.source.layer], cell.stage);
        }
        for (const NetRow& row : cell.operands) {
            for (const NetBit bit : row) {
                if (!bit.isConstant() && netlist.cells[bit.cell].source.layer != cell.source.layer) {
                    sources[cell.source.layer].insert(netlist.cells[bit.cell].source.layer);
                }
            }
        }
    }
    std::map<LayerId, int> latencies = ends;
    for (auto& [layer, latency] : latencies) {
        for (const LayerId source : sources[layer]) {
            latency = std::clamp(ends[layer] - ends[source], 0, latency);
        }
    }
    return latencies;
}

} // namespace

CellCount& CellCount::operator+=(const CellCount& other) {
    lut += other.lut;
    ff += other.ff;
    dsp += other.dsp;
    bram18 += other.bram18;
    adders += other.adders;
    return *this;
}

void NetlistCount::add(LayerId layer, const CellCount& cells) {
    total += cells;
    if (layer != noLayer && cells != CellCount()) {
        layers[layer].cells += cells;
    }
}

NetlistCount& NetlistCount::operator+=(const NetlistCount& other) {
    total += other.total;
    for (const auto& [id, added] : other.layers) {
        LayerCount& layer = layers[id];
        layer.cells += added.cells;
        layer.latency += added.latency;
        layer.interval = std::max(layer.interval, added.interval);
    }
    return *this;
}

NetlistCount countNetlist(const Netlist& netlist, bool holdsOutputs) {
    NetlistCount count;
    for (const auto& [layer, cells] : CellCounter(netlist, holdsOutputs).run()) {
        count.add(layer, cells);
    }
    std::map<LayerId, int> latencies = latenciesOf(netlist);
    for (auto& [id, layer] : count.layers) {
        layer.latency = latencies[id];
    }
    return count;
}

} // namespace lutra
