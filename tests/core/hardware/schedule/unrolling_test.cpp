// The distributed strategy and parallel positions, in the Schedule and in the HLS estimate.

#include "core/compile/lower/lower.hpp"
#include "core/hardware/estimate/correction.hpp"
#include "core/hardware/schedule/product_graphs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/networks.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// A model with settings for all its layers, as the command line spells them.
struct Unrolled {
    Unrolled(Model network, std::initializer_list<std::pair<const char*, const char*>> settings,
             GraphEffort effort = GraphEffort::Quick)
        : model(std::move(network)) {
        for (const auto& [knob, text] : settings) {
            design.set(Scope::model(), knob, parseSetting(knob, text));
        }
        plan = compile(model, design);
        scheduled = schedule(model, plan, design, effort);
    }

    Figures total() const { return estimate(model, plan, scheduled).hls.total; }
    const ProductSchedule& product() const { return scheduled.products.front(); }

    Model model;
    Design design;
    Plan plan;
    Schedule scheduled;
};

/// 16 output pixels.
Model oneConvolution() {
    return Chain({6, 6, 2}).convolution("conv", 3).finish();
}

Model oneDense(const Shape& input, std::vector<double> weights) {
    const int outputs = static_cast<int>(weights.size()) / input.back();
    return Chain(input).add("fc", layers::Dense{{Tensor({input.back(), outputs}, std::move(weights))}}).finish();
}

TEST(ParallelPositions, MoveToTheNearestDivisorAndSaySo) {
    const Unrolled five(oneConvolution(), {{"parallel", "5"}});
    EXPECT_EQ(five.product().parallel, 4);
    EXPECT_THAT(five.scheduled.notices, ElementsAre("conv: 5 parallel positions do not divide its 16; using 4"));
    EXPECT_THAT(five.scheduled.findSetting(1, knobs::parallel)->legalValues, ElementsAre(1, 2, 4, 8, 16));
    for (const char* wanted : {"all", "16", "1000"}) {
        const Unrolled all(oneConvolution(), {{"parallel", wanted}});
        EXPECT_EQ(all.product().parallel, 16);
        EXPECT_EQ(all.scheduled.flow, Flow::Pipeline);
        EXPECT_THAT(all.scheduled.notices, IsEmpty());
    }
    EXPECT_THAT(errorOf([] { parseSetting(knobs::parallel, "most"); }), HasSubstr("or all, not 'most'"));
}

TEST(ParallelPositions, TradeMultipliersForCycles) {
    const Figures one = Unrolled(oneConvolution(), {}).total();
    const Figures four = Unrolled(oneConvolution(), {{"parallel", "4"}}).total();
    const Figures all = Unrolled(oneConvolution(), {{"parallel", "all"}}).total();
    EXPECT_GT(one.dsp, 40);
    EXPECT_EQ(four.dsp, 4 * one.dsp);
    EXPECT_EQ(all.dsp, 16 * one.dsp);
    EXPECT_GE(one.ii, 16);
    EXPECT_EQ(one.ii - four.ii, 12);
    EXPECT_EQ(all.ii, 1);
}

TEST(ParallelPositions, AreHiddenWhereTheyMeanNothingAndSaidIfAskedFor) {
    EXPECT_EQ(Unrolled(smallMlp(), {{"parallel", "4"}}).scheduled.findSetting(1, knobs::parallel), nullptr);
    const Unrolled streamed(oneConvolution(), {{"parallel", "4"}, {"io_type", "stream"}});
    EXPECT_EQ(streamed.product().parallel, 1);
    EXPECT_EQ(streamed.scheduled.findSetting(1, knobs::parallel), nullptr);
    EXPECT_THAT(streamed.scheduled.notices, ElementsAre(HasSubstr("no effect on conv")));
}

TEST(Backends, VerilogUnrollsUnlessToldOtherwiseAndAloneHasCycles) {
    const Unrolled verilog(oneConvolution(), {{"tool", "verilog"}, {"cycles", "3"}});
    EXPECT_EQ(verilog.product().strategy, Strategy::Distributed);
    EXPECT_EQ(verilog.product().parallel, 16);
    EXPECT_EQ(verilog.scheduled.target.cycles, 3);
    EXPECT_THAT(verilog.scheduled.notices, IsEmpty());
    EXPECT_EQ(Unrolled(oneConvolution(), {{"tool", "verilog"}, {"parallel", "2"}}).product().parallel, 2);

    const Unrolled hls(oneConvolution(), {{"cycles", "3"}});
    EXPECT_EQ(hls.scheduled.target.cycles, std::nullopt);
    EXPECT_THAT(hls.scheduled.notices, ElementsAre(HasSubstr("cycles has no effect")));
}

TEST(Backends, ReportsOfOneSayNothingOfTheOther) {
    const Figures figures{.latency = 5, .ii = 1, .lut = 1000, .ff = 100};
    Estimate hls{.hls = {.total = figures}, .synthesis = {.total = figures}};
    Estimate verilog = hls;
    verilog.target.backend = Backend::Verilog;
    Report report;
    report.stage = ReportStage::Synthesis;
    report.total.figures = {.latency = 9, .lut = 1500};
    EXPECT_EQ(corrected(hls, {compare("", verilog, report)}).synthesis.total, figures);
    EXPECT_EQ(corrected(verilog, {compare("", hls, report)}).synthesis.total, figures);

    const Estimate own = corrected(verilog, {compare("", verilog, report)});
    EXPECT_EQ(own.hls.total, figures) << "a count stays a count";
    EXPECT_EQ(own.synthesis.total.lut, 1500);
    EXPECT_EQ(own.synthesis.total.latency, 5);
}

TEST(Distributed, AGraphGivesTheSumsAndSharesTheirAdders) {
    const Unrolled fc(oneDense({2}, {3, 6, 5, 10}), {{"strategy", "distributed"}, {"precision", "ap_fixed<8,8>"}},
                      GraphEffort::Full);
    const ProductGraphs& graphs = *fc.product().graphs;
    const std::vector<Wide> inputs{7, -100};
    EXPECT_EQ(static_cast<std::int8_t>(evaluate(*graphs.matrices.front().graph, inputs)[1]),
              static_cast<std::int8_t>(6 * 7 - 10 * 100));
    // Apart, each sum takes three.
    EXPECT_LT(graphs.price.adders, 6);
    EXPECT_FALSE(fc.scheduled.isQuick);
}

TEST(Distributed, TakesNoDspAlsoToScaleAndHasNoReuse) {
    const auto model = [] { return Chain({8}).dense("fc", 6).batchNorm("norm").finish(); };
    EXPECT_GT(Unrolled(model(), {}).total().dsp, 40);
    const Unrolled shared(model(), {{"strategy", "distributed"}, {"reuse", "4"}});
    EXPECT_EQ(shared.total().dsp, 0);
    EXPECT_EQ(shared.total().ii, 1);
    EXPECT_TRUE(shared.scheduled.isQuick);
    EXPECT_EQ(shared.scheduled.findSetting(1, knobs::reuse), nullptr);
    EXPECT_THAT(shared.scheduled.notices, ElementsAre(HasSubstr("reuse factor has no effect on fc")));
}

TEST(Distributed, SaysWhatItCostsToRoundEachTerm) {
    const auto model = [] { return Chain({8}).dense("fc", 6).finish(); };
    const Unrolled exact(model(), {{"strategy", "distributed"}});
    const Unrolled rounding(model(), {{"strategy", "distributed"}, {"accum", "ap_fixed<20,6>"}});
    EXPECT_THAT(exact.scheduled.notices, IsEmpty());
    EXPECT_EQ(rounding.product().graphs->roundedTerms, 48);
    EXPECT_THAT(rounding.scheduled.notices, ElementsAre(AllOf(HasSubstr("fc: its accumulator rounds each of 48 terms"),
                                                              HasSubstr("fc:accum=auto"))));
}

TEST(Distributed, RefusesALayerThatIsTooLargeAndNamesTheWayOut) {
    const auto build = [] {
        Unrolled(oneDense({520}, std::vector(520 * 520, 0.5)), {{"strategy", "distributed"}}, GraphEffort::Full);
    };
    EXPECT_THAT(errorOf(build), AllOf(HasSubstr("fc: its 270400 weights"), HasSubstr("fc:strategy=resource")));
}

TEST(ElementsWithoutBits, VanishFromTheEstimateWithWhatFedThem) {
    const Model model = Chain({8}).dense("fc1", 4).dense("fc2", 8).finish();
    const auto dspsWith = [&](const char* types) {
        Design design;
        design.set(Scope::layer("fc1"), knobs::result, parseSetting(knobs::result, types));
        const Plan plan = compile(model, design);
        return estimate(model, plan, schedule(model, plan, design)).hls.total.dsp;
    };
    // A weight of two signed digits takes no DSP.
    EXPECT_THAT(dspsWith("[<16,6>, <16,5>, <16,6>, <16,6>]"), AllOf(::testing::Ge(62), ::testing::Le(64)));
    EXPECT_EQ(dspsWith("[<16,6>, none, none, none]"), 16);
}

} // namespace
} // namespace lutra::testing
