#include "core/hardware/netlist/prune.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/netlist/cell_builder.hpp"

#include <algorithm>
#include <stdexcept>

namespace lutra::netlisting {
namespace {

/// A set of the bits of a result.
using BitMask = UnsignedWide;

/// The columns up to the highest of a set, which is all that carries can come from.
int columnsUpTo(BitMask mask) {
    return mask >> 127 != 0 ? 128 : bitLength(static_cast<Wide>(mask));
}

/// Whether a bit of an operand matters to some bits of the result.
bool matters(const NetCell& cell, int operand, int column, BitMask read) {
    switch (cell.kind) {
        using enum NetCell::Kind;
    case Add:
    case Multiply:
        return read >> column != 0;
    case Select:
        return operand == 0 || (read >> column & 1) != 0;
    case Input:
    case Less:
    case All:
    case Lookup:
    case Memory:
    case Register:
        break;
    }
    return true;
}

std::vector<BitMask> readBitsOf(const Netlist& netlist) {
    std::vector<BitMask> read(netlist.cells.size());
    const auto mark = [&](NetBit bit) {
        if (!bit.isConstant()) {
            read[bit.cell] |= BitMask{1} << bit.index;
        }
    };
    for (const NetPort& port : netlist.outputs) {
        for (const NetRow& row : port.elements) {
            std::ranges::for_each(row, mark);
        }
    }
    for (int index = sizeOf(read) - 1; index >= 0; --index) {
        const NetCell& cell = netlist.cells[index];
        for (int operand = 0; read[index] != 0 && operand < sizeOf(cell.operands); ++operand) {
            for (int column = 0; column < sizeOf(cell.operands[operand]); ++column) {
                if (matters(cell, operand, column, read[index])) {
                    mark(cell.operands[operand][column]);
                }
            }
        }
    }
    return read;
}

class Pruner {
public:
    explicit Pruner(const Netlist& netlist) : old_(netlist), cells_(new_), results_(netlist.cells.size()) {}

    Netlist run() {
        const std::vector<BitMask> read = readBitsOf(old_);
        for (int index = 0; index < sizeOf(read); ++index) {
            if (const NetCell& cell = old_.cells[index]; read[index] != 0 || cell.kind == NetCell::Kind::Input) {
                cells_.source = cell.source;
                results_[index] = rebuilt(cell, read[index]);
            }
        }
        new_.inputs = moved(old_.inputs);
        new_.outputs = moved(old_.outputs);
        return std::move(new_);
    }

private:
    NetBit moved(NetBit bit) const {
        const NetBit plain = bit.isConstant() ? zeroBit : results_[bit.cell][bit.index];
        return bit.inverted ? ~plain : plain;
    }

    std::vector<NetPort> moved(std::vector<NetPort> ports) const {
        for (NetPort& port : ports) {
            for (NetRow& row : port.elements) {
                std::ranges::transform(row, row.begin(), [&](NetBit bit) { return moved(bit); });
            }
        }
        return ports;
    }

    /// Bits that do not matter are zero, or left out at the top.
    std::vector<NetRow> operandsOf(const NetCell& cell, BitMask read) const {
        std::vector<NetRow> rows(cell.operands.size());
        for (int operand = 0; operand < sizeOf(rows); ++operand) {
            for (int column = 0; column < sizeOf(cell.operands[operand]); ++column) {
                if (matters(cell, operand, column, read)) {
                    rows[operand].resize(column);
                    rows[operand].push_back(moved(cell.operands[operand][column]));
                }
            }
        }
        return rows;
    }

    const TableForm& formOf(const NetCell& cell, BitMask read) {
        const auto [found, isNew] = forms_.try_emplace({cell.table, read});
        if (isNew) {
            NetTable entries = old_.tables[cell.table];
            for (UnsignedWide& entry : entries) {
                entry &= read;
            }
            found->second = cells_.formOf(entries, columnsUpTo(read));
        }
        return found->second;
    }

    NetRow rebuilt(const NetCell& cell, BitMask read) {
        std::vector<NetRow> rows = operandsOf(cell, read);
        switch (cell.kind) {
            using enum NetCell::Kind;
        case Input:
            return cells_.input(cell.width);
        case Add: {
            const NetBit carry = rows.back()[0];
            rows.pop_back();
            return cells_.add(std::move(rows), carry);
        }
        case Multiply:
            return cells_.multiply(rows[0], rows[1], columnsUpTo(read));
        case Less:
            return {cells_.less(rows[0], rows[1])};
        case All:
            return {cells_.all(rows[0])};
        case Select:
            return cells_.select(rows[0][0], rows[1], rows[2]);
        case Lookup:
            return cells_.lookup(formOf(cell, read), rows[0]);
        case Memory:
        case Register:
            break;
        }
        throw std::logic_error("a netlist is pruned before it is pipelined");
    }

    const Netlist& old_;
    Netlist new_;
    CellBuilder cells_;
    std::vector<NetRow> results_;
    std::map<std::pair<int, BitMask>, TableForm> forms_;
};

} // namespace

Netlist pruned(const Netlist& netlist) {
    // A table that loses columns can lose address bits, which leaves more to prune.
    return Pruner(Pruner(netlist).run()).run();
}

} // namespace lutra::netlisting
