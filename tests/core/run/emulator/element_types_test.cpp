#include "core/base/number/cast.hpp"
#include "core/compile/program/element_bounds.hpp"
#include "core/run/block/block.hpp"
#include "core/run/block/simd.hpp"
#include "core/run/emulator/emulator.hpp"
#include "core/run/emulator/overflows.hpp"
#include "core/run/reference/reference.hpp"
#include "tests/core/run/emulator/emulation.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using Numbers = std::vector<double>;

Design designOfTexts(std::initializer_list<TypeSetting> settings) {
    Design design;
    for (const TypeSetting& setting : settings) {
        design.set(Scope::layer(setting.layer), setting.knob, parseSetting(setting.knob, setting.type));
    }
    return design;
}

Numbers emulated(const Model& model, const Design& design, const Numbers& samples) {
    return emulate(compile(model, design), {Array(model.inputShapes().front(), samples)}).front().toVector();
}

Model quantisedInput(const ElementTypes& types) {
    return chainModel(types.shape(), {activationLayer("q", {.quantiser = types})});
}

Plan planWithListsAndQuantisers(const Model& model, unsigned seed) {
    return compile(model, withRandomLists(randomDesign(model, seed, 30), model, seed + 1));
}

TEST(EachElement, IsCastToItsOwnTypeInEveryModeAndLane) {
    Dice dice(3);
    for (int round = 0; round < 150; ++round) {
        const FixedType port = dice.type(1, dice.pick({12, 31, 64, 120}));
        const ElementTypes types = dice.types({37}, dice.pick({4, 14, 30, 60}));
        const Model model = chainModel(types.shape(), {});
        Design design;
        design.set(Scope::layer("x"), "port", port);
        design.set(Scope::layer("x"), knobs::result, types);
        const Plan plan = compile(model, design);
        const std::vector<Array> inputs = randomInputs(model, round, blockSamples + 1);
        Numbers expected = inputs[0].toVector();
        std::uint64_t overflows = 0;
        for (int i = 0; i < sizeOf(expected); ++i) {
            const FixedType& type = types[i % types.size()];
            const Wide arriving = castReal(expected[i], port);
            expected[i] = toReal(castCode(arriving, port.fraction(), type), type.fraction());
            const Wide unbounded = castCode(arriving, port.fraction(),
                                            {maxWidth, maxWidth - type.fraction(), true, type.rounding, Overflow::Sat});
            overflows += type != noBits && !type.codes().contains({unbounded, unbounded}) ? 1 : 0;
        }
        for (const std::string& target : simdTargets()) {
            const ScopedSimdTarget scope(target);
            ASSERT_EQ(emulate(plan, inputs).front().toVector(), expected) << round << ' ' << target;
        }
        ASSERT_EQ(emulateCounting(plan, inputs).overflows[plan.program.outputs[0].value], overflows) << round;
    }
}

TEST(EachElement, RandomGraphsGiveTheTwinsBits) {
    for (unsigned seed = 0; seed < 6 * randomLayerKinds; ++seed) {
        const Model model = seed % 2 == 0 ? randomModel(seed) : withElementQuantisers(randomModel(seed), seed);
        const Plan plan = planWithListsAndQuantisers(model, seed);
        const std::vector<Array> inputs = randomInputs(model, seed, blockSamples + 1);
        ASSERT_EQ(valuesOf(emulate(plan, inputs)), twinOutputs(plan, inputs)) << seed;
    }
}

TEST(EachElement, TrainedTypesOnAnInputGiveFloatsBitsWithNoSettings) {
    Dice dice(4);
    for (int round = 0; round < 200; ++round) {
        const Model model = quantisedInput(dice.types({2, 3}, 8));
        Numbers samples(6 * 40);
        std::ranges::generate(samples, [&] { return dice.between(-65535, 65535) / dice.pick({1024.0, 16384.0}); });
        const Array exact = runFloat(lowerExactly(model), {Array({2, 3}, samples)}).front();
        ASSERT_EQ(emulated(model, {}, samples), exact.toVector()) << round;
    }
}

TEST(EachElement, ListsFollowTheLayoutOfTheModelFile) {
    const Layer swap{.name = "swap", .kind = "Permute", .operation = layers::Rearrange{.axes = {1, 0}}};
    const Layer flat{.name = "flat", .kind = "Flatten", .operation = layers::Rearrange{.shape = Shape{6}}};
    const Model model = chainModel({2, 3}, {swap, flat});
    const Numbers sample{1, 2, 3, 4, 5, 6};
    EXPECT_EQ(emulated(model, designOfTexts({{"flat", "result", "[<8,8>, none, <8,8>, <8,8>, none, <8,8>]"}}), sample),
              (Numbers{1, 0, 2, 5, 0, 6}));
    EXPECT_EQ(emulated(model, designOfTexts({{"swap", "result", "[[none, <8,8>]]"}}), sample),
              (Numbers{0, 4, 0, 5, 0, 6}));
    // The channels stay those of the input, as in a model that has them first.
    EXPECT_EQ(emulated(model, designOfTexts({{"swap", "result", "[<8,8>, none, <8,8>]"}}), sample),
              (Numbers{1, 4, 0, 0, 3, 6}));
    EXPECT_EQ(errorOf([&] { compile(model, designOfTexts({{"flat", "result", "[none, none]"}})); }),
              "layer 'flat': result: the list has 2 types; give 6, one for each element");
}

TEST(EachElement, WeightsAndResultsTakeAListForTheirChannels) {
    const Model model =
        chainModel({2}, {denseLayer("fc", Tensor({2, 2}, {0.8, 0.8, 0.3, 0.3}), Tensor({2}, {0, 0}), Function::Relu)});
    EXPECT_EQ(emulated(model, designOfTexts({{"fc", "weight", "[u<1,0>, u<2,0>]"}}), {1, 1}), (Numbers{0.5, 1}));
    const Design design = designOfTexts({{"fc", "weight", "u<2,0>"},
                                         {"fc", "result", "[u<1,1,RND,SAT>, <8,4>]"},
                                         {"fc", "activation.result", "[<8,4>, u<2,1>]"}});
    EXPECT_EQ(emulated(model, design, {1, 0, 3, 0}), (Numbers{1, 0.5, 1, 0}));
}

TEST(InputPort, KeepsItsFormatWhenFeaturesGetTypesOfTheirOwn) {
    const Model model = chainModel({3}, {});
    const auto portOf = [&](const Design& design) {
        const Plan plan = compile(model, design);
        return toShortString(plan.typeOf(plan.program.inputs[0].value));
    };
    Design design = designOfTexts({{"x", "result", "[u<6,4>, <8,3>, none]"}});
    EXPECT_EQ(portOf(design), "<16,6>");
    design.set(Scope::model(), knobs::precision, FixedType{18, 8});
    EXPECT_EQ(portOf(design), "<18,8>");
    EXPECT_EQ(portOf(designOfTexts({{"x", "result", "[u<12,10>, <8,3>, none]"}})), "<21,11>");

    design = designOfTexts({{"x", "port", "<14,5>"}});
    design.setEverywhere(knobs::precision, FixedType{4, 3});
    EXPECT_EQ(portOf(design), "<14,5>");
    EXPECT_EQ(emulated(model, design, {1.75, -0.25, 3}), (Numbers{1.5, -0.5, 3}));
}

TEST(InputPort, LeavesRoundingAndSaturatingToTheTypesOfTheFeatures) {
    const Model model = chainModel({2}, {});
    Design design = designOfTexts({{"x", "result", "[u<12,10,RND,SAT>, <10,3,RND,SAT>]"}});
    for (const FixedType& precision : {FixedType{8, 3}, FixedType{16, 6, true, Rounding::Rnd}}) {
        design.set(Scope::model(), knobs::precision, precision);
        EXPECT_EQ(emulated(model, design, {1500, 0.0039, 0.2, 0.004}), (Numbers{1023.75, 0, 0.25, 0x1p-7}));
    }
}

TEST(ElementBounds, HoldEveryCodeOfRandomGraphs) {
    for (unsigned seed = 0; seed < 12 * randomLayerKinds; ++seed) {
        const Model model = seed % 2 == 0 ? randomModel(seed) : withElementQuantisers(randomModel(seed), seed);
        const Plan plan = planWithListsAndQuantisers(model, seed);
        const ElementBounds bounds(plan);
        const std::vector<Array> inputs = randomInputs(model, seed, 6);
        for (std::size_t sample = 0; sample < inputs[0].samples(); ++sample) {
            const SampleCodes codes = twinCodes(plan, inputs, sample);
            for (ValueId value = 0; value < sizeOf(codes); ++value) {
                for (int element = 0; element < sizeOf(codes[value]); ++element) {
                    const Wide code = codes[value][element];
                    const ElementBound bound = bounds.at(value, element);
                    const bool holds = bound.range.contains({code, code}) &&
                                       plan.values[value].range.contains(bound.range) &&
                                       shiftLeft(code >> bound.zeroBits, bound.zeroBits) == code;
                    ASSERT_TRUE(holds) << "seed " << seed << ", value " << value << ", " << element;
                }
            }
        }
    }
}

TEST(ElementBounds, InputsThatAreNotNeededChangeNoOutput) {
    int unneeded = 0;
    for (unsigned seed = 0; seed < 12 * randomLayerKinds; ++seed) {
        const Model model = withElementQuantisers(randomModel(seed, 2), seed);
        const Plan plan = planWithListsAndQuantisers(model, seed);
        const ElementBounds bounds(plan);
        const std::vector<Array> inputs = randomInputs(model, seed, 8);
        std::vector<Array> changed;
        for (int input = 0; input < sizeOf(inputs); ++input) {
            const Port& port = plan.program.inputs[input];
            Numbers values = inputs[input].toVector();
            for (int i = 0; i < sizeOf(values); ++i) {
                if (!bounds.at(port.value, port.positionOf(i % elementCount(port.shape))).isNeeded) {
                    values[i] = 1.3 - values[i];
                    ++unneeded;
                }
            }
            changed.emplace_back(port.shape, std::move(values));
        }
        ASSERT_EQ(twinOutputs(plan, changed), twinOutputs(plan, inputs)) << seed;
    }
    EXPECT_GT(unneeded, 1000);
}

TEST(ElementBounds, GiveEachSumItsOwnRangeAndGridAndDropWhatFeedsNoBits) {
    const Tensor kernel({3, 3}, {2, 0, 0, 0, 1, 0, 0, 0, 1});
    const Model model = chainModel({3}, {denseLayer("fc", kernel, Tensor({3}, {0, 0, 0}))});
    const Plan plan = compile(model, designOfTexts({{"x", "result", "[u<2,2>, <4,1>, <4,1>]"},
                                                    {"fc", "weight", "<4,4>"},
                                                    {"fc", "bias", "<4,4>"},
                                                    {"fc", "result", "[<12,6>, <12,6>, none]"}}));
    const ElementBounds bounds(plan);
    const ValueId output = plan.program.outputs[0].value;
    EXPECT_EQ(bounds.at(output, 0), (ElementBound{{0, 6 << 6}, 7}));
    EXPECT_EQ(bounds.at(output, 1), (ElementBound{{-64, 56}, 3}));
    EXPECT_EQ(bounds.at(output, 0).bits(), 2);
    EXPECT_FALSE(bounds.at(output, 2).isLive());
    const std::vector<ElementBound> port = bounds.channelsOf(plan.program.inputs[0].value);
    EXPECT_TRUE(port[0].isLive() && port[1].isLive() && !port[2].isNeeded);
}

TEST(EachElement, NarrowsTheAutomaticAccumulatorBehindIt) {
    const Model model = chainModel({2}, {denseLayer("fc", Tensor({2, 1}, {1, 64}), Tensor({1}, {0}))});
    const Plan plan = compile(
        model,
        designOfTexts({{"x", "result", "[u<7,7>, u<1,1>]"}, {"fc", "weight", "<8,8>"}, {"fc", "bias", "<1,1>"}}));
    EXPECT_EQ(plan.findSetting(1, knobs::accum)->value, Setting(FixedType{8, 8, false}));
}

TEST(ElementBounds, BoundALargeConvolutionByItsChannels) {
    Dice dice(5);
    const layers::Convolution convolution{.kernel = {dice.tensor({3, 8, 8}, 1)},
                                          .window = {WindowAxis{3}.paddedSame(8000)}};
    const Model model = chainModel({8000, 8}, {{.name = "conv", .kind = "Conv1D", .operation = convolution}});
    Design design;
    design.set(Scope::layer("x"), knobs::result, parseElementTypes("[<4,2>,<4,2>,<4,2>,<4,2>,<4,2>,<4,2>,<4,2>,none]"));
    design.set(Scope::layer("conv"), knobs::result, parseElementTypes("[<9,6>,none,none,none,none,none,none,<9,6>]"));
    const Plan plan = compile(model, design);
    const ElementBounds bounds(plan);
    const ValueId sums = inputsOf(plan.program.nodes.back()).front();
    const SampleCodes codes = twinCodes(plan, randomInputs(model, 1, 1), 0);
    for (int element = 0; element < sizeOf(codes[sums]); ++element) {
        const ElementBound bound = bounds.at(sums, element);
        ASSERT_TRUE(bound.range.contains({codes[sums][element], codes[sums][element]}));
        ASSERT_EQ(bound.isNeeded, element % 8 == 0 || element % 8 == 7);
    }
    EXPECT_FALSE(bounds.channelsOf(plan.program.inputs[0].value).back().isNeeded);
}

} // namespace
} // namespace lutra::testing
