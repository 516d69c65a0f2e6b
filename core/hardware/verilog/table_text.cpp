#include "core/hardware/verilog/table_text.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/verilog/module_text.hpp"

#include <algorithm>

namespace lutra::verilog {
namespace {

/// Simulators hold so many bits in a register, and copy wider values through memory.
constexpr int bitsInAMachineWord = 64;
constexpr int entriesInAPiece = 128;

/// Some bits of each entry, as a tree of choices. Synthesis would take a case statement or an array for a memory, and
/// might move it into block RAM. An index into a constant becomes a whole shifter, which takes Yosys minutes to fold.
class ChoiceTree {
public:
    ChoiceTree(const NetTable& table, int lowestBit, int width)
        : table_(table), lowestBit_(lowestBit), width_(width), addressBits_(ceilLog2(sizeOf(table))),
          wordBits_(addressBits_) {
        while (wordBits_ > 1 && width << (addressBits_ - wordBits_ + 1) <= bitsInAMachineWord) {
            --wordBits_;
        }
    }

    void write(SourceText& code, const std::string& target, const std::string& stem) const {
        int bits = width_ << (addressBits_ - wordBits_);
        const auto head = [&](int bit) {
            return bits == width_ ? "assign " + target : "wire " + sized(bits, fmt::format("{}{}", stem, bit));
        };
        code.line("{} =", head(wordBits_));
        writeBranch(code, wordBits_ - 1, 0, ";");
        for (int bit = wordBits_; bit < addressBits_; ++bit) {
            bits /= 2;
            code.line("{0} = {1} ? {2}{3}[{4}:{5}] : {2}{3}[{6}:0];", head(bit + 1), addressBit(bit), stem, bit,
                      2 * bits - 1, bits, bits - 1);
        }
    }

private:
    std::string addressBit(int bit) const { return addressBits_ == 1 ? "address" : fmt::format("address[{}]", bit); }

    /// The entries that share these low address bits. Each further bit, from the lowest up, picks one half of them.
    UnsignedWide wordAt(int address, int bit) const {
        if (bit == addressBits_) {
            return table_[address] >> lowestBit_ & (static_cast<UnsignedWide>(shiftLeft(1, width_)) - 1);
        }
        return wordAt(address | 1 << bit, bit + 1) << (width_ << (addressBits_ - bit - 1)) | wordAt(address, bit + 1);
    }

    void writeBranch(SourceText& code, int bit, int address, std::string_view end) const {
        code.indent();
        if (bit == 0) {
            const int bits = width_ << (addressBits_ - wordBits_);
            code.line("{} ? {} : {}{}", addressBit(0), literalOf(wordAt(address | 1, wordBits_), bits),
                      literalOf(wordAt(address, wordBits_), bits), end);
        } else {
            code.line("{} ?", addressBit(bit));
            writeBranch(code, bit - 1, address | 1 << bit, " :");
            writeBranch(code, bit - 1, address, end);
        }
        code.outdent();
    }

    const NetTable& table_;
    int lowestBit_;
    int width_;
    int addressBits_;
    /// So many low bits of the address choose a word.
    int wordBits_;
};

} // namespace

void writeLogicTable(SourceText& code, const NetTable& table, int width) {
    code.line("// The low bits of the address choose a word. Each further bit keeps one half of its entries.");
    if (width <= bitsInAMachineWord) {
        ChoiceTree(table, 0, width).write(code, "entry", "word");
        return;
    }
    for (int low = 0; low < width; low += bitsInAMachineWord) {
        const int count = std::min(bitsInAMachineWord, width - low);
        ChoiceTree(table, low, count)
            .write(code, fmt::format("entry[{}:{}]", low + count - 1, low), fmt::format("from{}_word", low));
    }
}

// Loops fill it, for Verilator would compile a statement for each entry again for each instance.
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

} // namespace lutra::verilog
