// Whole projects, in Verilator, Icarus Verilog and Yosys.
#include "core/base/text.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/hardware/hls/project.hpp"
#include "core/hardware/reports/report.hpp"
#include "core/hardware/verilog/open_tools.hpp"
#include "core/project/exported_project.hpp"
#include "tests/core/hardware/netlist/netlists.hpp"
#include "tests/core/hardware/verilog/verilog_projects.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Model tinyNetwork() {
    return Chain({3}).dense("fc1", 3, Function::Relu).dense("out", 2).finish();
}

Design inEightBits() {
    Design design;
    design.set(Scope::model(), knobs::precision, parseFixedType("ap_fixed<8,3,AP_RND,AP_SAT>"));
    return design;
}

void expectRandomModelsToMatch(unsigned firstSeed, unsigned count, int layers) {
    for (unsigned seed = firstSeed; count > 0; ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const Model model = randomModel(seed, layers);
        if (isRecurrent(model)) {
            continue;
        }
        const Design numbers = randomDesign(model, seed, seed % 2 == 0 ? 12 : 72);
        const Plan plan = compile(model, numbers);
        --count;
        const TestInputs inputs{extremeInputs(model, plan, seed, defaultTestSamples)};
        const Setting cycles = seed % 3 == 0 ? Setting(Automatic()) : Setting(static_cast<int>(seed % 4));
        const VerilogFolder folder(generateProject(model, forVerilog(numbers, cycles), inputs));
        const std::string decimals = generateProject(model, numbers, inputs).findFile("tb_data/expected.txt")->content;
        EXPECT_TRUE(folder.make("lint"));
        EXPECT_TRUE(folder.passesYosysCheck());
        for (const char* simulator : {"sim", "icarus"}) {
            ASSERT_TRUE(folder.make(simulator));
            EXPECT_EQ(folder.read("sim_output.txt"), decimals) << simulator;
        }
    }
}

TEST(VerilogProject, RandomModelsMatchTheEmulatorAndAreCleanInEveryTool) {
    expectRandomModelsToMatch(0, 5, 2);
}

TEST(VerilogProject, DISABLED_ManyRandomModelsMatchTheEmulatorAndAreCleanInEveryTool) {
    expectRandomModelsToMatch(100, 3 * randomLayerKinds, 4);
}

TEST(VerilogProject, TheSimulationCountsTheCyclesThatWereAskedFor) {
    for (const int cycles : {0, 1, 9}) {
        const VerilogFolder folder(generateProject(tinyNetwork(), forVerilog(inEightBits(), cycles), {.samples = 1}));
        const SimulatedTiming timing = simulateVerilog(folder.path(), {});
        EXPECT_EQ(timing.latency, cycles);
        EXPECT_EQ(timing.ii, 1);
        EXPECT_TRUE(folder.make("lint"));
    }
}

TEST(VerilogProject, AWrongBitALateValidBitOrAShortFileFailsTheSimulation) {
    const FirmwareProject project = generateProject(tinyNetwork(), forVerilog(inEightBits(), 2));
    const VerilogFolder folder(project);
    const auto expectFailure = [&](const std::string& path, const std::string& changed, const char* cause) {
        folder.write(path, changed);
        EXPECT_THAT(errorOf([&] { simulateVerilog(folder.path(), {}); }), HasSubstr(cause));
        EXPECT_FALSE(folder.make("icarus"));
        folder.write(path, project.findFile(path)->content);
    };
    const ProjectFile& top = project.files.front();
    const auto replaced = [&](const std::string& old, const std::string& now) {
        return std::string(top.content).replace(top.content.find(old), old.size(), now);
    };
    expectFailure(top.path, replaced("assign out_out[7:0] = ", "assign out_out[7:0] = 8'h10 ^ "), "outputs differ");
    expectFailure(top.path, replaced("out_valid = valid[2]", "out_valid = 1'b0"), "out_valid is not high");
    expectFailure("tb_data/expected.hex", "0 0\n", "cut short");
    EXPECT_TRUE(folder.make("sim"));
}

TEST(VerilogProject, UsersNamesStayText) {
    Chain chain({2});
    for (const char* name : {"module", "a/b", "A_b", "2x", "größe", "*/ `define x\nendmodule", "$(y); exit",
                             "verilator lint_off", "synthesis translate_off", "valid", "x_in", "@TOP@", "last"}) {
        chain.dense(name, 2);
    }
    Model model = chain.finish();
    model.name = "$(x]; exit)";
    // The ports first_in and last_out must not meet the test bench's own names.
    model.layers.front().name = "first";
    const FirmwareProject project = generateProject(model, forVerilog(inEightBits()));
    EXPECT_EQ(project.findLayer(2)->path, "rtl/x_exit_layer_a_b.v");
    EXPECT_EQ(project.findLayer(3)->path, "rtl/x_exit_layer_A_b_2.v");
    for (const char* script : {"Makefile", "scripts/yosys.ys", "scripts/vivado.tcl", "component.vhd"}) {
        EXPECT_THAT(project.findFile(script)->content, Not(HasSubstr("; exit")));
    }
    const VerilogFolder folder(project);
    EXPECT_TRUE(folder.make("lint"));
    EXPECT_TRUE(folder.make("icarus"));
    EXPECT_TRUE(folder.passesYosysCheck());
}

TEST(VerilogProject, IsTheSameEachTimeAndDescribesItsPorts) {
    const Design design = forVerilog(inEightBits(), 12);
    const FirmwareProject project = generateProject(tinyNetwork(), design, {}, {.threads = 1});
    for (const ProjectFile& file : generateProject(tinyNetwork(), design).files) {
        EXPECT_EQ(project.findFile(file.path)->content, file.content);
        EXPECT_THAT(file.content, Not(::testing::ContainsRegex("@[A-Z_]+@|lint_off"))) << file.path;
    }
    for (const std::string& path : constantVerilogPaths()) {
        EXPECT_NE(project.findFile(path), nullptr) << path;
    }
    EXPECT_THAT(project.findFile("component.vhd")->content,
                HasSubstr("x_in : in std_logic_vector(23 downto 0);\n"
                          "            out_out : out std_logic_vector(15 downto 0)\n"));
    EXPECT_THAT(
        project.findFile("README.md")->content,
        HasSubstr("cycle      0     1     2     3     4      ... 11    12    13    14    15    16\n"
                  "clk        /--\\__/--\\__/--\\__/--\\__/--\\__ ... /--\\__/--\\__/--\\__/--\\__/--\\__/--\\__\n"
                  "in_valid   ------------______------______ ... ____________________________________\n"
                  "inputs     < A  >< B  >      < C  >       ...\n"
                  "out_valid  ______________________________ ... ______------------______------______\n"
                  "outputs                                   ...       < A  >< B  >      < C  >\n"));
}

TEST(VerilogProject, OnlyASimulationOfManyCyclesIsOptimised) {
    const Model model = Chain({32}).dense("fc", 32).finish();
    Design design = forVerilog(inEightBits());
    design.setEverywhere(knobs::strategy, "resource");
    design.setEverywhere(knobs::reuse, 1024);
    EXPECT_THAT(generateProject(model, design).findFile("Makefile")->content, HasSubstr("OPT ?= -O0"));
    const FirmwareProject longer = generateProject(model, design, {.samples = 64});
    EXPECT_THAT(longer.findFile("Makefile")->content, HasSubstr("OPT ?= -O1"));
    EXPECT_TRUE(VerilogFolder(longer).make("sim"));
}

TEST(VerilogProject, TheVivadoScriptIsTclThatReadsEveryFile) {
    const FirmwareProject project = generateProject(tinyNetwork(), forVerilog(inEightBits()));
    const VerilogFolder folder(project);
    folder.write("echo.tcl",
                 "proc unknown args { puts $args }\nsource scripts/vivado.tcl\nsource scripts/constraints.xdc\n");
    std::string said;
    ASSERT_EQ(runProcess({"tclsh", "echo.tcl"}, folder.path(), [&](std::string_view line) { (said += line) += '\n'; }),
              0);
    for (const ProjectFile& file : project.files) {
        EXPECT_TRUE(!file.path.starts_with("rtl/") || said.find(file.path) != std::string::npos) << file.path;
    }
    EXPECT_THAT(said, HasSubstr("synth_design -mode out_of_context -top chain_top -part xcvu13p-flga2577-2-e\n"));
    EXPECT_THAT(said, HasSubstr("create_clock -name clk -period 5 "));
}

TEST(VerilogProject, TheCountOfAddersAndTablesIsNearYosyss) {
    const Model model = Chain({5}).dense("fc", 4, Function::Tanh).dense("out", 3, Function::Sigmoid).finish();
    const Design design = forVerilog(inEightBits());
    const Plan plan = compile(model, design);
    const CellCount counted =
        buildMachine(model, plan, outlineSchedule(model, plan, design), GraphEffort::Full).count.total;
    const VerilogFolder folder(generateProject(model, design));
    const ReportedFigures yosys = readReport(synthesiseVerilog(folder.path(), {})).total.figures;
    EXPECT_LE(std::abs(yosys.lut.value() - counted.lut), yosys.lut.value() / 10);
    EXPECT_EQ(yosys.ff, counted.ff);
}

TEST(VerilogProject, ThreeInputsTakeOnePhysicalLutABit) {
    const VerilogFolder folder(generateProject(tinyNetwork(), forVerilog(inEightBits())));
    folder.write("rtl/chain_top.v", R"(
module chain_top (input clk, input [7:0] a, b, c, input [5:0] d, output reg [7:0] sum, output all);
    wire [7:0] next;
    chain_add3 #(8) adder (next, a, b, c, 1'b0);
    always @(posedge clk) sum <= next;
    assign all = &d;
endmodule
)");
    const Report report = readReport(synthesiseVerilog(folder.path(), {}));
    EXPECT_EQ(report.stage, ReportStage::Yosys);
    EXPECT_EQ(report.top, "chain_top");
    EXPECT_EQ(report.total.figures, (ReportedFigures{.lut = 9, .ff = 8, .dsp = 0, .bram18 = 0}));
    const std::string text = folder.read(yosysReportPath);
    EXPECT_THAT(errorOf([&] { parseReport(text.substr(0, text.find("cells"))); }), HasSubstr("cut short"));
}

} // namespace
} // namespace lutra::testing
