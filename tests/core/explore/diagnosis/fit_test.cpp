#include "core/explore/diagnosis/fit_preview.hpp"
#include "core/explore/diagnosis/sensitivity.hpp"
#include "core/explore/evaluation/evaluator.hpp"
#include "core/run/block/simd.hpp"
#include "tests/core/explore/diagnosis/diagnosed.hpp"
#include "tests/support/errors.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

Demand demandOf(const std::vector<double>& values) {
    Demand demand;
    demand.values.add(values);
    return demand;
}

/// Ten thousand values from -1 to 1, and one at 30.
Demand heavyTail() {
    std::vector<double> values{30};
    for (int i = 0; i < 10000; ++i) {
        values.push_back(std::sin(i));
    }
    return demandOf(values);
}

TEST(Distribution, CountsOctavesAndLeavesOutWhatIsNotFinite) {
    Distribution values = demandOf({0, -0.0, 1, -1.99, 2, 0.3, NAN, INFINITY}).values;
    values.merge(demandOf({1e-200, -5}).values);
    EXPECT_EQ(values.count(), 8U);
    EXPECT_EQ(values.zeros(), 2U);
    EXPECT_EQ(values.low(), -5);
    EXPECT_EQ(values.high(), 2);
    EXPECT_EQ(values.inOctave(0), 2U);
    EXPECT_EQ(values.inOctave(1), 1U);
    EXPECT_EQ(values.inOctave(-2), 1U);
    EXPECT_EQ(values.inOctave(Distribution::leastExponent), 1U);
}

TEST(Distribution, CountsALongRunAsItDoesEachValueOnEveryTarget) {
    std::vector<double> values;
    for (int i = 0; i < 3000; ++i) {
        values.push_back(i % 3 == 0 ? 0 : std::ldexp(std::sin(i), i % 120 - 60));
    }
    values[700] = NAN;
    values[1800] = -std::numeric_limits<double>::infinity();
    Distribution each;
    for (const double& value : values) {
        each.add(std::span(&value, 1));
    }
    for (const std::string& target : simdTargets()) {
        const ScopedSimdTarget scope(target);
        const Distribution run = demandOf(values).values;
        EXPECT_EQ(std::tuple(run.count(), run.zeros(), run.low(), run.high()),
                  std::tuple(2998U, 999U, each.low(), each.high()));
        for (int bin = 0; bin < Distribution::binCount; ++bin) {
            ASSERT_EQ(run.inBin(bin), each.inBin(bin)) << target << ' ' << bin;
        }
    }
}

TEST(FittedType, AWideTypeCoversAnOutlierWithRoomToSpare) {
    EXPECT_EQ(toString(fittedType(heavyTail(), 16)), "ap_fixed<16,7,AP_RND,AP_SAT>");
}

TEST(FittedType, ANarrowTypeGivesUpAnOutlierUnlessItIsAnOutput) {
    Demand demand = heavyTail();
    EXPECT_LT(fittedType(demand, 4).highest(), 8);
    demand.isOutput = true;
    EXPECT_GE(fittedType(demand, 4).highest(), 28);
}

TEST(FittedType, IsUnsignedOnlyWithProofOrPlentyOfEvidence) {
    Demand few = demandOf({0.5, 0.7, 3.1});
    EXPECT_TRUE(fittedType(few, 8).isSigned);
    few.lowest = 0;
    EXPECT_FALSE(fittedType(few, 8).isSigned);
    EXPECT_FALSE(fittedType(demandOf(std::vector(5000, 0.3)), 8).isSigned);
}

TEST(Fit, FollowsFloatOnDataThatItHasNotSeen) {
    for (const Model& model : {smallMlp(), smallCnn(), smallLstm()}) {
        for (const double scale : {0.01, 1.0, 300.0}) {
            Bench bench{model, normalInputs(model, 64, scale)};
            bench.fit().inputs = normalInputs(model, 256, scale, 2);
            EXPECT_LT(bench.error(), 0.02) << model.layers[1].name << " at scale " << scale;
        }
    }
}

TEST(Fit, GivesEveryTypeTheWidthAndLosesLessWithMoreBits) {
    Bench bench{smallMlp()};
    double previous = 1;
    for (const int bits : {4, 6, 8, 12}) {
        bench.fit(bits);
        for (const auto& [key, value] : bench.design.entries()) {
            EXPECT_EQ(std::get<FixedType>(value).width, bits) << key.scope.name << ' ' << key.knob;
        }
        EXPECT_LT(bench.error(), previous / 2);
        previous = bench.error();
    }
    EXPECT_EQ(toShortString(bench.typeOf("out", "activation.result")), "u<12,0>");
}

TEST(Fit, ReplacesOldPrecisionAndKeepsTheHardwareSettings) {
    Bench bench{smallMlp()};
    const Design fresh = Bench(bench).set("fc1", "reuse", "4").fit().design;
    bench.set("fc1", "reuse", "4").set("fc1", "accum", "<4,2>").set("out", "activation.table_size", "8");
    bench.design.set(Scope::model(), knobs::precision, FixedType{5, 1});
    EXPECT_EQ(bench.fit().design, fresh);
    EXPECT_EQ(*fresh.find(Scope::layer("fc1"), "reuse"), Setting(4));
}

TEST(Fit, KeepsTrainedQuantisers) {
    const FixedType weightType{3, 1};
    const FixedType resultType{5, 2, false, Rounding::RndConv, Overflow::Sat};
    Activation relu = Activation::of(Function::Relu);
    relu.quantiser = GridQuantiser{resultType};
    const layers::Dense dense{{Tensor({2, 2}, {0.25, -1, 0.75, 0.5}), weightType}};
    Bench bench{Chain({2}).add("q", dense, relu).finish()};
    bench.fit(10);
    EXPECT_EQ(bench.typeOf("q", "weight"), weightType);
    EXPECT_EQ(bench.typeOf("q", "activation.result"), resultType);
    EXPECT_EQ(bench.typeOf("x", "result").width, 10);
}

TEST(Fit, TokensReachEveryRowHoweverFewTheBitsAndTheTokensSeen) {
    Chain chain({2});
    // The cast hides the embedding from the input, as one in an ONNX file does.
    chain.add("cast", layers::Identity{}, {.function = Function::Linear}).add("flip", layers::Reindex{{{1, 0}}});
    Bench bench{chain.add("rows", layers::Embedding{chain.normalWeights({300, 4}, 1)}).finish(),
                {Array({2}, {1, 7, 0, 3})}};
    bench.fit(7).inputs = {Array({2}, {299, 131, 77, 255})};
    EXPECT_LT(bench.error(), 0.05);
}

TEST(Fit, SizesTablesToTheWidthAndTheInputs) {
    Bench bench{Chain({8}).add("t", layers::Identity{}, Activation::of(Function::Tanh)).finish()};
    const auto sizeAt = [&](int bits) {
        return std::get<int>(*bench.fit(bits).design.find(Scope::layer("t"), "table_size"));
    };
    const int usual = sizeAt(16);
    EXPECT_LT(sizeAt(6), usual);
    bench.inputs = normalInputs(bench.model, 100, 0.01);
    EXPECT_LT(bench.fit().error(), 0.01);
}

TEST(Fit, KeepsSmallSignalsThroughStackedRecurrentLayers) {
    Chain chain({12, 4});
    layers::Recurrent small{.directions = {{chain.normalWeights({4, 16}, 0.15), chain.normalWeights({4, 16}, 0.15)}},
                            .returnsSequences = true};
    Bench bench{chain.add("first", small).add("second", small).add("third", small).finish()};
    EXPECT_GT(bench.error(), 0.2);
    EXPECT_LT(bench.fit().error(), 0.02);
}

TEST(Fit, TakesAProductOfManyValues) {
    ModelBuilder builder("power", Framework::Keras3);
    const Operand x = builder.add({.name = "x", .kind = "InputLayer", .operation = layers::Input{{3}}});
    const Operand power = builder.add({.name = "power",
                                       .kind = "Multiply",
                                       .operation = layers::Merge{layers::Merge::Kind::Multiply},
                                       .operands = {x, x, x, x, x}});
    EXPECT_LT(Bench{std::move(builder).finish({power})}.fit().error(), 0.01);
}

TEST(Fit, ThePreviewListsTheOneTypeThatDiffers) {
    Bench bench{smallMlp()};
    const Ranges ranges = measureRanges(bench.model, {}, bench.inputs);
    const Design wide = fitDesign(bench.model, {}, ranges);
    const TypeKey weights{bench.model.find("fc2"), "weight"};
    Design narrow = wide;
    narrow.set(Scope::layer("fc2"), weights.knob, fittedType(ranges.demands.at(weights), 3));
    const FitPreview preview = previewFit(bench.model, wide, narrow, bench.inputs);
    std::vector<TypeKey> chosen;
    for (const Change& change : preview.changes) {
        if (!change.automatic) {
            chosen.push_back({change.layer, change.knob});
        }
    }
    EXPECT_EQ(chosen, std::vector{weights});
    EXPECT_GT(preview.errorAfter, 10 * preview.errorBefore);
    EXPECT_THAT(preview.warning, HasSubstr("'fc2'"));
}

TEST(Fit, ADeclinedChangeKeepsItsOldValueAndStaysOnTheList) {
    Bench bench{smallMlp()};
    const Design before = bench.set("fc2", "result", "<9,2>").design;
    const TypeKey result{bench.model.find("fc2"), "result"};
    const Design fitted = bench.fit(12).design;
    const FitPreview preview = previewFit(bench.model, before, fitted, bench.inputs, {}, {result});
    EXPECT_EQ(preview.design, Bench(bench).set("fc2", "result", "<9,2>").design);
    ASSERT_EQ(std::ranges::count(preview.changes, true, &Change::declined), 1);
    EXPECT_EQ(std::ranges::find(preview.changes, true, &Change::declined)->after,
              Setting(bench.typeOf("fc2", "result")));
    EXPECT_GT(preview.errorAfter, 10 * bench.error());
}

TEST(Fit, RefusesNoDataAndAnImpossibleWidth) {
    EXPECT_THAT(errorOf([] { Bench{smallMlp()}.fit(1); }), HasSubstr("from 2 to 32 bits"));
    EXPECT_THAT(errorOf([] { measureRanges(smallMlp(), {}, {Array()}); }), HasSubstr("at least one sample"));
}

TEST(Sensitivity, TheNarrowTypeCostsMostAndMatchesAnEvaluation) {
    Bench bench{smallMlp()};
    bench.fit().set("fc1", "weight", "<4,1,RND,SAT>");
    const Evaluator evaluator(std::make_shared<const Model>(bench.model), DataSet{.inputs = bench.inputs});
    const Sensitivity sensitivity = measureSensitivity(evaluator, bench.design);
    const TypeSensitivity worst = *std::ranges::max_element(sensitivity.types, {}, &TypeSensitivity::cost);
    EXPECT_EQ(worst.key, (TypeKey{bench.model.find("fc1"), "weight"}));
    EXPECT_EQ(sensitivity.layerCosts.at(worst.key.layer), worst.cost);

    const Evaluation before = evaluator.evaluate(bench.design);
    const Evaluation after = evaluator.evaluate(bench.set("fc1", "weight", "<3,1,RND,SAT>").design);
    EXPECT_DOUBLE_EQ(worst.cost, std::abs(after.fixedScores.at(sensitivity.metric).value - sensitivity.score));
    EXPECT_EQ(worst.saved.lut, before.estimate->hls.total.lut - after.estimate->hls.total.lut);
    EXPECT_GT(worst.saved.lut, 0);
}

} // namespace
} // namespace lutra::testing
