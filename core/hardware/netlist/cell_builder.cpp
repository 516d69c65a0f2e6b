#include "core/hardware/netlist/cell_builder.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra::netlisting {
namespace {

/// A comparison with a constant is cheaper as gates than on a carry chain, unless its bits change more often than this.
constexpr int mostRunsAsGates = 6;

Hash contentHash(const NetCell& cell) {
    Hasher hasher;
    hasher.add(static_cast<int>(cell.kind)).add(cell.width).add(cell.table);
    for (const NetRow& row : cell.operands) {
        Hash folded = 0;
        for (const NetBit& bit : row) {
            folded = folded * 0x9e3779b97f4a7c15U + static_cast<Hash>(bit.cell) * 256 + bit.index * 2 + bit.inverted;
        }
        hasher.add(folded);
    }
    return hasher.value();
}

/// Takes the low columns that need no logic off a sum, and gives their bits.
NetRow peelColumns(std::vector<NetRow>& rows, NetBit& carry) {
    NetRow peeled;
    for (int column = 0; column < sizeOf(rows[0]); ++column) {
        int ones = 0;
        int variables = 0;
        NetBit variable = zeroBit;
        for (int row = 0; row <= sizeOf(rows); ++row) {
            const NetBit bit = row < sizeOf(rows) ? rows[row][column] : carry;
            ones += bit == oneBit ? 1 : 0;
            variables += bit.isConstant() ? 0 : 1;
            variable = bit.isConstant() ? variable : bit;
        }
        if (variables > 1 || ones + variables > 3) {
            break;
        }
        peeled.push_back(ones % 2 == 1 ? ~variable : variable);
        carry = ones == 0 ? zeroBit : ones == 1 ? variable : oneBit;
    }
    for (NetRow& row : rows) {
        row.erase(row.begin(), row.begin() + sizeOf(peeled));
    }
    return peeled;
}

/// Does without the third row if each column has a zero.
void packIntoTwoRows(std::vector<NetRow>& rows) {
    const int width = sizeOf(rows[0]);
    for (int column = 0; column < width; ++column) {
        if (std::ranges::none_of(rows, [&](const NetRow& row) { return row[column] == zeroBit; })) {
            return;
        }
    }
    for (int column = 0; column < width; ++column) {
        if (rows[2][column] != zeroBit) {
            rows[rows[0][column] == zeroBit ? 0 : 1][column] = rows[2][column];
        }
    }
    rows.pop_back();
}

/// A carry chain reads its first row as it is, and the second only through its LUTs, where inversions are free.
void moveInversionsToSecondRow(std::vector<NetRow>& rows) {
    const auto inversions = [](const NetRow& row) {
        return std::ranges::count_if(row, [](NetBit bit) { return bit.inverted && !bit.isConstant(); });
    };
    if (inversions(rows[0]) > inversions(rows[1])) {
        std::swap(rows[0], rows[1]);
    }
}

/// The bits of the sum that can be set.
int reachOfSum(const std::vector<NetRow>& rows) {
    const auto isEmpty = [&](int column) {
        return std::ranges::all_of(rows, [&](const NetRow& row) { return row[column] == zeroBit; });
    };
    int used = sizeOf(rows[0]);
    while (used > 0 && isEmpty(used - 1)) {
        --used;
    }
    return std::min(sizeOf(rows[0]), used + sizeOf(rows) - 1);
}

/// What a bit is, given the value of a condition.
NetBit given(NetBit bit, NetBit condition) {
    return bit == condition ? oneBit : bit == ~condition ? zeroBit : bit;
}

bool dependsOn(const NetTable& entries, int addressBit) {
    for (int address = 0; address < sizeOf(entries); ++address) {
        if (entries[address] != entries[address ^ (1 << addressBit)]) {
            return true;
        }
    }
    return false;
}

/// The entries at which an address bit is zero.
NetTable withoutAddressBit(const NetTable& entries, int addressBit) {
    NetTable half;
    for (int address = 0; address < sizeOf(entries); ++address) {
        if ((address >> addressBit & 1) == 0) {
            half.push_back(entries[address]);
        }
    }
    return half;
}

} // namespace

NetRow constantRow(Wide code, int width) {
    NetRow row(width);
    for (int i = 0; i < width; ++i) {
        row[i].inverted = (code >> std::min(i, 127) & 1) != 0;
    }
    return row;
}

NetRow resultRow(int cell, int width) {
    NetRow row(width);
    for (int i = 0; i < width; ++i) {
        row[i] = {cell, static_cast<std::int16_t>(i)};
    }
    return row;
}

NetRow inverted(NetRow row) {
    for (NetBit& bit : row) {
        bit = ~bit;
    }
    return row;
}

bool isConstant(const NetRow& row) {
    return std::ranges::all_of(row, &NetBit::isConstant);
}

NetRow CellBuilder::input(int width) {
    netlist_.cells.push_back({.kind = NetCell::Kind::Input, .width = width, .source = source});
    return resultRow(sizeOf(netlist_.cells) - 1, width);
}

NetRow CellBuilder::add(std::vector<NetRow> rows, NetBit carry) {
    const int width = sizeOf(rows[0]);
    NetRow sum = peelColumns(rows, carry);
    if (sizeOf(sum) == width) {
        return sum;
    }
    if (rows.size() == 3) {
        packIntoTwoRows(rows);
    }
    if (rows.size() == 2) {
        moveInversionsToSecondRow(rows);
    }
    const int reach = reachOfSum(rows);
    for (NetRow& row : rows) {
        row.resize(reach);
    }
    rows.push_back({carry});
    const NetRow high = append(NetCell::Kind::Add, reach, std::move(rows));
    sum.insert(sum.end(), high.begin(), high.end());
    sum.resize(width, zeroBit);
    return sum;
}

NetRow CellBuilder::multiply(NetRow a, NetRow b, int width) {
    a.resize(std::min(sizeOf(a), width));
    b.resize(std::min(sizeOf(b), width));
    if (std::pair(a.size(), a) < std::pair(b.size(), b)) {
        std::swap(a, b);
    }
    return append(NetCell::Kind::Multiply, width, {std::move(a), std::move(b)});
}

NetBit CellBuilder::less(const NetRow& a, const NetRow& b) {
    NetRow left;
    NetRow right;
    for (int i = 0; i < sizeOf(a); ++i) {
        if (a[i] != b[i]) {
            left.push_back(a[i]);
            right.push_back(b[i]);
        }
    }
    if (isConstant(left) || isConstant(right)) {
        const NetRow& constant = isConstant(left) ? left : right;
        int runs = 0;
        for (int i = 0; i < sizeOf(constant); ++i) {
            runs += i == 0 || constant[i] != constant[i - 1] ? 1 : 0;
        }
        if (runs <= mostRunsAsGates || (isConstant(left) && isConstant(right))) {
            return lessWithConstant(left, right);
        }
    }
    return append(NetCell::Kind::Less, 1, {std::move(left), std::move(right)})[0];
}

NetBit CellBuilder::lessWithConstant(const NetRow& a, const NetRow& b) {
    NetBit isLess = zeroBit;
    for (int i = 0; i < sizeOf(a);) {
        // A run of columns in which the constant lets the other side only win, or only lose.
        const auto canWin = [&](int column) { return a[column] == zeroBit || b[column] == oneBit; };
        const bool wins = canWin(i);
        NetRow run{isLess};
        for (; i < sizeOf(a) && canWin(i) == wins; ++i) {
            run.push_back(a[i].isConstant() ? b[i] : ~a[i]);
        }
        isLess = wins ? any(run) : all(run);
    }
    return isLess;
}

NetBit CellBuilder::all(const NetRow& row) {
    NetRow bits;
    for (const NetBit& bit : row) {
        if (!bit.isConstant() && !bit.inverted && netlist_.cells[bit.cell].kind == NetCell::Kind::All) {
            const NetRow& inner = netlist_.cells[bit.cell].operands[0];
            bits.insert(bits.end(), inner.begin(), inner.end());
        } else if (bit != oneBit) {
            bits.push_back(bit);
        }
    }
    std::ranges::sort(bits);
    bits.erase(std::unique(bits.begin(), bits.end()), bits.end());
    if (bits.empty()) {
        return oneBit;
    }
    if (bits[0] == zeroBit || std::ranges::adjacent_find(bits, {}, &NetBit::plain) != bits.end()) {
        return zeroBit;
    }
    return bits.size() == 1 ? bits[0] : append(NetCell::Kind::All, 1, {std::move(bits)})[0];
}

NetRow CellBuilder::select(NetBit condition, const NetRow& a, const NetRow& b) {
    if (condition.inverted) {
        return select(~condition, b, a);
    }
    if (condition.isConstant()) {
        return b;
    }
    NetRow result(a.size());
    std::vector<int> columns(a.size(), -1);
    NetRow ifSet;
    NetRow ifClear;
    for (int i = 0; i < sizeOf(a); ++i) {
        const NetBit x = given(a[i], condition);
        const NetBit y = given(b[i], ~condition);
        if (x == y) {
            result[i] = x;
        } else if (x.isConstant() && y.isConstant()) {
            result[i] = x == oneBit ? condition : ~condition;
        } else {
            if (ifSet.empty() || ifSet.back() != x || ifClear.back() != y) {
                ifSet.push_back(x);
                ifClear.push_back(y);
            }
            columns[i] = sizeOf(ifSet) - 1;
        }
    }
    if (const int width = sizeOf(ifSet); width > 0) {
        const NetRow chosen = append(NetCell::Kind::Select, width, {{condition}, std::move(ifSet), std::move(ifClear)});
        for (int i = 0; i < sizeOf(a); ++i) {
            result[i] = columns[i] < 0 ? result[i] : chosen[columns[i]];
        }
    }
    return result;
}

TableForm CellBuilder::formOf(const NetTable& entries, int width) {
    const int size = sizeOf(entries);
    const int addressBits = ceilLog2(size);
    const auto columnOf = [&](const auto& isSet) {
        std::vector<bool> column(size);
        for (int address = 0; address < size; ++address) {
            column[address] = isSet(address) != isSet(0);
        }
        return column;
    };
    // Columns are told apart by where they differ from their first entry, so that one also serves as its inverse.
    std::map<std::vector<bool>, NetBit> known{{std::vector<bool>(size), zeroBit}};
    for (const NetBit& bit : resultRow(TableForm::address, addressBits)) {
        known[columnOf([&](int address) { return (address >> bit.index & 1) != 0; })] = bit;
    }
    TableForm form;
    NetTable kept(size);
    for (int i = 0; i < width; ++i) {
        const auto isSet = [&](int address) { return (entries[address] >> i & 1) != 0; };
        const NetBit next{TableForm::entry, static_cast<std::int16_t>(form.width), isSet(0)};
        const auto [found, isNew] = known.try_emplace(columnOf(isSet), next);
        for (int address = 0; isNew && address < size; ++address) {
            kept[address] |= static_cast<UnsignedWide>(isSet(address)) << form.width;
        }
        form.width += isNew ? 1 : 0;
        form.columns.push_back(isSet(0) ? ~found->second : found->second);
    }
    for (int bit = 0; bit < addressBits; ++bit) {
        if (dependsOn(kept, sizeOf(form.addressBits))) {
            form.addressBits.push_back(bit);
        } else {
            kept = withoutAddressBit(kept, sizeOf(form.addressBits));
        }
    }
    if (form.width > 0) {
        const auto [found, isNew] = tablesByContent_.try_emplace(kept, sizeOf(netlist_.tables));
        if (isNew) {
            netlist_.tables.push_back(std::move(kept));
        }
        form.table = found->second;
    }
    return form;
}

NetRow CellBuilder::lookup(const TableForm& form, const NetRow& address) {
    NetRow read;
    int constantAddress = 0;
    for (const int bit : form.addressBits) {
        constantAddress |= address[bit] == oneBit ? 1 << read.size() : 0;
        read.push_back(address[bit]);
    }
    NetRow entry;
    if (form.width > 0) {
        entry = isConstant(read)
                    ? constantRow(static_cast<Wide>(netlist_.tables[form.table][constantAddress]), form.width)
                    : append(NetCell::Kind::Lookup, form.width, {std::move(read)}, form.table);
    }
    NetRow result;
    for (const NetBit& column : form.columns) {
        const NetRow& word = column.cell == TableForm::address ? address : entry;
        const NetBit bit = column.isConstant() ? zeroBit : word[column.index];
        result.push_back(column.inverted ? ~bit : bit);
    }
    return result;
}

NetRow CellBuilder::append(NetCell::Kind kind, int width, std::vector<NetRow> operands, int table) {
    NetCell cell{.kind = kind, .width = width, .operands = std::move(operands), .table = table, .source = source};
    const Hash hash = contentHash(cell);
    for (auto [same, end] = cellsByContent_.equal_range(hash); same != end; ++same) {
        const NetCell& other = netlist_.cells[same->second];
        if (other.kind == kind && other.width == width && other.table == table && other.operands == cell.operands) {
            return resultRow(same->second, width);
        }
    }
    cellsByContent_.emplace(hash, sizeOf(netlist_.cells));
    netlist_.cells.push_back(std::move(cell));
    return resultRow(sizeOf(netlist_.cells) - 1, width);
}

} // namespace lutra::netlisting
