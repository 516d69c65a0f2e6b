// Sweeps and searches go by quick figures, and what is offered or pinned gets those of its export.

#include "core/explore/results/result_table.hpp"
#include "core/explore/search/search.hpp"
#include "core/explore/sweep/sweep.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/networks.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::ElementsAre;

class QuickFigures : public ::testing::Test, public DigitsProject {
protected:
    /// Narrow weights keep the adder graphs small.
    QuickFigures() { base.setByHand(Scope::model(), knobs::weight, parseFixedType("ap_fixed<3,1,AP_RND,AP_SAT>")); }

    std::vector<Result> sweep(const std::string& axis) {
        SweepSpec spec;
        spec.base = base;
        spec.axes = {parseAxis(axis, *model)};
        runSweep(*project, *evaluator, spec);
        return project->results();
    }

    Design base;
    std::shared_ptr<Project> project = create();
};

TEST_F(QuickFigures, AreLabelledInASweepAndReplacedOncePinned) {
    const std::vector<Result> rows = sweep("strategy=latency,distributed");
    EXPECT_EQ(rows[0].outcome.basis, CostBasis{});
    EXPECT_EQ(nameOf(rows[1].outcome.basis), "quick estimate");
    EXPECT_EQ(rows[0].outcome.metrics, rows[1].outcome.metrics);
    EXPECT_EQ(ResultTable(shareRows(rows), {}, 0).column("basis").textAt(1), "quick estimate");

    const Design design = project->design(rows[1].design);
    project->mark({design, "", true});
    searchGraphsOf(*project, *evaluator, quickPins(shareRows(project->results())));
    EXPECT_EQ(project->results()[1].outcome, outcomeOf(evaluator->evaluate(design)));
    EXPECT_EQ(project->results()[1].outcome.basis, CostBasis{});
}

TEST_F(QuickFigures, ASearchWithoutDspsTakesAdderGraphsAndOffersTheirFullFigures) {
    SearchGoal goal{.limits = {{"auc", 0.05}}, .budget = parseBudget("dsp=0"), .effort = 0};
    goal.base.setByHand(Scope::model(), knobs::weight, parseFixedType("ap_fixed<6,2,AP_RND,AP_SAT>"));
    goal.base.setByHand(Scope::model(), knobs::result, parseFixedType("ap_fixed<14,6>"));
    goal.base.setByHand(Scope::model(), knobs::softmaxForm, "skip");
    const Pick best = search(*evaluator, goal).best.value();
    const Evaluation exported = evaluator->evaluate(best.design);
    EXPECT_EQ(best.outcome, outcomeOf(exported));
    EXPECT_EQ(best.outcome.figures.dsp, 0);
    EXPECT_GT(exported.estimate->adders, 0);
}

TEST_F(QuickFigures, APointThatVerilogRefusesFailsAndItsScoresCanStillBeHad) {
    model = std::make_shared<const Model>(Chain({64}).dense("wide", 1600).dense("out", 10).finish());
    evaluator = std::make_shared<const Evaluator>(model, *evaluator->data());
    project = create("wide.lutra");
    base = {};
    base.set(Scope::model(), knobs::backend, "verilog");
    const std::vector<Result> rows = sweep("reuse=1600,1");
    EXPECT_EQ(nameOf(rows[0].outcome.basis), "quick count");
    ASSERT_TRUE(rows[1].outcome.failed());

    const Evaluation refused = evaluator->glance(project->design(rows[1].design));
    EXPECT_EQ(refused.estimate, nullptr);
    EXPECT_THAT(refused.notices, ::testing::Contains(rows[1].outcome.error));
    EXPECT_EQ(valuesOf(refused.fixedScores), rows[0].outcome.metrics);
}

TEST(ResultsOfTwoBackends, HaveAFrontEach) {
    const auto row = [](std::int64_t lut, bool isCounted) {
        return Result{.outcome = {.figures = {.lut = lut}, .basis = {.isCounted = isCounted}}};
    };
    const ResultTable table(shareRows({row(10, true), row(30, false), row(20, true), row(40, false)}), {}, 0);
    EXPECT_THAT(table.frontOf({{table.column("lut").values}}, {0, 1, 2, 3}), ElementsAre(1, 0));
    EXPECT_EQ(table.column("lut").basis, "counted or estimated");
}

} // namespace
} // namespace lutra::testing
