// Designs that take turns under io_parallel, in Icarus Verilog, Verilator and Yosys.
#include "core/compile/lower/lower.hpp"
#include "core/hardware/reports/report.hpp"
#include "core/hardware/verilog/open_tools.hpp"
#include "core/project/exported_project.hpp"
#include "tests/core/hardware/verilog/verilog_projects.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;
using FoldSettings = std::initializer_list<std::pair<const char*, Setting>>;

Design foldedWith(FoldSettings settings, Design design = {}) {
    for (const auto& [knob, value] : settings) {
        design.set(Scope::model(), knob, value);
    }
    return forVerilog(std::move(design));
}

Schedule outlineOfFolded(const Model& model, const Design& design) {
    return outlineSchedule(model, compile(model, design), design);
}

Machine quickMachineOf(const Model& model, const Design& design) {
    return buildMachine(model, compile(model, design), outlineOfFolded(model, design), GraphEffort::Quick);
}

Model oneDenseLayer(int inputs, int outputs) {
    return Chain({inputs}).dense("fc", outputs, Function::Relu).finish();
}

/// The test bench fails on any bit, and on a latency or an interval that is not the exported one.
void expectRandomFoldsToMatch(unsigned firstSeed, unsigned count, int layers) {
    for (unsigned seed = firstSeed; seed < firstSeed + count; ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const Model model = randomModel(seed, layers);
        Dice dice(seed);
        const Design design = foldedWith({{knobs::strategy, dice.pick({"latency", "resource", "distributed"})},
                                          {knobs::reuse, dice.pick({1, 2, 3, 8, 20, 1000})},
                                          {knobs::parallel, dice.pick({1, 1, 2, 3, 1000})},
                                          {knobs::clock, dice.pick({3.0, 5.0, 50.0})}},
                                         randomDesign(model, seed, seed % 4 == 0 ? 40 : 10));
        const VerilogFolder folder(
            generateProject(model, design, {extremeInputs(model, compile(model, design), seed, 4)}));
        EXPECT_TRUE(folder.make("lint"));
        EXPECT_TRUE(folder.make("icarus"));
    }
}

TEST(FoldedDesign, RandomModelsMatchTheEmulatorAndTheirTimingUnderRandomSchedules) {
    expectRandomFoldsToMatch(0, randomLayerKinds, 2);
}

TEST(FoldedDesign, DISABLED_ManyRandomModelsMatchTheEmulatorAndTheirTiming) {
    expectRandomFoldsToMatch(100, 5 * randomLayerKinds, 3);
}

TEST(FoldedDesign, WindowsComeInAnyNumberAtOnce) {
    const Model model = Chain({6, 8, 2}).convolution("conv", 2).batchNorm("norm").finish();
    // A part of a row, whole rows, and a number that fits neither.
    for (const int parallel : {1, 3, 12, 8}) {
        const Design design = foldedWith({{knobs::parallel, parallel}, {knobs::precision, parseFixedType("<6,2>")}});
        EXPECT_EQ(quickMachineOf(model, design).interval, 24 / parallel);
        EXPECT_TRUE(VerilogFolder(generateProject(model, design, {.samples = 2})).make("icarus")) << parallel;
    }
}

TEST(FoldedDesign, TheReuseFactorIsTheIntervalAndDividesTheMultipliers) {
    for (const int reuse : {2, 4, 12, 36, 72}) {
        const Machine machine =
            quickMachineOf(oneDenseLayer(12, 6), foldedWith({{knobs::strategy, "resource"}, {knobs::reuse, reuse}}));
        EXPECT_EQ(machine.interval, reuse);
        EXPECT_EQ(machine.count.total.dsp, 72 / reuse);
        EXPECT_EQ(machine.count.layers.at(1).interval, reuse);
    }
}

TEST(FoldedDesign, AnAdderGraphShrinksWithItsDigitsAndIsTheDefaultWhileItCan) {
    const Model model = oneDenseLayer(16, 16);
    const auto at = [](int reuse) {
        return foldedWith({{knobs::precision, parseFixedType("<8,3>")}, {knobs::reuse, reuse}});
    };
    const Machine folded = quickMachineOf(model, at(4));
    EXPECT_EQ(folded.interval, 4);
    EXPECT_EQ(folded.count.total.dsp, 0);
    EXPECT_LT(folded.count.total.lut, quickMachineOf(model, at(1)).count.total.lut * 3 / 4);
    EXPECT_EQ(outlineOfFolded(model, at(8)).findSetting(1, knobs::reuse)->legalValues, (std::vector{1, 2, 3, 4, 8}));
    EXPECT_EQ(outlineOfFolded(model, at(16)).findSetting(1, knobs::strategy)->value, Setting("resource"));
}

TEST(FoldedDesign, TheNoticesSayWhatLimitsTheFoldingOfAnAdderGraph) {
    Design design =
        foldedWith({{knobs::precision, parseFixedType("<8,3>")}, {knobs::strategy, "distributed"}, {knobs::reuse, 7}});
    EXPECT_THAT(outlineOfFolded(oneDenseLayer(7, 2), design).notices,
                ::testing::Contains(HasSubstr("7 is not legal for an adder graph with inputs of 8 bits; using 8")));
    design.set(Scope::model(), knobs::accum, parseFixedType("<10,5>"));
    EXPECT_THAT(outlineOfFolded(oneDenseLayer(7, 2), design).notices,
                ::testing::Contains(HasSubstr("cannot be folded if its accumulator rounds each term")));
}

TEST(FoldedDesign, TheInputProductIsOutsideTheRecurrentLoop) {
    const Model model = Chain({5, 8}).lstm("memory", 2).finish();
    const auto intervalAt = [&](int reuse) {
        return quickMachineOf(
                   model,
                   foldedWith({{knobs::strategy, "resource"}, {knobs::reuse, reuse}, {knobs::recurrentReuse, 1}}))
            .interval;
    };
    EXPECT_EQ(intervalAt(4), intervalAt(1));
    EXPECT_EQ(intervalAt(64), 5 * 64);
}

TEST(FoldedDesign, TheGatesOfASlowCellServeItsUnitsInTurn) {
    const Model model = Chain({3, 2}).lstm("memory", 4).finish();
    const Design design = foldedWith({{knobs::reuse, 64}, {knobs::strategy, "resource"}});
    // One multiplier for each of the two matrices, and the three of a single unit.
    EXPECT_EQ(quickMachineOf(model, design).count.total.dsp, 5);
    EXPECT_TRUE(VerilogFolder(generateProject(model, design, {.samples = 2})).make("icarus"));
}

TEST(FoldedDesign, ASoftmaxServesItsClassesInAQuarterOfTheReuseFactor) {
    const Model model = Chain({8}).dense("fc", 6, Function::Softmax).finish();
    for (const auto& [reuse, multipliers] : {std::pair(4, 6), {8, 3}, {16, 2}, {24, 1}, {48, 1}}) {
        const Machine machine =
            quickMachineOf(model, foldedWith({{knobs::strategy, "resource"}, {knobs::reuse, reuse}}));
        EXPECT_EQ(machine.interval, reuse);
        EXPECT_EQ(machine.count.total.dsp, 48 / reuse + multipliers) << reuse;
    }
}

TEST(FoldedDesign, ScalingsTablesAndSoftmaxesOfManyRowsAreSharedWithTheSameBits) {
    const Model model = Chain({4, 8})
                            .dense("fc", 6, Function::Softmax)
                            .batchNorm("norm")
                            .add("squash", layers::Identity{}, Activation::of(Function::Tanh))
                            .finish();
    // Of the product, the softmax and the scaling. Rows that come side by side take their turns whole.
    for (const auto& [io, parallel, multipliers] :
         {std::tuple("parallel", 1, 3), {"parallel", 4, 16}, {"stream", 1, 3}}) {
        SCOPED_TRACE(fmt::format("{}, {} at once", io, parallel));
        const Design design = foldedWith({{knobs::strategy, "resource"},
                                          {knobs::reuse, 48},
                                          {knobs::ioType, io},
                                          {knobs::parallel, parallel},
                                          {knobs::fold, "no"}});
        EXPECT_EQ(quickMachineOf(model, design).count.total.dsp, multipliers);
        const VerilogFolder folder(generateProject(model, design, {.samples = 3}));
        EXPECT_TRUE(folder.make("lint"));
        EXPECT_TRUE(folder.make("icarus"));
    }
}

TEST(FoldedDesign, CopiesOfOneElementGetNoLoop) {
    const auto blocksAfter = [](const std::vector<int>& rows) {
        const Model model = Chain({2, 4})
                                .dense("fc", 4)
                                .add("repeat", layers::Reindex{{rows, {0, 1, 2, 3}}}, Activation::of(Function::Tanh))
                                .finish();
        return quickMachineOf(model, foldedWith({{knobs::strategy, "resource"}, {knobs::reuse, 8}})).count.total.bram18;
    };
    EXPECT_EQ(blocksAfter({1, 0}), 4);
    EXPECT_EQ(blocksAfter({0, 0, 0, 0, 1, 1, 1, 1}), 8);
}

TEST(FoldedDesign, ALoopOverElementsTakesItsTimeFromTheProductThatFeedsIt) {
    Chain weights({8});
    for (const auto& [slow, multipliers] : {std::pair("head", 1), {"other", 6}}) {
        ModelBuilder builder("heads", Framework::Keras3);
        const Operand x = builder.add({.name = "x", .kind = "InputLayer", .operation = layers::Input{{8}}});
        const auto dense = [&](const char* name) {
            return builder.add({.name = name,
                                .kind = "Dense",
                                .operation = layers::Dense{weights.normalWeights({8, 6}, 1)},
                                .operands = {x}});
        };
        const Operand head = dense("head");
        const Operand other = dense("other");
        const Operand classes = builder.add({.name = "classes",
                                             .kind = "Softmax",
                                             .operation = layers::Identity{},
                                             .operands = {head},
                                             .activation = Activation::of(Function::Softmax)});
        Design design = foldedWith({{knobs::strategy, "resource"}, {knobs::reuse, 2}});
        design.set(Scope::layer(slow), knobs::reuse, 48);
        const Machine machine = quickMachineOf(std::move(builder).finish({classes, other}), design);
        EXPECT_EQ(machine.count.layers.at(classes.layer).cells.dsp, multipliers) << slow;
    }
}

TEST(FoldedDesign, AModelTooLargeToUnrollTakesOnePositionAtATimeUnlessToldOtherwise) {
    const Model model = Chain({400, 40}).dense("each", 40).finish();
    EXPECT_EQ(outlineOfFolded(model, foldedWith({})).products.front().parallel, 1);
    EXPECT_THAT(errorOf([&] { quickMachineOf(model, foldedWith({{knobs::parallel, 200}})); }), HasSubstr("each: "));
}

TEST(FoldedDesign, APoolThatIsTooLargeIsSentToStreams) {
    const Model model = Chain({130, 130, 1}).convolution("conv", 8).pool("pool", layers::Pool::Kind::Max).finish();
    EXPECT_THAT(errorOf([&] { quickMachineOf(model, foldedWith({})); }),
                ::testing::AllOf(HasSubstr("pool: "), HasSubstr("; set io_type to stream")));
    EXPECT_EQ(quickMachineOf(model, foldedWith({{knobs::ioType, "stream"}})).interval, 130 * 130);
}

TEST(FoldedDesign, CyclesAreOnlyForUnrolledDesigns) {
    const Schedule outline = outlineOfFolded(oneDenseLayer(4, 4), forVerilog(foldedWith({{knobs::reuse, 2}}), 3));
    EXPECT_THAT(outline.notices, ::testing::ElementsAre(HasSubstr("cycles has no effect")));
}

TEST(FoldedDesign, VerilatorCountsItsCyclesAndYosysItsBlocks) {
    const Model model = oneDenseLayer(16, 64);
    const Design design = foldedWith({{knobs::precision, parseFixedType("<10,3>")}, {knobs::reuse, 256}});
    const Machine machine = quickMachineOf(model, design);
    const VerilogFolder folder(generateProject(model, design, {.samples = 2}));
    const SimulatedTiming timing = simulateVerilog(folder.path(), {});
    EXPECT_EQ(timing.latency, machine.latency);
    EXPECT_EQ(timing.ii, 256);
    const ReportedFigures mapped = readReport(synthesiseVerilog(folder.path(), {})).total.figures;
    EXPECT_EQ(mapped.dsp, 4);
    EXPECT_EQ(mapped.dsp, machine.count.total.dsp);
    EXPECT_GT(mapped.bram18, 0);
    EXPECT_EQ(mapped.bram18, machine.count.total.bram18);
}

} // namespace
} // namespace lutra::testing
