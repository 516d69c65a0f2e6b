#include "core/hardware/verilog/part_modules.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/export/names.hpp"
#include "core/hardware/verilog/module_text.hpp"

#include <algorithm>
#include <utility>

namespace lutra::verilog {
namespace {

constexpr int bitsInALiteral = 128;
constexpr int entriesInAPiece = 128;

/// The entries' bits, in the order of their addresses read backward, as literals from the highest down.
std::vector<std::string> literalsByReversedAddress(const NetTable& table, int width) {
    const int addressBits = ceilLog2(sizeOf(table));
    const int bits = sizeOf(table) * width;
    std::vector<UnsignedWide> pieces(ceilDivide(bits, bitsInALiteral));
    for (int address = 0; address < sizeOf(table); ++address) {
        int place = 0;
        for (int bit = 0; bit < addressBits; ++bit) {
            place = place << 1 | (address >> bit & 1);
        }
        for (int bit = 0; bit < width; ++bit) {
            const int position = place * width + bit;
            pieces[position / bitsInALiteral] |= (table[address] >> bit & 1) << position % bitsInALiteral;
        }
    }
    std::vector<std::string> literals;
    for (int piece = sizeOf(pieces) - 1; piece >= 0; --piece) {
        literals.push_back(literalOf(pieces[piece], std::min(bitsInALiteral, bits - piece * bitsInALiteral)));
    }
    return literals;
}

/// Synthesis would take a case statement or an array for a memory, and might move it into block RAM. An index into a
/// constant becomes a whole shifter, which takes Yosys minutes to fold away.
void writeLogicTable(SourceText& code, const NetTable& table, int width) {
    code.line("// Each bit of the address, from the lowest up, keeps one half of the entries.");
    int bits = sizeOf(table) * width;
    code.list(literalsByReversedAddress(table, width), fmt::format("localparam [{}:0] ENTRIES = {{", bits - 1), "};");
    code.blank();
    std::string whole = "ENTRIES";
    for (int bit = 0; bits > width; ++bit, bits /= 2) {
        const std::string half = fmt::format("half{}", bit);
        code.line("{} = {} ? {}[{}:{}] : {}[{}:0];",
                  bits == 2 * width ? "assign entry" : "wire " + sized(bits / 2, half),
                  table.size() == 2 ? "address" : fmt::format("address[{}]", bit), whole, bits - 1, bits / 2, whole,
                  bits / 2 - 1);
        whole = half;
    }
}

/// Loops fill it, for Verilator would compile a statement for each entry again for each instance.
void writeMemoryTable(SourceText& code, const NetTable& table, int width) {
    const UnsignedWide mask = static_cast<UnsignedWide>(shiftLeft(1, width)) - 1;
    const int count = std::min(entriesInAPiece, sizeOf(table));
    code.line("(* rom_style = \"block\" *) reg {} [0:{}];", sized(width, "entries"), table.size() - 1);
    code.line("always @(posedge clk) entry <= entries[address];");
    code.blank();
    for (int first = 0; first < sizeOf(table); first += count) {
        std::vector<std::string> entries;
        for (int entry = first; entry < first + count; ++entry) {
            entries.push_back(literalOf(table[entry] & mask, width));
        }
        code.line("localparam [{}:0] FROM{} = {{", count * width - 1, first);
        code.list(entries, "    ", "};");
    }
    code.blank();
    code.line("integer i;");
    code.line("initial for (i = 0; i < {}; i = i + 1) begin", count);
    for (int first = 0; first < sizeOf(table); first += count) {
        code.line("    entries[{0} + i] = FROM{0}[({1} - i) * {2} +: {2}];", first, count - 1, width);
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

std::string PartModules::tableOf(const NetCell& cell, const NetTable& table) {
    const auto [found, isNew] =
        tables_.try_emplace({cell.kind, table, cell.width}, fmt::format("{}_table{}", stem_, tables_.size()));
    if (isNew) {
        SourceText code(1);
        std::vector<std::string> ports{
            fmt::format("output {} {}", cell.isClocked() ? "reg" : "wire", sized(cell.width, "entry")),
            "input wire " + sized(sizeOf(cell.operands.front()), "address")};
        if (cell.isClocked()) {
            ports.emplace_back("input wire clk");
        }
        (cell.isClocked() ? writeMemoryTable : writeLogicTable)(code, table, cell.width);
        const std::string about = "a table of the layer " + quotedName(model_.layers[cell.source.layer].name);
        files_.push_back(moduleFile(model_, found->second, about, ports, code));
    }
    return found->second;
}

} // namespace lutra::verilog
