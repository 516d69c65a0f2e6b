#include "core/explore/results/result_view.hpp"

#include "core/explore/sweep/sweep.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/made_up_results.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace lutra::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(ResultView, StartsWithTheMetricAgainstTheAreaAndLeavesStaleRowsOffTheFront) {
    const ResultView view = viewOf(sixResults(), {.x = "gone", .y = "name"});
    EXPECT_EQ(view.x.column->id, "area");
    EXPECT_EQ(view.y.column->id, "auc");
    EXPECT_THAT(view.front, ElementsAre(0, 1, 3));
    EXPECT_THAT(view.dimmed, ElementsAre(5));
    EXPECT_THAT(view.listed, ElementsAre(0, 1, 2, 3, 4, 5));
    EXPECT_THAT(viewOf(sixResults(), {.x = "bits"}).front, IsEmpty());
}

TEST(ResultView, TheLossIsFromFloatAndOnlyOfCurrentRows) {
    const auto results = sixResults();
    const std::vector<double>& loss = results->table.column("loss").values;
    EXPECT_NEAR(loss[0], 0.15, 1e-12);
    EXPECT_TRUE(std::isnan(loss[5]));
    const ResultTable errors(shareRows({{.outcome = {.metrics = {{"mae", 3}}}}}), {}, 0, FloatScore{"mae", 2});
    EXPECT_THAT(errors.column("loss").values, ElementsAre(1));
}

TEST(ResultView, ABrushDimsRowsAndMovesTheFrontButNoAxis) {
    const ResultView view = viewOf(sixResults(), {.filter = {.ranges = {{"bits", 6, 9}}}, .sortBy = "auc"});
    EXPECT_THAT(view.listed, ElementsAre(2, 1));
    EXPECT_THAT(view.dimmed, ElementsAre(0, 3, 4, 5));
    EXPECT_THAT(view.front, ElementsAre(1));
    EXPECT_EQ(view.y.low, 0.8);
    EXPECT_THAT(viewOf(sixResults(), {.frontOnly = true}).listed, ElementsAre(0, 1, 3));
}

TEST(ResultView, AQueryThatMakesNoSenseIsExplainedAndIgnored) {
    const ResultView view = viewOf(sixResults(), {.filter = {.hiddenSweeps = {1}, .query = "luts<5"}});
    EXPECT_THAT(view.problem, HasSubstr("'lut'"));
    EXPECT_THAT(view.listed, ElementsAre(3, 4, 5));
    EXPECT_THAT(viewOf(sixResults(), {.filter = {.query = "auc>2"}}).listed, IsEmpty());
}

TEST(ResultView, ALogarithmicAxisWithoutAPositiveValueIsLinear) {
    EXPECT_TRUE(viewOf(sixResults(), {.x = "lut"}).x.logarithmic);
    EXPECT_FALSE(viewOf(sixResults(), {.x = "dsp"}).x.logarithmic);
    EXPECT_FALSE(viewOf(sixResults(), {.x = "strategy"}).x.logarithmic);
}

TEST(ResultView, FewLinesStandForManyRowsButAnOutlierHasItsOwn) {
    std::vector<Result> rows;
    for (int i = 0; i < 5000; ++i) {
        rows.push_back(madeUpResult(i + 1, 4 + i % 13, i == 3777 ? 0.5 : 0.9 + i % 50 / 1e3, 1000 + i));
    }
    const ResultView view = viewOf(madeUpSet(rows), {});
    EXPECT_LE(view.brightLines.size(), 300U);
    EXPECT_GE(view.brightLines.size(), 250U);
    EXPECT_THAT(view.brightLines, Contains(3777));
}

TEST(ViewSettings, ComeBackFromTheProjectsValues) {
    const ViewSettings settings{{{2, 5}, {}, "auc>0.9"}, true, "lut", "loss", "fc1:reuse", false, true, "ii", true};
    EXPECT_EQ(viewSettingsFrom(toViewValues(settings)), settings);
    EXPECT_EQ(viewSettingsFrom({}), ViewSettings());
}

TEST(Marking, ChangesOnlyWhatIsGivenAndAgreesWithTheFile) {
    const DigitsProject digits;
    const auto project = digits.create();
    runSweep(*project, *digits.evaluator, {.axes = {parseAxis("reuse=1,2,4", *digits.model)}});
    ResultTable::Rows rows = shareRows(project->results());
    rows = applyMarking(*project, rows, {.designs = {rows[1]->design}, .name = "mine"});
    rows = applyMarking(*project, rows, {.designs = {rows[1]->design, rows[2]->design}, .pinned = true});
    EXPECT_EQ(rows[1]->name, "mine");
    EXPECT_TRUE(rows[2]->pinned);
    EXPECT_THAT(project->results(), ElementsAre(*rows[0], *rows[1], *rows[2]));
}

} // namespace
} // namespace lutra::testing
