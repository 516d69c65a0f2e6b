#include "core/explore/diagnosis/fit.hpp"
#include "core/explore/search/search.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/errors.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class SearchTest : public ::testing::Test, public DigitsProject {
protected:
    void pin(std::string_view knob, const Setting& value) {
        goal.base.setEverywhere(knob, value);
        goal.pinned.setEverywhere(knob, value);
    }

    SearchGoal goal{.metric = "auc", .maxLoss = 0.002, .effort = 0};
};

TEST_F(SearchTest, BeatsTheSmallestUniformDesignAndStoresItsPicks) {
    pin(knobs::reuse, 1);
    goal.effort = 300;
    const auto project = create();
    const SearchReport report = runSearch(*project, *evaluator, goal);
    const Evaluator judge(model, evaluator->data());
    const Evaluation best = judge.evaluate(report.best.value().design);
    EXPECT_LE(best.losses.at("auc").value, 0.002);
    EXPECT_EQ(outcomeOf(best), report.best->outcome);
    EXPECT_LT(report.best->outcome.area, 0.85 * report.uniform.value().outcome.area);
    for (const ProductSchedule& product : best.schedule->products) {
        EXPECT_EQ(product.reuse, 1);
    }
    const Ranges ranges = measureRanges(*model, {}, judge.data()->inputs);
    const Design narrower = fitDesign(*model, {}, ranges, FitOptions::ofWidth(report.uniformBits - 1));
    EXPECT_GT(judge.evaluate(narrower).losses.at("auc").value, 0.002);

    EXPECT_EQ(report.searchedRows + report.heldOutRows, judge.data()->samples());
    EXPECT_GT(report.heldOutRows, 100U);
    EXPECT_NE(report.best->heldOutLoss.value, report.best->searchedLoss.value);
    EXPECT_GE(project->results().size(), report.front.size());
    EXPECT_EQ(project->markedDesigns().at(0).design, report.best->design);
}

TEST_F(SearchTest, GivesTheSameDesignOnAnyNumberOfThreadsWithinTheBudget) {
    goal.budget = parseBudget("ii=8");
    const SearchReport one = search(*evaluator, goal, {.threads = 1});
    EXPECT_EQ(one.best.value().design, search(*evaluator, goal, {.threads = 3}).best.value().design);
    EXPECT_LE(one.best->outcome.figures.ii, 8);
}

TEST_F(SearchTest, TakesBackAStepThatOnlyTheHeldOutRowsShowToBeHarmful) {
    // With this budget and seed, an early step costs nothing on the searched rows, and more than the limit on all.
    pin(knobs::reuse, 1);
    goal.budget = parseBudget("lut=5%");
    const SearchReport report = search(*evaluator, goal);
    EXPECT_LT(report.best.value().outcome.area, 0.85 * report.uniform.value().outcome.area);
}

TEST_F(SearchTest, SaysWhichConstraintBinds) {
    goal.budget = parseBudget("ii=1,lut=100");
    pin(knobs::reuse, 1);
    const SearchReport overBudget = search(*evaluator, goal);
    EXPECT_FALSE(overBudget.best);
    EXPECT_THAT(overBudget.obstacle,
                AllOf(HasSubstr("budget binds"), HasSubstr("LUT"), ::testing::Not(HasSubstr("II"))));

    goal.budget = {};
    pin(knobs::precision, FixedType{3, 2});
    EXPECT_THAT(search(*evaluator, goal).obstacle, HasSubstr("loss binds"));
}

TEST_F(SearchTest, StopsWithTheBestSoFar) {
    std::stop_source stop;
    const SearchReport report =
        search(*evaluator, goal, {.stop = stop.get_token()}, [&](const Pick&) { stop.request_stop(); });
    EXPECT_TRUE(report.stopped);
    EXPECT_LE(report.best.value().loss.value, 0.002);
}

TEST_F(SearchTest, FindsAFrontFromPreciseToCheap) {
    pin(knobs::reuse, 1);
    goal.maxLoss.reset();
    goal.wholeFront = true;
    const std::vector<Pick> front = search(*evaluator, goal).front;
    ASSERT_GE(front.size(), 5U);
    for (std::size_t i = 1; i < front.size(); ++i) {
        EXPECT_GT(front[i].loss.value, front[i - 1].loss.value);
        EXPECT_LT(front[i].outcome.area, front[i - 1].outcome.area);
    }
}

TEST_F(SearchTest, RefusesAGoalThatMakesNoSense) {
    EXPECT_THAT(errorOf([&] { search(*evaluator, {.metric = "mae", .maxLoss = 1}); }), HasSubstr("targets"));
    EXPECT_THAT(errorOf([&] { search(*evaluator, {.maxLoss = -1}); }), HasSubstr("0 or more"));
    EXPECT_THAT(errorOf([&] { search(*evaluator, {.maxLoss = 1, .objectives = {"luts"}}); }), HasSubstr("'lut'"));
    EXPECT_THAT(errorOf([&] { search(Evaluator(model), goal); }), HasSubstr("needs data"));
}

} // namespace
} // namespace lutra::testing
