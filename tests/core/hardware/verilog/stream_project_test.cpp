// Streamed designs. Their test bench fails unless the bits, the latency and the interval are the exported ones.
#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/hardware/reports/report.hpp"
#include "core/hardware/stream/stream_timing.hpp"
#include "core/hardware/verilog/open_tools.hpp"
#include "core/project/exported_project.hpp"
#include "tests/core/hardware/hls/projects.hpp"
#include "tests/core/hardware/verilog/verilog_projects.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

Design streamedInTenBits(const std::string& strategy = "resource", int reuse = 1) {
    Design design;
    design.set(Scope::model(), knobs::precision, parseFixedType("ap_fixed<10,4,AP_RND,AP_SAT>"));
    return forVerilog(scheduled(design, strategy, reuse, "stream"));
}

Machine streamedMachineOf(const Model& model, const Design& design) {
    const Plan plan = compile(model, design);
    return buildMachine(model, plan, outlineSchedule(model, plan, design), GraphEffort::Quick);
}

void expectStreamsToPass(const Model& model, const Design& design, const char* simulator = "icarus") {
    const VerilogFolder folder(generateProject(model, design, {randomInputs(model, 1, 3)}));
    EXPECT_TRUE(folder.make("lint"));
    EXPECT_TRUE(folder.make(simulator));
}

Model oneWindow(const Shape& image, const Window& window) {
    Chain chain(image);
    Shape kernel;
    std::ranges::transform(window, std::back_inserter(kernel), &WindowAxis::size);
    kernel.insert(kernel.end(), {image.back(), 1});
    return chain
        .add("conv", layers::Convolution{chain.normalWeights(kernel, 0.3), chain.normalWeights({1}, 0.3), window})
        .finish();
}

TEST(StreamedVerilog, AConvolutionAtReuseOneTakesAPixelACycle) {
    constexpr int side = 12;
    const Design design = streamedInTenBits("distributed");
    EXPECT_EQ(streamedMachineOf(oneWindow({side, side, 2}, Window(2, {.size = 3})), design).interval, side * side);

    // With padding, the last row and one pixel more are still to be computed when the image has arrived.
    const Model padded = oneWindow({side, side, 2}, Window(2, WindowAxis{.size = 3}.paddedSame(side)));
    const VerilogFolder folder(generateProject(padded, design));
    EXPECT_EQ(simulateVerilog(folder.path(), {}).ii, side * side + side + 1);
}

TEST(StreamedVerilog, WindowsOfAnyStrideDilationAndPaddingKeepTheBitsAndTheCycles) {
    for (const unsigned seed : seedsOr(0, 12)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        Dice dice(seed);
        Window window(dice.pick({1, 2, 2}));
        Shape image;
        for (WindowAxis& axis : window) {
            axis = {dice.between(1, 4), dice.pick({1, 1, 2, 3}), dice.pick({1, 1, 2}), dice.between(0, 3),
                    dice.between(0, 3)};
            image.push_back(std::max(axis.span() - axis.padBefore - axis.padAfter, 1) + dice.between(0, 5));
        }
        image.push_back(1);
        expectStreamsToPass(oneWindow(image, window), streamedInTenBits("resource", dice.pick({1, 1, 3})));
    }
}

TEST(StreamedVerilog, APoolWhoseWindowsComeOneAfterAnotherKeepsOnlyARunningResult) {
    using enum layers::Pool::Kind;
    // A last row is left over; there are gaps between the windows; there are gaps within them.
    const std::vector<std::pair<Shape, Window>> pools{
        {{7, 3, 2}, {{6, 6}, {3, 3}}}, {{20, 2}, {{5, 7}}}, {{9, 6, 2}, {{2, 4, 2}, {3, 3, 2}}}};
    for (const auto& [image, window] : pools) {
        for (const auto kind : {Max, Average}) {
            SCOPED_TRACE(toString(image));
            const Model model = Chain(image).add("pool", layers::Pool{kind, window}).finish();
            const Machine machine = streamedMachineOf(model, streamedInTenBits());
            EXPECT_EQ(machine.interval, elementCount(image) / image.back());
            EXPECT_TRUE(std::ranges::none_of(machine.streams()->units, [](const StreamUnit& unit) {
                return std::holds_alternative<streaming::LineBuffer>(unit.kind);
            }));
            expectStreamsToPass(model, streamedInTenBits());
        }
    }
}

bool holdsAll(const Machine& machine, int elements) {
    return std::ranges::count(machine.streams()->channels, elements, &StreamChannel::lanes) > 0;
}

Model flatClassifier(const Shape& image, int classes, Function function) {
    return Chain(image)
        .add("relu", layers::Identity{}, {Function::Relu})
        .flatten("flat")
        .dense("out", classes, function)
        .finish();
}

TEST(StreamedVerilog, ADenseLayerAddsUpItsTermsAsThePixelsArrive) {
    struct Case {
        Shape image;
        int classes;
        Function function;
        int reuse;
    };
    // One round, two, and more; pieces of several pixels, of a part of one, and across two; nodes that have to wait.
    for (const auto& [image, classes, function, reuse] : std::vector<Case>{{{4, 4, 4}, 3, Function::Relu, 8},
                                                                           {{4, 4, 4}, 1, Function::Sigmoid, 64},
                                                                           {{16, 4}, 6, Function::Softmax, 32},
                                                                           {{16, 4}, 6, Function::Tanh, 384},
                                                                           {{8, 6}, 12, Function::Linear, 144},
                                                                           {{12, 8}, 8, Function::Softmax, 192}}) {
        SCOPED_TRACE(fmt::format("{} classes at reuse {}", classes, reuse));
        const Model model = flatClassifier(image, classes, function);
        const Design design = streamedInTenBits(reuse == 8 ? "latency" : "resource", reuse);
        const Machine machine = streamedMachineOf(model, design);
        EXPECT_FALSE(holdsAll(machine, elementCount(image)));
        EXPECT_LT(machine.interval, reuse + elementCount(image) / image.back());
        expectStreamsToPass(model, design);
    }
}

TEST(StreamedVerilog, ADenseLayerGoesOnWhileACropDropsPixels) {
    const Model model = Chain({32, 4})
                            .add("crop", layers::Reindex{{{0, 1, 2, 3, 4, 5, 6, 7}, {}}})
                            .flatten("flat")
                            .dense("out", 3)
                            .finish();
    const Machine machine = streamedMachineOf(model, streamedInTenBits("resource", 32));
    EXPECT_FALSE(holdsAll(machine, 32));
    EXPECT_EQ(machine.interval, 32);
    expectStreamsToPass(model, streamedInTenBits("resource", 32));
}

TEST(StreamedVerilog, AConvolutionOverAWholeImageAddsUpItsTermsAsThePixelsArrive) {
    const Model model = oneWindow({5, 4, 3}, {{.size = 5}, {.size = 4}});
    EXPECT_FALSE(holdsAll(streamedMachineOf(model, streamedInTenBits("resource", 20)), 60));
    expectStreamsToPass(model, streamedInTenBits("resource", 20));
}

/// As in HGQ2, the last layer casts each of its inputs to a type of its own.
Model withInputQuantiser(const Model& model, Dice& dice) {
    ModelBuilder builder(model.name, model.framework);
    for (Layer layer : model.layers) {
        if (layer.name == model.layers.back().name) {
            layer.inputQuantisers = {dice.types(builder.shapeOf(layer.operands.front()), 9)};
        }
        layer.outputShapes.clear();
        builder.add(std::move(layer));
    }
    return std::move(builder).finish(model.outputs);
}

TEST(StreamedVerilog, ADenseLayerCastsItsInputsAsThePixelsArrive) {
    Dice dice(1);
    const Model model = withInputQuantiser(flatClassifier({16, 4}, 3, Function::Linear), dice);
    EXPECT_FALSE(holdsAll(streamedMachineOf(model, streamedInTenBits("resource", 32)), 64));
    expectStreamsToPass(model, streamedInTenBits("resource", 32));
}

TEST(StreamedVerilog, RandomDenseLayersBehindAFlattenKeepTheBitsAndTheCycles) {
    using enum Function;
    for (const unsigned seed : seedsOr(0, 6)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        Dice dice(seed);
        const Shape image{dice.between(2, 6), dice.between(2, 4), dice.between(1, 8)};
        const int classes = dice.between(1, 12);
        const Model plain = flatClassifier(image, classes, dice.pick({Linear, Relu, Sigmoid, Softmax}));
        const Model model = seed % 3 == 2 ? withInputQuantiser(plain, dice) : plain;
        const std::vector<int> legal = legalReuseFactors(elementCount(image), classes);
        const int reuse = legal[dice.between(sizeOf(legal) / 2, sizeOf(legal) - 1)];
        expectStreamsToPass(model, forVerilog(scheduled(randomDesign(model, seed, 12),
                                                        dice.pick({"latency", "resource"}), reuse, "stream")));
    }
}

TEST(StreamedVerilog, EveryKindOfStageAndSeveralPortsPassInBothSimulators) {
    expectStreamsToPass(modelOfEverything(), streamedInTenBits("resource", 4), "sim");
    expectStreamsToPass(modelOfEverything(), streamedInTenBits("latency", 1));
}

TEST(StreamedVerilog, RandomModelsTypesAndHardwareKeepTheBitsAndTheCycles) {
    for (const unsigned seed : seedsOr(0, 8)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const Model model = randomModel(seed, 3);
        Design design = withRandomHardware(randomDesign(model, seed, 12), model, seed);
        design.set(Scope::model(), knobs::ioType, "stream");
        expectStreamsToPass(model, forVerilog(design));
    }
}

TEST(StreamedVerilog, NoFifoCanLoseAWordAndDeeperOnesGainNoRate) {
    for (const unsigned seed : seedsOr(0, 3)) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        const Model model = randomImageModel(seed, true);
        const Machine machine = streamedMachineOf(model, streamedInTenBits("resource", 1 + static_cast<int>(seed % 3)));
        StreamNetwork network = *machine.streams();
        for (StreamChannel& fifo : network.channels) {
            if (fifo.depth > 1) {
                --fifo.depth;
                const std::optional<streaming::StreamTiming> timing = streaming::timingOf(network);
                EXPECT_TRUE(!timing || timing->interval > machine.interval);
                ++fifo.depth;
            }
        }
        for (StreamChannel& fifo : network.channels) {
            fifo.depth *= 100000;
        }
        EXPECT_EQ(streaming::timingOf(network).value().interval, machine.interval);
    }
}

TEST(StreamedVerilog, AShallowerFifoIsTimedExactlyUntilItWouldDeadlock) {
    const Model model = residualModel(6, 5);
    Design design = streamedInTenBits();
    const Machine sized = streamedMachineOf(model, design);
    const int depth = deepestFifosOf(*sized.streams()).at(model.find("add"));

    design.set(Scope::layer("add"), knobs::fifoDepth, depth - 1);
    EXPECT_GT(streamedMachineOf(model, design).interval, sized.interval);
    expectStreamsToPass(model, design);

    design.set(Scope::layer("add"), knobs::fifoDepth, 2);
    EXPECT_THAT(errorOf([&] { streamedMachineOf(model, design); }),
                HasSubstr(fmt::format("would deadlock with the FIFOs that it was given: add needs {}", depth)));
}

void expectDmaToPass(const Model& model, int reuse, const std::string& top, const std::string& output) {
    const VerilogFolder folder(
        generateProject(model, streamedInTenBits("resource", reuse), {randomInputs(model, 1, 4)}));
    const std::string script = (sourceFolder() / "tests/core/hardware/verilog/axi_streams.py").string();
    const Simulation result = run({"python3", script, ".", top, output}, folder.path());
    EXPECT_EQ(result.status, 0) << result.log;
    EXPECT_THAT(result.log, HasSubstr("5 of 5 passed"));
}

TEST(StreamedVerilog, ADmaEngineGetsItsPacketsUnderGapsBackPressureAndResets) {
    expectDmaToPass(residualModel(5, 4, 3), 3, "graph_top", "add_out");
    expectDmaToPass(flatClassifier({24, 3}, 3, Function::Tanh), 72, "chain_top", "out_out");
}

TEST(StreamedVerilog, TheTestBenchFailsOnAWrongBitALostLastBeatOrAWrongEnd) {
    const FirmwareProject project = generateProject(oneWindow({4, 1}, {{.size = 2}}), streamedInTenBits());
    const VerilogFolder folder(project);
    const auto expectFailure = [&](const char* path, const std::string& old, const std::string& now,
                                   const char* cause) {
        const std::string& text = project.findFile(path)->content;
        folder.write(path, std::string(text).replace(text.find(old), old.size(), now));
        EXPECT_THAT(folder.make("icarus").message(), HasSubstr(cause));
        folder.write(path, text);
    };
    expectFailure("rtl/chain_top.v", "conv_out_tdata = ", "conv_out_tdata = 16'h1 ^ ", "outputs differ");
    expectFailure("rtl/chain_stream_outlet.v", "|| end_valid", "", "have stopped");
    expectFailure("rtl/chain_stream_outlet.v", "&& ends_packet", "", "TLAST");
    expectFailure("testbench/testbench.v", "INTERVAL = ", "INTERVAL = 1 + ", "interval is not");
}

TEST(StreamedVerilog, YosysCountsTheBlockRamsOfLongLines) {
    // The lines hold the ReLU's constant sign bits too, which take them past a block's 36 bits.
    const Model model = Chain({2, 400, 4})
                            .add("relu", layers::Identity{}, {Function::Relu})
                            .pool("pool", layers::Pool::Kind::Max)
                            .finish();
    const CellCount counted = streamedMachineOf(model, streamedInTenBits()).count.total;
    const VerilogFolder folder(generateProject(model, streamedInTenBits()));
    const Report report = readReport(synthesiseVerilog(folder.path(), {}));
    EXPECT_EQ(counted.bram18, 2);
    EXPECT_EQ(report.total.figures.bram18, counted.bram18);
    EXPECT_LE(std::abs(report.total.figures.lut.value() - counted.lut), counted.lut * 15 / 100);
}

TEST(StreamedVerilog, YosysCountsTheSumsThatWaitForTheNextPiece) {
    const Model model = flatClassifier({16, 2}, 40, Function::Linear);
    const Design design = streamedInTenBits("resource", 320);
    const CellCount counted = streamedMachineOf(model, design).count.total;
    const VerilogFolder folder(generateProject(model, design));
    const Report report = readReport(synthesiseVerilog(folder.path(), {}));
    EXPECT_EQ(report.total.figures.dsp, counted.dsp);
    EXPECT_EQ(report.total.figures.bram18, counted.bram18);
    EXPECT_LE(std::abs(report.total.figures.lut.value() - counted.lut), counted.lut * 15 / 100);
    EXPECT_LE(std::abs(report.total.figures.ff.value() - counted.ff), counted.ff * 5 / 100);
}

} // namespace
} // namespace lutra::testing
