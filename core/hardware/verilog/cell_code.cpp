#include "core/hardware/verilog/cell_code.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <stdexcept>

namespace lutra::verilog {
namespace {

CellCode addCode(const NetCell& cell, WordScope& words, PartModules& parts) {
    const NetBit carry = cell.operands.back().front();
    const bool hasThreeRows = cell.operands.size() == 4;
    if (cell.width == 1 || hasThreeRows) {
        std::vector<std::string> rows;
        for (const NetRow& operand : cell.operands) {
            rows.push_back(words.row(operand));
        }
        return cell.width == 1
                   ? CellCode{.text = join(rows, " ^ ")}
                   : CellCode{fmt::format("{} #({})", parts.threeInputAdder(), cell.width), join(rows, ", ")};
    }
    if (carry == oneBit) {
        NetRow subtrahend = cell.operands[1];
        std::ranges::transform(subtrahend, subtrahend.begin(), &NetBit::operator~);
        return {.text = fmt::format("{} - {}", words.row(cell.operands[0]), words.row(subtrahend))};
    }
    std::string sum = fmt::format("{} + {}", words.row(cell.operands[0]), words.row(cell.operands[1]));
    if (carry != zeroBit) {
        NetRow widened(cell.width, zeroBit);
        widened.front() = carry;
        sum += " + " + words.row(widened);
    }
    return {.text = sum};
}

/// The bits of a factor above those of the product change nothing.
std::string factorOf(std::span<const NetBit> row, std::size_t width, WordScope& words) {
    return fmt::format("$signed({})", words.row(row.first(std::min(row.size(), width))));
}

} // namespace

std::string_view nounFor(NetCell::Kind kind) {
    switch (kind) {
        using enum NetCell::Kind;
    case Input:
        return "element";
    case Add:
        return "sum";
    case Multiply:
        return "product";
    case Less:
        return "less";
    case All:
        return "all";
    case Select:
        return "choice";
    case Lookup:
    case Memory:
        return "entry";
    case Register:
        break;
    }
    return "held";
}

CellCode codeOf(const Netlist& netlist, int index, WordScope& words, PartModules& parts) {
    const NetCell& cell = netlist.cells[index];
    const auto row = [&](int operand) { return words.row(cell.operands[operand]); };
    switch (cell.kind) {
        using enum NetCell::Kind;
    case Add:
        return addCode(cell, words, parts);
    case Multiply:
        return {.text = factorOf(cell.operands[0], cell.width, words) + " * " +
                        factorOf(cell.operands[1], cell.width, words)};
    case Less:
        return {.text = row(0) + " < " + row(1)};
    case All:
        return {.text = fmt::format("&({})", row(0))};
    case Select:
        return {.text = fmt::format("{} ? {} : {}", row(0), row(1), row(2))};
    case Lookup:
        return {parts.tableOf(cell, netlist.tables[cell.table]), row(0)};
    case Memory:
        return {parts.tableOf(cell, netlist.tables[cell.table]), row(0) + ", clk"};
    case Register:
        return {.text = row(0)};
    case Input:
        break;
    }
    throw std::logic_error("an input is a slice of its port");
}

} // namespace lutra::verilog
