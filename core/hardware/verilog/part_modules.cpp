#include "core/hardware/verilog/part_modules.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/verilog/module_text.hpp"

#include <algorithm>
#include <utility>

namespace lutra::verilog {
namespace {

constexpr int entriesInALiteral = 128;
constexpr int entriesInALine = 4;

/// Synthesis would take a case statement or an array for a memory, and might move it into block RAM.
void writeLogicTable(SourceText& code, const NetTable& table, int width) {
    code.line("// Each constant holds one bit of all entries, with that of entry 0 in its lowest place.");
    for (int bit = 0; bit < width; ++bit) {
        std::vector<std::string> pieces;
        for (int first = 0; first < sizeOf(table); first += entriesInALiteral) {
            const int count = std::min(entriesInALiteral, sizeOf(table) - first);
            UnsignedWide column = 0;
            for (int entry = 0; entry < count; ++entry) {
                column |= (table[first + entry] >> bit & 1) << entry;
            }
            pieces.push_back(literalOf(column, count));
        }
        std::ranges::reverse(pieces);
        code.list(pieces, fmt::format("localparam [{}:0] BIT{} = {{", table.size() - 1, bit), "};");
    }
    code.blank();
    std::vector<std::string> bits;
    for (int bit = width - 1; bit >= 0; --bit) {
        bits.push_back(fmt::format("BIT{}[address]", bit));
    }
    code.list(bits, "assign entry = {", "};");
}

void writeMemoryTable(SourceText& code, const NetTable& table, int width) {
    const UnsignedWide mask = static_cast<UnsignedWide>(shiftLeft(1, width)) - 1;
    code.line("(* rom_style = \"block\" *) reg {} [0:{}];", sized(width, "entries"), table.size() - 1);
    code.blank();
    code.line("always @(posedge clk) entry <= entries[address];");
    code.blank();
    code.line("initial begin");
    for (int first = 0; first < sizeOf(table); first += entriesInALine) {
        std::string line;
        for (int entry = first; entry < std::min(sizeOf(table), first + entriesInALine); ++entry) {
            line += fmt::format(" entries[{}] = {};", entry, literalOf(table[entry] & mask, width));
        }
        code.verbatim("   " + line);
    }
    code.line("end");
}

} // namespace

std::string PartModules::threeInputAdder() {
    std::string name = stem_ + "_add3";
    if (!std::exchange(hasAdder_, true)) {
        SourceText code(1);
        code.line("// Each bit's parity and majority share a LUT, so the whole sum takes one carry chain.");
        code.line("wire [WIDTH-1:0] parity = a ^ b ^ c;");
        code.line("wire [WIDTH-2:0] majority = a[WIDTH-2:0] & b[WIDTH-2:0] | (a[WIDTH-2:0] | b[WIDTH-2:0]) & "
                  "c[WIDTH-2:0];");
        code.line("assign sum = {{majority, carry}} + parity;");
        files_.push_back(moduleFile(model_, name, "a + b + c + carry",
                                    {"output wire [WIDTH-1:0] sum", "input wire [WIDTH-1:0] a",
                                     "input wire [WIDTH-1:0] b", "input wire [WIDTH-1:0] c", "input wire carry"},
                                    code, "#(parameter WIDTH = 2) "));
    }
    return name;
}

std::string PartModules::tableOf(const NetCell& cell) {
    const auto [found, isNew] =
        tables_.try_emplace({cell.kind, cell.table, cell.width}, fmt::format("{}_table{}", stem_, tables_.size()));
    if (isNew) {
        SourceText code(1);
        std::vector<std::string> ports{
            fmt::format("output {} {}", cell.isClocked() ? "reg" : "wire", sized(cell.width, "entry")),
            "input wire " + sized(sizeOf(cell.operands.front()), "address")};
        if (cell.isClocked()) {
            ports.emplace_back("input wire clk");
        }
        (cell.isClocked() ? writeMemoryTable : writeLogicTable)(code, netlist_.tables[cell.table], cell.width);
        const std::string about = "a table of the layer " + quotedName(model_.layers[cell.source.layer].name);
        files_.push_back(moduleFile(model_, found->second, about, ports, code));
    }
    return found->second;
}

} // namespace lutra::verilog
