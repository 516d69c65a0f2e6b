// The printer alone, on made-up netlists with rows that no lowering needs yet.
#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/hardware/verilog/module_text.hpp"
#include "tests/core/hardware/verilog/verilog_projects.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

/// Two cycles of every kind of cell, in layers that read each other both ways.
class MadeUpNetlist {
public:
    MadeUpNetlist(const Plan& plan, unsigned seed) : dice_(seed) {
        netlist.latency = 2;
        NetPort& input = netlist.inputs.emplace_back(portOf(plan, plan.program.inputs.front()));
        for (NetRow& element : input.elements) {
            const int cell = add({.kind = Kind::Input, .width = input.type.width});
            for (int bit = 0; bit < input.type.width; ++bit) {
                element.push_back({cell, static_cast<std::int16_t>(bit)});
            }
        }
        while (stage_ < netlist.latency) {
            addStage();
        }
        NetPort& output = netlist.outputs.emplace_back(portOf(plan, plan.program.outputs.front()));
        for (NetRow& element : output.elements) {
            element = row(output.type.width);
        }
    }

    Netlist netlist;

private:
    using Kind = NetCell::Kind;

    static NetPort portOf(const Plan& plan, const Port& port) {
        return {port.value, plan.typeOf(port.value), std::vector<NetRow>(plan.program.sizeOf(port.value))};
    }

    int add(NetCell cell) {
        cell.source.layer = dice_.between(1, 2);
        cell.stage = stage_ + (cell.isClocked() ? 1 : 0);
        netlist.cells.push_back(cell);
        (cell.isClocked() ? next_ : readable_).push_back(sizeOf(netlist.cells) - 1);
        return sizeOf(netlist.cells) - 1;
    }

    /// Its lowest bit is no constant, for linters object to comparing with a bound.
    NetRow row(int width) {
        NetRow bits;
        while (sizeOf(bits) < width) {
            const int cell = readable_[dice_.between(0, sizeOf(readable_) - 1)];
            const int low = dice_.between(0, netlist.cells[cell].width - 1);
            const bool inverted = dice_.oneIn(3);
            for (int index = low, end = low + dice_.between(1, 12); index < end; ++index) {
                bits.push_back(
                    {cell, static_cast<std::int16_t>(std::min(index, netlist.cells[cell].width - 1)), inverted});
            }
            bits.insert(bits.end(), dice_.between(0, 2), dice_.pick({zeroBit, oneBit}));
        }
        bits.resize(width);
        return bits;
    }

    void addTable(Kind kind, int width, int addressBits) {
        for (UnsignedWide& entry : netlist.tables.emplace_back(std::size_t{1} << addressBits)) {
            entry = dice_.between(0, (1 << width) - 1);
        }
        add({kind, width, {row(addressBits)}, sizeOf(netlist.tables) - 1});
    }

    void addStage() {
        for (const int width : {1, 2, 9, 70}) {
            const auto carry = [&] { return dice_.pick({NetRow{zeroBit}, NetRow{oneBit}, row(1)}); };
            add({Kind::Add, width, {row(width), row(width), carry()}});
            add({Kind::Add, width, {row(width), row(width), row(width), carry()}});
            add({Kind::Multiply, width, {row(dice_.between(1, 40)), row(dice_.between(1, 12))}});
            add({Kind::Less, 1, {row(width), row(width)}});
            add({Kind::All, 1, {row(std::min(width, 3))}});
            add({Kind::Select, width, {row(1), row(width), row(width)}});
            addTable(Kind::Lookup, std::min(width, 9), std::min(width, 8));
            addTable(Kind::Memory, std::min(width, 9), std::min(width, 8));
        }
        for (const int cell : readable_) {
            NetRow bits;
            for (int bit = 0; bit < netlist.cells[cell].width; ++bit) {
                bits.push_back({cell, static_cast<std::int16_t>(bit)});
            }
            add({Kind::Register, sizeOf(bits), {bits}});
        }
        readable_ = std::exchange(next_, {});
        ++stage_;
    }

    Dice dice_;
    int stage_ = 0;
    std::vector<int> readable_;
    std::vector<int> next_;
};

std::string hexadecimalLines(std::span<const PortCodes> samples, const FixedType& type) {
    std::string text;
    for (const PortCodes& sample : samples) {
        for (const Wide code : sample.front()) {
            text += fmt::format("{:x} ", static_cast<UnsignedWide>(code & (shiftLeft(1, type.width) - 1)));
        }
        text.back() = '\n';
    }
    return text;
}

TEST(VerilogPrinter, GroupsBitsIntoSlicesRepeatsAndConstants) {
    const Netlist netlist{.cells = {{.width = 4}, {.width = 1}}};
    verilog::WordScope words(netlist);
    words.add(0, "a");
    words.add(1, "b");
    EXPECT_EQ(words.row(NetRow{zeroBit, oneBit, {0, 1}, {0, 2}, {0, 2}, {0, 2}, {1, 0, true}}),
              "{~b, {2{a[2]}}, a[2:1], 2'h2}");
    SourceText code;
    words.writeUnused(code);
    EXPECT_THAT(code.text(), ::testing::EndsWith("wire unused0 = &{1'b0, a[0], a[3]};\n"));
}

TEST(VerilogPrinter, EveryKindOfCellComputesWhatTheNetlistDoes) {
    const Model model = Chain({4}).dense("a", 3).dense("b", 120).finish();
    const Plan plan = compile(model, {});
    const Netlist netlist = MadeUpNetlist(plan, 1).netlist;
    Dice dice(1);
    std::vector<PortCodes> samples(defaultTestSamples, PortCodes(1));
    for (PortCodes& sample : samples) {
        for (int element = 0; element < 4; ++element) {
            sample.front().push_back(dice.between(-32768, 32767));
        }
    }
    const VerilogFolder folder(generateVerilog(model, plan, machineOf(netlist), {.target = targetOf({})}, {}, {}));
    folder.write("tb_data/inputs.hex", hexadecimalLines(samples, netlist.inputs.front().type));
    folder.write("tb_data/expected.hex", hexadecimalLines(runNetlist(netlist, samples), netlist.outputs.front().type));
    EXPECT_TRUE(folder.make("lint"));
    EXPECT_TRUE(folder.make("sim"));
    EXPECT_TRUE(folder.make("icarus"));
    EXPECT_TRUE(folder.passesYosysCheck());
}

} // namespace
} // namespace lutra::testing
