#include "core/base/number/cast.hpp"
#include "core/run/emulator/caching_emulator.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/emulator/fixed_trace.hpp"
#include "tests/core/run/emulator/emulation.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace lutra::testing {
namespace {

using Reals = std::vector<double>;
using Layers = std::vector<int>;

template <typename Kind>
const Node& firstNode(const Plan& plan) {
    return *std::ranges::find_if(plan.program.nodes,
                                 [](const Node& node) { return std::holds_alternative<Kind>(node.primitive); });
}

/// What casting the numbers to a type does, worked out one by one.
CastCounts countsOfCasting(const Reals& numbers, const FixedType& type) {
    CastCounts counts;
    for (const double x : numbers) {
        const Wide code = roundReal(x, type.fraction(), type.rounding);
        counts += {1, type.codes().contains({code, code}) ? 0U : 1U, x != 0 && code == 0 ? 1U : 0U, 0, x, x};
    }
    return counts;
}

TEST(FixedTrace, CountsWhatEachCastOfASumDid) {
    const Model model = chainModel({2}, {denseLayer("sum", Tensor({2, 1}, {1, 1}), Tensor({1}, {0}))});
    const Plan plan =
        compile(model, designWith({{"sum", "accum", "ap_fixed<14,4>"}, {"sum", "result", "ap_fixed<4,2>"}}));
    FixedTrace trace(plan);
    // The sums are 9, which wraps to -7, then 0.125, 3 and 1.
    trace.run({Array({2}, {4, 5, 0.125, 0, 1, 2, 0.5, 0.5})}, 0);
    const Node& sum = firstNode<primitives::Contract>(plan);
    EXPECT_EQ(trace.countsOf(accumulatorOf(sum)),
              (CastCounts{.casts = 4, .overflowed = 1, .lowest = 0.125, .highest = 9}));
    EXPECT_EQ(trace.countsOf(sum.output),
              (CastCounts{.casts = 4, .overflowed = 2, .vanished = 1, .lowest = -7, .highest = 3}));
    const BlockValues values = trace.valueOf(sum.output);
    EXPECT_EQ(values.samples, 4);
    EXPECT_EQ(Reals(values.data, values.data + 5), (Reals{1, 0, -1, 1, 1}));
}

TEST(FixedTrace, CountsAgreeWithCastingOneByOne) {
    const Model model = chainModel({1}, {denseLayer("copy", Tensor({1, 1}, {1}), Tensor({1}, {0}))});
    for (unsigned seed = 0; seed < 200; ++seed) {
        Dice dice(seed);
        const FixedType input = dice.type(2, 50);
        const FixedType result = dice.type(1, seed % 4 == 0 ? 70 : 12);
        Design design;
        design.set(Scope::layer("x"), knobs::result, input);
        design.set(Scope::layer("copy"), knobs::result, result);
        const Plan plan = compile(model, design);
        const std::vector<Array> inputs = randomInputs(model, seed, 2 * blockSamples + 5);
        FixedTrace trace(plan);
        CastCounts ofInput;
        CastCounts ofResult;
        for (std::size_t block = 0; block < 3; ++block) {
            trace.run(inputs, block);
            ofInput += trace.countsOf(plan.program.inputs[0].value);
            ofResult += trace.countsOf(firstNode<primitives::Contract>(plan).output);
        }
        Reals numbers = inputs[0].toVector();
        ASSERT_EQ(ofInput, countsOfCasting(numbers, input)) << toString(input);
        for (double& x : numbers) {
            x = toReal(castReal(x, input), input.fraction());
        }
        ASSERT_EQ(ofResult, countsOfCasting(numbers, result)) << toString(input) << " to " << toString(result);
    }
}

TEST(FixedTrace, CountsInputsBeyondATable) {
    Design design;
    design.set(Scope::model(), knobs::tableForm, std::string("hls4ml"));
    const Plan plan = compile(chainModel({1}, {activationLayer("gate", Activation::of(Function::Sigmoid))}), design);
    FixedTrace trace(plan);
    // That form covers -8 to 8.
    trace.run({Array({1}, {-9, -7.5, 0, 7.5, 8, 20})}, 0);
    EXPECT_EQ(trace.countsOf(firstNode<primitives::Table>(plan).output).beyondTable, 3U);
}

TEST(FixedTrace, KeepsEveryStepOfAScan) {
    const Plan plan = compile(chainModel({3, 1}, {runningSumLayer("rnn", 0.5)}), {});
    const FixedTrace original(plan);
    FixedTrace trace(original); // NOLINT(performance-unnecessary-copy-initialization)
    trace.run({Array({3, 1}, {1, 2, 4})}, 0);
    const auto& scan = std::get<primitives::Scan>(firstNode<primitives::Scan>(plan).primitive);
    const BlockValues state = trace.valueOf(scan.states[0].current);
    ASSERT_EQ(state.rows, 3);
    EXPECT_EQ((Reals{state.at(0, 0), state.at(1, 0), state.at(2, 0)}), (Reals{0, 1, 2.5}));
    EXPECT_EQ(trace.countsOf(scan.states[0].next).casts, 3U);
    EXPECT_EQ(trace.countsOf(scan.states[0].next).highest, 5.25);
}

class Caching : public ::testing::Test {
protected:
    static constexpr int width = 8;
    static constexpr std::size_t samples = 3 * blockSamples;
    static constexpr std::size_t layerBytes = samples * width * 2;

    Layer hidden(const char* name) {
        return denseLayer(name, dice.tensor({width, width}, 1), dice.tensor({width}, 1), Function::Relu);
    }

    /// The layers that had to be computed, after checking the outputs.
    Layers run(const CachingEmulator& emulator, const Design& design,
               CachingEmulator::Keep keep = CachingEmulator::Keep::Layers) {
        const Plan plan = compile(model, design);
        const CachingEmulator::Result result = emulator.run(plan, {}, keep);
        EXPECT_EQ(valuesOf(result.outputs), valuesOf(emulate(plan, inputs)));
        return result.computedLayers;
    }

    static Design edited(const char* layer) { return designWith({{layer, "weight", "ap_fixed<6,1>"}}); }

    Dice dice{1};
    Model model = chainModel({width}, {hidden("a"), hidden("b"), hidden("c")});
    std::vector<Array> inputs = randomInputs(model, 1, samples);
};

TEST_F(Caching, ComputesOnlyFromTheFirstChangedLayer) {
    const CachingEmulator emulator(inputs);
    EXPECT_EQ(run(emulator, {}), (Layers{1, 2, 3}));
    EXPECT_EQ(run(emulator, edited("c")), (Layers{3}));
    EXPECT_EQ(run(emulator, edited("b")), (Layers{2, 3}));
    EXPECT_EQ(run(emulator, {}), Layers{});
    EXPECT_EQ(run(emulator, designWith({{"x", "result", "ap_fixed<9,4>"}})), (Layers{1, 2, 3}));
}

TEST_F(Caching, KeepsALargeOutputOnlyIfThatSavesWork) {
    constexpr int wide = 256;
    constexpr std::size_t many = 1024 * blockSamples;
    model = chainModel({width}, {denseLayer("a", dice.tensor({width, wide}, 1), dice.tensor({wide}, 1)),
                                 denseLayer("b", dice.tensor({wide, width}, 1), dice.tensor({width}, 1)), hidden("c")});
    inputs = randomInputs(model, 1, many);
    const CachingEmulator emulator(inputs);
    run(emulator, {});
    EXPECT_EQ(emulator.bytesKept(), many * width * 2);
    EXPECT_EQ(run(emulator, edited("c")), (Layers{3}));
    EXPECT_EQ(run(emulator, edited("b")), (Layers{1, 2, 3}));
}

TEST_F(Caching, StaysWithinItsBudgetAndPrefersLateLayers) {
    const CachingEmulator emulator(inputs, 2 * layerBytes);
    run(emulator, {});
    EXPECT_EQ(emulator.bytesKept(), 2 * layerBytes);
    EXPECT_EQ(run(emulator, edited("c")), (Layers{3}));
    EXPECT_EQ(run(emulator, edited("b")), (Layers{1, 2, 3}));
    EXPECT_EQ(emulator.bytesKept(), 2 * layerBytes);
}

TEST_F(Caching, CanReadWithoutKeeping) {
    const CachingEmulator emulator(inputs);
    run(emulator, {});
    const std::size_t kept = emulator.bytesKept();
    EXPECT_EQ(run(emulator, edited("b"), CachingEmulator::Keep::Nothing), (Layers{2, 3}));
    EXPECT_EQ(emulator.bytesKept(), kept);
}

TEST_F(Caching, KeepsNothingOfAStoppedRun) {
    const CachingEmulator emulator(inputs);
    const std::stop_source source;
    const Job job{.stop = source.get_token(), .progress = [&](double) { source.request_stop(); }, .threads = 1};
    EXPECT_THROW(emulator.run(compile(model, {}), job), Cancelled);
    EXPECT_EQ(emulator.bytesKept(), 0U);
    EXPECT_EQ(run(emulator, {}), (Layers{1, 2, 3}));
}

TEST_F(Caching, ServesSeveralThreadsAtOnce) {
    const CachingEmulator emulator(inputs, 4 * layerBytes);
    parallelFor(60, {.threads = 4}, [&](std::size_t index, int) {
        run(emulator, edited(std::array{"a", "b", "c"}[index % 3]));
        EXPECT_LE(emulator.bytesKept(), 4 * layerBytes);
    });
}

TEST(CachingEmulator, GivesFreshBitsAfterRandomEdits) {
    for (unsigned seed = 0; seed < 2 * randomLayerKinds; ++seed) {
        const Model model = randomModel(seed, 5);
        const std::vector<Array> inputs = randomInputs(model, seed, blockSamples + 1);
        const CachingEmulator emulator(inputs);
        Design design = randomDesign(model, seed, 34);
        for (auto layer = model.layers.rbegin(); layer != model.layers.rend(); ++layer) {
            const Plan plan = compile(model, design);
            ASSERT_EQ(valuesOf(emulator.run(plan).outputs), valuesOf(emulate(plan, inputs)))
                << seed << ' ' << layer->name;
            design.set(Scope::layer(layer->name), knobs::result, FixedType{11, 4});
        }
    }
}

} // namespace
} // namespace lutra::testing
