#include "core/hardware/estimate/budget.hpp"
#include "core/hardware/estimate/correction.hpp"
#include "core/hardware/estimate/summary.hpp"
#include "tests/support/errors.hpp"

#include <gmock/gmock.h>

namespace lutra {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Gt;
using ::testing::HasSubstr;
using ::testing::Lt;

Target smallTarget() {
    return {.part = {.lut = 10000, .ff = 20000, .dsp = 220, .bram18 = 50}, .clockNs = 2.7};
}

TEST(Budget, TakesCountsSharesAndTimes) {
    const Budget budget = parseBudget(" latency = 8.1 ns, ii=4, LUT=7.5k, dsp=33%,");
    EXPECT_EQ(allowanceOf(budget, Figure::Latency, smallTarget()), 3);
    EXPECT_EQ(allowanceOf(budget, Figure::Lut, smallTarget()), 7500);
    EXPECT_EQ(allowanceOf(budget, Figure::Dsp, smallTarget()), 72);
    EXPECT_FALSE(allowanceOf(budget, Figure::Ff, smallTarget()));
    EXPECT_FALSE(allowanceOf(budget, Figure::Dsp, Target{}));
    EXPECT_EQ(parseBudget(toString(budget)), budget);
    EXPECT_THAT(overBudget({3, 5, 7500, 99999, 73, 0}, budget, smallTarget()), ElementsAre(Figure::Ii, Figure::Dsp));
}

TEST(Budget, TakesTheRateOfSamplesForTheIi) {
    EXPECT_EQ(parseBudget("ii=40 MHz"), parseBudget("ii=25ns"));
}

TEST(Budget, RefusesWhatIsNoLimit) {
    for (const char* text : {"lut=3ns", "latency=5%", "dsp=-1", "dsp=nan", "dsp=", "dsp", "luts=3"}) {
        EXPECT_THAT(testing::errorOf([&] { parseBudget(text); }), HasSubstr("is not a limit")) << text;
    }
}

TEST(Summary, TellsFittingFromTightFromOver) {
    const StageEstimate stage{
        .total = {1000, 1, 9000, 1, 230, 0}, .low = {1000, 1, 8000, 1, 230, 0}, .high = {1000, 1, 11000, 1, 230, 0}};
    const std::vector<FigureSummary> lines = summarise(stage, smallTarget(), parseBudget("lut=50%"));
    EXPECT_EQ(lines[0].value, "1000 cycles, 2.7 µs");
    EXPECT_EQ(lines[2].shareOfBudget, "180% of 5000");
    EXPECT_EQ(lines[2].verdict, "exceeds the budget");
    EXPECT_EQ(lines[3].shareOfPart, "<0.1%");
    EXPECT_EQ(lines[4].fit, FigureSummary::Fit::Over);
    EXPECT_EQ(summarise(stage, smallTarget(), {})[2].fit, FigureSummary::Fit::Tight);
}

Estimate estimateOfSize(std::int64_t size) {
    const Figures total{20, 4, 1000 * size, 500 * size, 10 * size, 0};
    Estimate result{
        .hls = {total, total, total},
        .layers = {{1, {8, 4, 300 * size, 100 * size, 0, 0}}, {2, {12, 1, 700 * size, 400 * size, 10 * size, 0}}}};
    result.hls.high.lut *= 2;
    result.synthesis = result.hls;
    result.synthesis.total.lut /= 2;
    return result;
}

Comparison reportOn(const Estimate& estimate, const ReportedFigures& figures, ReportStage stage = ReportStage::Hls) {
    return compare("report", estimate, {.stage = stage, .total = {.figures = figures}});
}

TEST(Correction, AReportedDesignGetsItsReportsFigures) {
    const Estimate before = estimateOfSize(10);
    const Estimate after =
        corrected(before, {reportOn(before, {.lut = 1}), reportOn(before, {25, 4, 7777, std::nullopt, 0, 3})});
    EXPECT_EQ(after.hls.total, (Figures{25, 4, 7777, 5000, 0, 3}));
    EXPECT_EQ(after.hls.high.lut, 7777);
    EXPECT_EQ(after.hls.reports, 2);
    for (const Figure figure : resourceFigures) {
        EXPECT_EQ(after.layers[0].figures[figure] + after.layers[1].figures[figure], after.hls.total[figure]);
    }
    EXPECT_NEAR(static_cast<double>(after.synthesis.total.lut), 7777 / 2.0, 2);
}

TEST(Correction, OnlyWhatTheDesignsOwnReportGaveIsLabelledAsReported) {
    const Estimate before = estimateOfSize(10);
    const std::vector<Comparison> partial{reportOn(before, {.ii = 4, .lut = 7777})};
    const Estimate after = corrected(before, partial);
    EXPECT_EQ(after.hls.isReported, (PerFigure<bool>{.ii = true, .lut = true}));
    EXPECT_EQ(after.synthesis.isReported, PerFigure<bool>{});
    EXPECT_EQ(corrected(estimateOfSize(11), partial).hls.isReported, PerFigure<bool>{});
    EXPECT_EQ(summarise(after.hls, smallTarget(), {})[2].range, "reported");
    EXPECT_THAT(describeStage(after, false), HasSubstr("(II, LUT as reported)"));
    EXPECT_EQ(describeStage(corrected(before, {reportOn(before, {25, 4, 7777, 1, 0, 3})}), false), "Reported by HLS");
}

TEST(Correction, NearDesignsFollowTheReportMoreThanFarOnes) {
    const std::vector<Comparison> reports{reportOn(estimateOfSize(10), {.lut = 20000})};
    EXPECT_NEAR(static_cast<double>(corrected(estimateOfSize(11), reports).hls.total.lut), 22000, 100);
    EXPECT_THAT(corrected(estimateOfSize(1000), reports).hls.total.lut, AllOf(Gt(1000000), Lt(1500000)));
}

TEST(Correction, TheNearerOfTwoReportsCountsMore) {
    const std::vector<Comparison> reports{reportOn(estimateOfSize(10), {.lut = 20000}),
                                          reportOn(estimateOfSize(100), {.lut = 50000})};
    EXPECT_GT(corrected(estimateOfSize(12), reports).hls.total.lut, 22000);
    EXPECT_LT(corrected(estimateOfSize(90), reports).hls.total.lut, 50000);
}

TEST(Correction, VivadosReportsLeaveTheHlsStageAlone) {
    const Estimate before = estimateOfSize(10);
    const Estimate after = corrected(before, {reportOn(before, {.lut = 3000}, ReportStage::Synthesis)});
    EXPECT_EQ(after.hls.total, before.hls.total);
    EXPECT_EQ(after.hls.reports, 0);
    EXPECT_EQ(after.synthesis.total.lut, 3000);
}

} // namespace
} // namespace lutra
