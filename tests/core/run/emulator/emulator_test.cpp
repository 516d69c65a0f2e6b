#include "core/run/emulator/emulator.hpp"

#include "core/base/number/cast.hpp"
#include "core/run/block/simd.hpp"
#include "core/run/emulator/fixed_trace.hpp"
#include "tests/core/run/emulator/emulation.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace lutra::testing {
namespace {

using Reals = std::vector<double>;

/// The twin's output for one sample, after checking that the emulator agrees.
Reals outputOf(const Model& model, const Design& design, const Reals& sample) {
    const Plan plan = compile(model, design);
    const std::vector inputs{Array(model.inputShapes().front(), sample)};
    const Outputs twin = twinOutputs(plan, inputs);
    EXPECT_EQ(valuesOf(emulate(plan, inputs)), twin);
    return twin.front();
}

void expectTwinsBitsOnEveryTarget(const Plan& plan, const std::vector<Array>& inputs) {
    const Outputs twin = twinOutputs(plan, inputs);
    for (const std::string& target : simdTargets()) {
        const ScopedSimdTarget scope(target);
        ASSERT_EQ(valuesOf(emulate(plan, inputs, {.threads = 1})), twin) << target;
    }
}

Model sumOf(const Reals& weights, double bias) {
    return chainModel({sizeOf(weights)},
                      {denseLayer("sum", Tensor({sizeOf(weights), 1}, weights), Tensor({1}, {bias}))});
}

Model reductionOf(layers::Reduction::Kind kind, int cells) {
    return chainModel({cells, 1}, {{.name = "pool", .kind = "Reduction", .operation = layers::Reduction{kind, {0}}}});
}

TEST(Twin, AutomaticAccumulatorLosesBitsOnlyInTheResult) {
    // 0.375 - 0.375 + 0.625 + 0.125 = 0.75, cut to halves.
    const Design design = designWith({{"sum", "result", "ap_fixed<8,7>"}});
    EXPECT_EQ(outputOf(sumOf({0.5, -0.5, 0.5}, 0.125), design, {0.75, 0.75, 1.25}), Reals{0.5});
}

TEST(Twin, NarrowAccumulatorTruncatesEachTerm) {
    // In quarters, 0.375, -0.375, 0.625 and 0.125 become 0.25, -0.5, 0.5 and 0.
    const Design design = designWith({{"sum", "accum", "ap_fixed<8,6>"}});
    EXPECT_EQ(outputOf(sumOf({0.5, -0.5, 0.5}, 0.125), design, {0.75, 0.75, 1.25}), Reals{0.25});
}

TEST(Twin, AccumulatorOverflowsOnceAtTheEnd) {
    const Model model = sumOf({1, 1, -1}, 0);
    const Design saturating = designWith({{"sum", "accum", "ap_fixed<4,3,AP_TRN,AP_SAT>"}});
    EXPECT_EQ(outputOf(model, saturating, {3, 3, 3}), Reals{3});
    EXPECT_EQ(outputOf(model, saturating, {3, 3, 0}), Reals{3.5});
    EXPECT_EQ(outputOf(model, designWith({{"sum", "accum", "ap_fixed<4,3>"}}), {3, 3, 0}), Reals{-2});
}

TEST(Twin, WrappingPoolRoundsItsRunningSum) {
    // To even: 1, then 1.5 gives 2. Rounded by itself, 0.5 gives 0.
    const Model model = reductionOf(layers::Reduction::Kind::Sum, 2);
    EXPECT_EQ(outputOf(model, designWith({{"pool", "accum", "ap_fixed<8,8,AP_RND_CONV>"}}), {1, 0.5}), Reals{2});
    EXPECT_EQ(outputOf(model, designWith({{"pool", "accum", "ap_fixed<8,8,AP_RND_CONV,AP_SAT>"}}), {1, 0.5}), Reals{1});
}

TEST(Twin, MeanIsCutTowardZero) {
    const Model model = reductionOf(layers::Reduction::Kind::Mean, 3);
    const Design design = designWith({{"pool", "accum", "ap_fixed<8,6>"}});
    EXPECT_EQ(outputOf(model, design, {1, 1, 0}), Reals{0.5});
    EXPECT_EQ(outputOf(model, design, {-1, -1, 0}), Reals{-0.5});
}

TEST(Twin, ConvolutionPadsWithZeros) {
    const layers::Convolution convolution{.kernel = {Tensor({3, 1, 1}, {1, 2, 4})},
                                          .window = {WindowAxis{3}.paddedSame(3)}};
    const Model model = chainModel({3, 1}, {{.name = "conv", .kind = "Conv1D", .operation = convolution}});
    EXPECT_EQ(outputOf(model, {}, {1, 2, 3}), (Reals{10, 17, 8}));
}

TEST(Twin, EmbeddingCutsAndClampsItsIndex) {
    const layers::Embedding embedding{{Tensor({3, 2}, {1, 2, 3, 4, 5, 6})}};
    const Model model = chainModel({3}, {{.name = "embed", .kind = "Embedding", .operation = embedding}});
    EXPECT_EQ(outputOf(model, designWith({{"x", "result", "ap_fixed<16,6>"}}), {-4, 1.75, 9}),
              (Reals{1, 2, 3, 4, 5, 6}));
}

TEST(Twin, ScanCarriesItsState) {
    EXPECT_EQ(outputOf(chainModel({3, 1}, {runningSumLayer("rnn", 0.5)}), {}, {1, 2, 4}), (Reals{1, 2.5, 5.25}));
    EXPECT_EQ(outputOf(chainModel({3, 1}, {runningSumLayer("rnn", 0.5, true)}), {}, {1, 2, 4}), (Reals{4, 4, 3}));
}

TEST(Emulator, CastsInputsOfAnyMagnitude) {
    const Model model = chainModel({1}, {});
    for (unsigned seed = 0; seed < 300; ++seed) {
        Dice dice(seed);
        const FixedType type = dice.type(1, seed % 3 == 0 ? 80 : 20);
        Design design;
        design.set(Scope::layer("x"), knobs::result, type);
        Reals values;
        for (int i = 0; i < 20; ++i) {
            const double tie = type.step() * dice.between(-7, 7) / 2;
            values.insert(values.end(),
                          {tie, std::nextafter(tie, 1e9), std::nextafter(tie, -1e9), dice.real(2) * type.highest()});
        }
        values.insert(values.end(), {1e300, -1e300, 0x1.8p51 * type.step(), -0x1.0000000000001p52 * type.step()});
        Reals expected;
        for (const double value : values) {
            expected.push_back(toReal(castReal(value, type), type.fraction()));
        }
        const Plan plan = compile(model, design);
        for (const std::string& target : simdTargets()) {
            const ScopedSimdTarget scope(target);
            ASSERT_EQ(emulate(plan, {Array({1}, values)}).front().toVector(), expected)
                << toString(type) << ' ' << target;
        }
    }
}

TEST(Emulator, SumsAtTheEndsOfEveryRange) {
    constexpr int depth = 41;
    constexpr int filters = 4;
    for (unsigned seed = 0; seed < 400; ++seed) {
        SCOPED_TRACE(seed);
        Dice dice(seed);
        const auto nearLaneWidth = [&] {
            const int width = dice.pick({8, 15, 16, 16, 16, 17, 24, 31, 32, 33, 48});
            return dice.type(width, width);
        };
        const FixedType input = nearLaneWidth();
        FixedType weight = nearLaneWidth();
        weight.overflow = Overflow::Sat;
        // The first two filters and the first two samples reach the ends of the sum's range.
        const auto extremes = [&](const FixedType& type, int kind) {
            return kind == 0 || (kind > 1 && dice.oneIn(2)) ? type.lowest() : type.highest();
        };
        Reals kernel;
        for (int i = 0; i < depth * filters; ++i) {
            kernel.push_back(extremes(weight, i % filters) * (i % filters == 3 ? dice.real(1) : 1));
        }
        Reals samples;
        for (int i = 0; i < depth * 6; ++i) {
            samples.push_back(extremes(input, i / depth));
        }
        Design design;
        design.set(Scope::layer("x"), knobs::result, input);
        design.set(Scope::layer("sum"), knobs::weight, weight);
        design.set(Scope::layer("sum"), knobs::result, dice.type(8, 50));
        if (dice.oneIn(2)) {
            design.set(Scope::layer("sum"), knobs::accum,
                       dice.oneIn(2) ? FixedType{16, dice.between(2, 12)} : nearLaneWidth());
        }
        const Model model =
            chainModel({depth}, {denseLayer("sum", Tensor({depth, filters}, kernel), dice.tensor({filters}, 1))});
        ASSERT_NO_FATAL_FAILURE(expectTwinsBitsOnEveryTarget(compile(model, design), {Array({depth}, samples)}));
    }
}

/// LUTRA_RANDOM_GRAPHS asks for a longer search.
unsigned randomGraphCount() {
    const char* wanted = std::getenv("LUTRA_RANDOM_GRAPHS");
    return wanted != nullptr ? static_cast<unsigned>(std::stoul(wanted)) : 12 * randomLayerKinds;
}

/// The values outside a Scan, in the order in which they are computed.
std::vector<ValueId> storedValues(const Program& program) {
    std::vector<ValueId> values;
    for (const Port& port : program.inputs) {
        values.push_back(port.value);
    }
    for (const Node& node : program.nodes) {
        std::ranges::copy(outputsOf(node), std::back_inserter(values));
    }
    return values;
}

void expectTwinsValuesInTrace(const Plan& plan, const std::vector<Array>& inputs) {
    FixedTrace trace(plan);
    trace.run(inputs, 0);
    for (int sample = 0; sample < 8; ++sample) {
        const SampleCodes codes = twinCodes(plan, inputs, sample);
        for (const ValueId value : storedValues(plan.program)) {
            const BoundValue& bound = plan.values[value];
            const auto where = [&] {
                return fmt::format("value {}, the {} of layer {}, {}", value, plan.program.values[value].role,
                                   plan.program.values[value].layer, toString(bound.type));
            };
            for (int element = 0; element < sizeOf(codes[value]); ++element) {
                const Wide code = codes[value][element];
                ASSERT_TRUE(bound.range.contains({code, code})) << where();
                ASSERT_EQ(trace.valueOf(value).at(element, sample), toReal(code, bound.type.fraction())) << where();
            }
        }
    }
}

TEST(Emulator, GivesTheTwinsBitsOnRandomGraphsAndTypes) {
    for (unsigned seed = 0; seed < randomGraphCount(); ++seed) {
        SCOPED_TRACE(seed);
        const Model model = randomModel(seed);
        const Plan plan = compile(model, randomDesign(model, seed));
        const std::vector<Array> inputs = randomInputs(model, seed, blockSamples + 3);
        ASSERT_NO_FATAL_FAILURE(expectTwinsValuesInTrace(plan, inputs));
        ASSERT_NO_FATAL_FAILURE(expectTwinsBitsOnEveryTarget(plan, inputs));
    }
}

TEST(Emulator, GivesTheTwinsBitsOnEveryThreadCount) {
    for (unsigned seed = 0; seed < randomLayerKinds; ++seed) {
        const Model model = randomModel(seed);
        const Plan plan = compile(model, randomDesign(model, seed + 1));
        const std::vector<Array> inputs = randomInputs(model, seed, 7 * blockSamples + 1);
        const Outputs twin = twinOutputs(plan, inputs);
        for (const int threads : {1, 2, 3, 8}) {
            ASSERT_EQ(valuesOf(emulate(plan, inputs, {.threads = threads})), twin) << seed << " on " << threads;
        }
    }
}

TEST(Emulator, ReadsEveryKindOfElement) {
    constexpr std::size_t samples = blockSamples + 11;
    const Plan plan = compile(chainModel({3}, {}), {});
    Reals numbers;
    for (std::size_t i = 0; i < 3 * samples; ++i) {
        numbers.push_back(static_cast<double>(i % 31) - 15);
    }
    const auto outputFrom = [&]<typename Number>(Array::Element element, Number) {
        const auto values = std::make_shared<const std::vector<Number>>(numbers.begin(), numbers.end());
        return emulate(plan, {Array({3}, samples, element, {values, values->data()})}).front().toVector();
    };
    EXPECT_EQ(outputFrom(Array::Element::Float32, float{}), numbers);
    EXPECT_EQ(outputFrom(Array::Element::Int8, std::int8_t{}), numbers);
    EXPECT_EQ(outputFrom(Array::Element::Int64, std::int64_t{}), numbers);
}

TEST(Emulator, RefusesArraysThatDoNotSuitTheModel) {
    const Plan plan = compile(sumOf({1, 1}, 0), {});
    EXPECT_EQ(errorOf([&] { emulate(plan, {}); }), "the model needs one array for each of its 1 inputs, but got 0");
    EXPECT_NE(errorOf([&] { emulate(plan, {Array({3}, {1, 2, 3})}); }).find("but got (3"), std::string::npos);
    EXPECT_EQ(emulate(plan, {Array({2}, Reals{})}).front().samples(), 0U);
}

TEST(Emulator, StopsWhenAsked) {
    const std::stop_source source;
    const Job job{.stop = source.get_token(), .progress = [&](double) { source.request_stop(); }, .threads = 1};
    EXPECT_THROW(emulate(compile(sumOf({1}, 0), {}), {Array({1}, Reals(1000))}, job), Cancelled);
}

} // namespace
} // namespace lutra::testing
