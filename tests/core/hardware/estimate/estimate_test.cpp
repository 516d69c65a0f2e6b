#include "core/hardware/estimate/estimate.hpp"

#include "core/compile/lower/lower.hpp"
#include "core/hardware/estimate/calibration.hpp"
#include "core/hardware/estimate/correction.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

namespace lutra {
namespace {

using ::testing::AllOf;
using testing::chainModel;
using ::testing::Contains;
using testing::Dice;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Le;

/// Settings for the whole model, as the command line spells them.
Design designOf(std::initializer_list<std::pair<const char*, std::string>> settings) {
    Design design;
    for (const auto& [knob, text] : settings) {
        design.set(Scope::model(), knob, parseSetting(knob, text));
    }
    return design;
}

Estimate estimateOf(const Model& model, const Design& design) {
    const Plan plan = compile(model, design);
    return estimate(model, plan, schedule(model, plan, design));
}

Layer dense(std::string name, int inputs, int outputs, Function function = Function::Linear) {
    Dice dice(inputs + outputs);
    return testing::denseLayer(std::move(name), dice.tensor({inputs, outputs}, 1), dice.tensor({outputs}, 1), function);
}

Model twoLayers() {
    return chainModel({16}, {dense("fc1", 16, 64, Function::Relu), dense("fc2", 64, 32)});
}

TEST(WeightStatistics, CountsSignedDigitsAsTheLongWayDoes) {
    for (int code = -600; code <= 600; ++code) {
        int digits = 0;
        for (int rest = code; rest != 0; rest /= 2) {
            if (rest % 2 != 0) {
                rest -= 2 - (rest & 3);
                ++digits;
            }
        }
        ASSERT_EQ(signedDigits(code), digits) << code;
    }
}

TEST(WeightStatistics, EqualProductsOfOneInputAreBuiltOnce) {
    const std::vector<Wide> codes{11, 11, 0, 4, 7, 7, /* the second input */ 11, -11, 171, 0, 0, 7};
    const WeightStatistics statistics = weightStatistics(codes, 6);
    EXPECT_EQ(statistics.nonZero, 9);
    EXPECT_EQ(statistics.shiftAdds, 2);
    EXPECT_EQ(statistics.hardByWidth, (std::map<int, double>{{5, 3}, {9, 1}}));
}

TEST(Estimate, OnlyHardWeightsTakeDsps) {
    const Model model =
        chainModel({2}, {testing::denseLayer("fc", Tensor({2, 3}, {0, 0.5, 0.75, 11. / 16, 11. / 16, 13. / 16}),
                                             Tensor::filled({3}, 0))});
    EXPECT_EQ(estimateOf(model, {}).hls.total.dsp, 2);
    EXPECT_EQ(estimateOf(model, designOf({{"precision", "ap_fixed<8,2>"}})).hls.total.dsp, 0);
}

TEST(Estimate, AnOperandWiderThanItsPortTakesAnotherDsp) {
    const Model model = chainModel({8}, {dense("fc", 8, 8)});
    const auto dspsOn = [&](const char* part) {
        return estimateOf(
                   model,
                   designOf(
                       {{"precision", "ap_fixed<22,6>"}, {"strategy", "resource"}, {"reuse", "8"}, {"part", part}}))
            .hls.total.dsp;
    };
    EXPECT_EQ(dspsOn("xcvu13p"), 16);
    EXPECT_EQ(dspsOn("xcvc1902"), 8);
}

// The published rules for hls4ml's Resource strategy.
TEST(Estimate, ResourceLayersFollowThePublishedRules) {
    Design design = designOf({{"strategy", "resource"}, {"reuse", "16"}});
    design.set(Scope::layer("fc2"), knobs::reuse, 32);
    const Estimate result = estimateOf(twoLayers(), design);
    EXPECT_EQ(result.hls.total.ii, 32);
    EXPECT_EQ(result.limitingLayer, 2);
    EXPECT_THAT(result.hls.total.latency, AllOf(Ge(16 + 32 + 2), Le(16 + 32 + 10)));
    EXPECT_EQ(result.hls.total.dsp, 64 + 64);
    EXPECT_EQ(result.findLayer(1)->bram18, 29);
    EXPECT_EQ(result.findLayer(0), nullptr);
}

TEST(Estimate, AStreamedConvolutionTakesItsPixelsInTurn) {
    const layers::Convolution convolution{.kernel = {Dice(1).tensor({3, 3, 2, 4}, 1)},
                                          .window = {{.size = 3}, {.size = 3}}};
    const Model model = chainModel({10, 10, 2}, {{.name = "conv", .operation = convolution},
                                                 {.name = "flat", .operation = layers::Rearrange{.shape = Shape{256}}},
                                                 dense("fc", 256, 2)});
    const Estimate result =
        estimateOf(model, designOf({{"io_type", "stream"}, {"strategy", "resource"}, {"reuse", "18"}}));
    EXPECT_THAT(result.hls.total.ii, AllOf(Ge(100 * (18 + 3)), Le(100 * (18 + 12))));
    EXPECT_EQ(result.limitingLayer, 1);
    EXPECT_EQ(result.findLayer(1)->dsp, 4);
    EXPECT_GE(result.synthesis.total.latency, result.hls.total.latency);
}

TEST(Estimate, TheIntervalIsTheReuseFactorHoweverSoonAProductIsDone) {
    for (const char* io : {"parallel", "stream"}) {
        const Estimate result =
            estimateOf(twoLayers(), designOf({{"precision", "ap_fixed<6,2>"}, {"reuse", "16"}, {"io_type", io}}));
        EXPECT_EQ(result.hls.total.ii, 16) << io;
        EXPECT_EQ(result.hls.low.ii, 16) << io;
    }
}

TEST(Estimate, APipelinedWindowTakesACycleForEachPaddedPixelAndAPaddedMeanHasADivider) {
    const Window window(2, {.size = 3, .padBefore = 1, .padAfter = 1});
    const auto figuresOf = [](Operation operation) {
        const Model model = chainModel({16, 16, 4}, {{.name = "window", .operation = std::move(operation)}});
        return estimateOf(model, designOf({{"io_type", "stream"}})).hls.total;
    };
    const Figures convolution =
        figuresOf(layers::Convolution{.kernel = {Dice(1).tensor({3, 3, 4, 4}, 1)}, .window = window});
    EXPECT_THAT(convolution.ii, AllOf(Ge(18 * 18), Le(18 * 18 + 16)));
    const Figures largest = figuresOf(layers::Pool{layers::Pool::Kind::Max, window});
    const Figures mean = figuresOf(layers::Pool{layers::Pool::Kind::Average, window});
    EXPECT_GE(largest.ii, 18 * 18);
    EXPECT_GE(largest.ff, 3 * 3 * 4 * 16);
    EXPECT_GE(mean.latency, largest.latency + 16 + 4);
}

TEST(Estimate, AStreamedLatencyCountsALayerThatWaitsForItsWholeInputWhateverAReportSays) {
    const layers::Convolution convolution{.kernel = {Dice(1).tensor({3, 3, 2, 4}, 1)},
                                          .window = {{.size = 3}, {.size = 3}}};
    const Model model = chainModel({10, 10, 2}, {{.name = "conv", .operation = convolution},
                                                 {.name = "flat", .operation = layers::Rearrange{.shape = Shape{256}}},
                                                 dense("fc", 256, 8)});
    Design design = designOf({{"io_type", "stream"}, {"strategy", "resource"}, {"reuse", "18"}});
    design.set(Scope::layer("fc"), knobs::reuse, 16);
    const Estimate quick = estimateOf(model, design);
    design.set(Scope::layer("fc"), knobs::reuse, 2048);
    const Estimate slow = estimateOf(model, design);
    EXPECT_EQ(slow.reportLatency, quick.reportLatency);
    EXPECT_THAT(slow.hls.total.latency - quick.hls.total.latency, AllOf(Ge(2048 - 20), Le(2048 - 12)));

    Report report{.stage = ReportStage::Hls, .total = {.figures = {.latency = slow.reportLatency}}};
    EXPECT_EQ(corrected(slow, {compare("", slow, report)}).hls.total.latency, slow.hls.total.latency);
    report.total.figures.latency = 3000;
    EXPECT_EQ(corrected(slow, {compare("", slow, report)}).reportLatency, 3000);
    EXPECT_GT(corrected(slow, {compare("", slow, report)}).hls.total.latency, 3000 + 2000);
    report.stage = ReportStage::Cosimulation;
    EXPECT_EQ(corrected(slow, {compare("", slow, report)}).hls.total.latency, 3000);
}

TEST(Estimate, RecurrentStepsFollowOneAnother) {
    Dice dice(2);
    const layers::Recurrent::Direction direction{.kernel = {dice.tensor({8, 32}, 1)},
                                                 .recurrentKernel = {dice.tensor({8, 32}, 1)}};
    const Model model =
        chainModel({20, 8}, {{.name = "lstm", .operation = layers::Recurrent{.directions = {direction}}}});
    const Figures total = estimateOf(model, designOf({{"strategy", "resource"}, {"reuse", "64"}})).hls.total;
    EXPECT_THAT(total.latency, AllOf(Ge(20 * (64 + 5)), Le(20 * (64 + 37))));
    EXPECT_EQ(total.dsp, 4 + 4 + 3 * 8);
}

TEST(Estimate, AFasterClockTakesMoreCyclesAndRegisters) {
    const Figures slow = estimateOf(twoLayers(), designOf({{"clock", "10"}})).hls.total;
    const Figures fast = estimateOf(twoLayers(), designOf({{"clock", "3.5"}})).hls.total;
    EXPECT_GT(fast.latency, slow.latency);
    EXPECT_GT(fast.ff, slow.ff);
    EXPECT_EQ(fast.ii, 1);
}

TEST(Estimate, SaysWhereADesignLeavesTheCalibration) {
    EXPECT_THAT(estimateOf(twoLayers(), {}).notes, IsEmpty());
    EXPECT_THAT(estimateOf(twoLayers(), designOf({{"clock", "1"}})).notes, Contains(HasSubstr("covers clocks")));
    EXPECT_THAT(estimateOf(twoLayers(), designOf({{"part", "xcvc1902"}})).notes, Contains(HasSubstr("Versal")));
    EXPECT_THAT(estimateOf(chainModel({200}, {dense("fc", 200, 200)}), {}).notes, Contains(HasSubstr("one of 40000")));
    const Model normalised =
        chainModel({4}, {{.name = "norm", .kind = "LayerNormalization", .operation = layers::LayerNorm{.axes = {0}}}});
    EXPECT_THAT(estimateOf(normalised, {}).notes, Contains(HasSubstr("no LayerNormalization layer")));
}

TEST(Estimate, AreaAddsTheSharesOfLutsAndDsps) {
    const Figures figures{.lut = 172800, .dsp = 3072};
    EXPECT_DOUBLE_EQ(areaOf(figures, {.lut = 1728000, .dsp = 12288}), 0.35);
    EXPECT_DOUBLE_EQ(areaOf(figures, {}), 0.35);
}

TEST(EstimateProperty, LayersAddUpAndRangesHoldTheTotals) {
    for (unsigned seed = 0; seed < 4 * testing::randomLayerKinds; ++seed) {
        const Model model = testing::randomModel(seed);
        Dice dice(seed);
        const Estimate result = estimateOf(model, designOf({{"io_type", dice.pick({"parallel", "stream"})},
                                                            {"strategy", dice.pick({"latency", "resource"})},
                                                            {"reuse", dice.pick({"1", "3", "64"})}}));
        Figures sum;
        for (const LayerEstimate& layer : result.layers) {
            EXPECT_LE(layer.figures.ii, result.hls.total.ii) << seed;
            for (const Figure figure : resourceFigures) {
                sum[figure] += layer.figures[figure];
            }
        }
        for (const Figure figure : resourceFigures) {
            EXPECT_EQ(sum[figure], result.hls.total[figure]) << seed;
        }
        for (const Figure figure : allFigures) {
            for (const StageEstimate& stage : {result.hls, result.synthesis}) {
                EXPECT_THAT(stage.total[figure], AllOf(Ge(0), Ge(stage.low[figure]), Le(stage.high[figure]), Le(1e8)))
                    << seed;
            }
        }
    }
}

/// Widens every operand, sum and result of a circuit, whose weights keep their digits.
void widen(std::vector<circuit::Unit>& units) {
    for (circuit::Unit& unit : units) {
        ++unit.resultBits;
        if (auto* product = std::get_if<circuit::Product>(&unit.work)) {
            ++product->inputBits;
            ++product->weightBits;
            ++product->accumulatorBits;
        } else if (auto* map = std::get_if<circuit::Map>(&unit.work)) {
            ++map->bits;
            ++map->factorBits;
        } else if (auto* tree = std::get_if<circuit::Tree>(&unit.work)) {
            ++tree->bits;
        } else if (auto* lookup = std::get_if<circuit::Lookup>(&unit.work)) {
            ++lookup->bits;
        } else if (auto* loop = std::get_if<circuit::Loop>(&unit.work)) {
            widen(loop->body);
        }
    }
}

TEST(EstimateProperty, WithMultipliesMappedAlikeMoreBitsNeverCostLess) {
    for (unsigned seed = 0; seed < 2 * testing::randomLayerKinds; ++seed) {
        const Model model = testing::randomModel(seed);
        Dice dice(seed);
        const Design design = designOf({{"precision", "ap_fixed<6,3>"},
                                        {"io_type", dice.pick({"parallel", "stream"})},
                                        {"strategy", dice.pick({"latency", "resource"})},
                                        {"reuse", dice.pick({"1", "2", "8"})}});
        const Plan plan = compile(model, design);
        Circuit built = circuitOf(plan, schedule(model, plan, design));
        built.multipliers = dice.pick({circuit::Multipliers::Dsp, circuit::Multipliers::Fabric});
        Figures narrower;
        for (int added = 0; added < 30; ++added) {
            const Figures wider = estimate(built, builtInCalibration()).hls.total;
            for (const Figure figure : allFigures) {
                ASSERT_GE(wider[figure], narrower[figure])
                    << "seed " << seed << ", " << nameOf(figure) << ", +" << added;
            }
            narrower = wider;
            for (CircuitStage& stage : built.stages) {
                widen(stage.units);
            }
        }
    }
}

TEST(EstimateProperty, AWiderPrecisionNeverCostsLessOnEitherSideOfTheDspThreshold) {
    for (const auto& [strategy, reuse] : {std::pair("latency", "1"), {"resource", "4"}, {"resource", "128"}}) {
        Figures narrower;
        for (int bits = 5; bits <= 24; ++bits) {
            const Design design = designOf(
                {{"precision", fmt::format("ap_fixed<{},2>", bits)}, {"strategy", strategy}, {"reuse", reuse}});
            const Figures wider = estimateOf(twoLayers(), design).hls.total;
            const bool mappedAlike = (wider.dsp > 0) == (narrower.dsp > 0);
            for (const Figure figure : allFigures) {
                EXPECT_TRUE(!mappedAlike || wider[figure] >= narrower[figure])
                    << strategy << reuse << ", " << bits << " bits, " << nameOf(figure);
            }
            narrower = wider;
        }
    }
}

TEST(EstimateProperty, UnderResourceMoreReuseNeverLowersIiOrRaisesDsps) {
    for (unsigned seed = 0; seed < 2 * testing::randomLayerKinds; ++seed) {
        const Model model = testing::randomModel(seed);
        Dice dice(seed);
        Design design = designOf({{"strategy", "resource"},
                                  {"io_type", dice.pick({"parallel", "stream"})},
                                  {"clock", dice.pick({"1", "5", "25"})},
                                  {"part", dice.pick({"xcvu13p", "xc7z020"})}});
        const Plan plan = compile(model, design);
        std::optional<Figures> before;
        for (int reuse = 2; reuse <= 64; ++reuse) {
            design.set(Scope::model(), knobs::reuse, reuse);
            const Figures after = estimate(model, plan, schedule(model, plan, design)).hls.total;
            ASSERT_GE(after.ii, before.value_or(after).ii) << "seed " << seed << ", reuse " << reuse;
            ASSERT_LE(after.dsp, before.value_or(after).dsp) << "seed " << seed << ", reuse " << reuse;
            before = after;
        }
    }
}

TEST(Calibration, ReadsBackWhatItWritesAndMissesNothing) {
    const std::string text = toString(builtInCalibration());
    EXPECT_EQ(toString(parseCalibration(text)), text);
    EXPECT_THAT(testing::errorOf([] { parseCalibration("adder_delay = 1"); }), HasSubstr("is missing"));
    EXPECT_THAT(testing::errorOf([&] { parseCalibration(text + "speed = 1"); }), HasSubstr("'speed = 1'"));
}

} // namespace
} // namespace lutra
