#pragma once

#include "core/base/hash.hpp"
#include "core/hardware/netlist/netlist.hpp"

#include <map>
#include <unordered_map>

namespace lutra::netlisting {

/// The low bits of a code, as constants.
NetRow constantRow(Wide code, int width);
/// The first bits of a cell's result.
NetRow resultRow(int cell, int width);
NetRow inverted(NetRow row);
bool isConstant(const NetRow& row);

/// A table without the address bits that change nothing, and without the columns that need no logic of their own.
struct TableForm {
    /// The positions in an address that the table reads.
    std::vector<int> addressBits;
    /// An index into Netlist::tables, and the bits of its entries. It is -1 if no column is left.
    int table = -1;
    int width = 0;
    /// Each is a constant, or a bit of one of these two words.
    NetRow columns;
    static constexpr int address = 0;
    static constexpr int entry = 1;
};

/// Adds cells to a netlist. It folds constants, and makes no cell twice.
class CellBuilder {
public:
    explicit CellBuilder(Netlist& netlist) : netlist_(netlist) {}

    /// New cells get this.
    CellSource source;

    NetRow input(int width);
    /// Of two or three rows of one width.
    NetRow add(std::vector<NetRow> rows, NetBit carry = zeroBit);
    NetRow multiply(NetRow a, NetRow b, int width);
    NetBit less(const NetRow& a, const NetRow& b);
    NetBit all(const NetRow& row);
    NetBit any(const NetRow& row) { return ~all(inverted(row)); }
    NetRow select(NetBit condition, const NetRow& a, const NetRow& b);
    TableForm formOf(const NetTable& entries, int width);
    NetRow lookup(const TableForm& form, const NetRow& address);

private:
    NetRow append(NetCell::Kind kind, int width, std::vector<NetRow> operands, int table = -1);
    NetBit lessWithConstant(const NetRow& a, const NetRow& b);

    Netlist& netlist_;
    std::unordered_multimap<Hash, int> cellsByContent_;
    std::map<NetTable, int> tablesByContent_;
};

} // namespace lutra::netlisting
