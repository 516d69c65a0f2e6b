#include "core/explore/search/search.hpp"
#include "core/project/config/config_file.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/networks.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class SearchTest : public ::testing::Test, public DigitsProject {
protected:
    void pin(std::string_view knob, const Setting& value) {
        goal.base.setEverywhere(knob, value);
        goal.base.lock(Scope::model(), knob);
    }

    SearchGoal goal{.limits = {{"auc", 0.002}}, .effort = 0};
};

TEST_F(SearchTest, BeatsTheSmallestUniformDesignAtTheSameInterval) {
    goal.effort = 300;
    const SearchReport report = search(*evaluator, goal);
    const Evaluator judge(model, evaluator->data());
    const Evaluation best = judge.evaluate(report.best.value().design);
    EXPECT_LE(best.losses.at("auc").value, 0.002);
    EXPECT_EQ(outcomeOf(best), report.best->outcome);
    EXPECT_LT(report.best->outcome.area, 0.85 * report.uniform.value().outcome.area);
    for (const ProductSchedule& product : best.schedule->products) {
        EXPECT_EQ(product.reuse, 1);
    }
    EXPECT_LE(report.best->loss().heldOut.value + report.best->loss().heldOut.margin.value(), 0.002);
    EXPECT_EQ(report.searchedRows + report.heldOutRows, judge.data()->samples());
    EXPECT_GT(report.heldOutRows, 100U);
    EXPECT_NE(report.best->loss().heldOut.value, report.best->loss().searched.value);
}

/// Of a model that passes on two scores, which lie far apart in every row.
SearchReport searchOfClearRows(double score, double limit) {
    const auto model = std::make_shared<const Model>(Chain({2}).add("same", layers::Identity{}).finish());
    std::vector<double> scores;
    for (int row = 0; row < 100; ++row) {
        scores.insert(scores.end(), {row % 2 * 2 * score, score});
    }
    const Evaluator evaluator(model, DataSet{.inputs = {Array({2}, scores)}, .classAxis = 0});
    return search(evaluator, {.limits = {{"agreement", limit}}, .effort = 0});
}

TEST(SearchOfClearRows, PromisesNoLossAtAllOnlyOfAnExactDesign) {
    EXPECT_EQ(searchOfClearRows(1, 0).best.value().loss().heldOut.margin, 0);
    EXPECT_GT(searchOfClearRows(0.1, 0.01).best.value().loss().heldOut.margin, 0.001);
    EXPECT_THAT(searchOfClearRows(0.1, 0).obstacle, HasSubstr("the limit on the loss binds"));
}

TEST_F(SearchTest, KeepsEveryLimit) {
    goal.limits = {{"auc", 0.01}};
    const Design byAucAlone = search(*evaluator, goal).best.value().design;
    EXPECT_GT(evaluator->scoreOnly(byAucAlone).losses.at("relative_error").value, 0.05);

    goal.limits = parseLossLimits("auc=1%,relative_error=0.05");
    const SearchReport report = search(*evaluator, goal);
    const Evaluation best = evaluator->scoreOnly(report.best.value().design);
    EXPECT_LE(best.losses.at("auc").value, 0.01);
    EXPECT_LE(best.losses.at("relative_error").value, 0.05);
    EXPECT_LT(report.best->outcome.area, report.uniform.value().outcome.area);

    pin(knobs::precision, FixedType{10, 6});
    goal.limits = parseLossLimits("auc=0.5,max_error=1e-6");
    EXPECT_THAT(search(*evaluator, goal).obstacle, HasSubstr("of max_error"));
}

TEST_F(SearchTest, DropsTheSoftmaxOnlyWhereTheMetricsAllowAndNoLockForbids) {
    const auto formFor = [&](std::string_view limits) {
        goal.limits = parseLossLimits(limits);
        const Design best = search(*evaluator, goal).best.value().design;
        return toString(evaluator->plan(best)->findSetting(model->find("digit"), "activation.softmax_form")->value);
    };
    EXPECT_EQ(formFor("accuracy=2%"), "skip");
    EXPECT_NE(formFor("accuracy=2%,relative_error=0.2"), "skip");
    pin(knobs::softmaxForm, "stable");
    EXPECT_EQ(formFor("accuracy=2%"), "stable");
}

TEST_F(SearchTest, HeldToHls4mlItFindsADesignThatItsConfigReproduces) {
    goal.base.set(Scope::model(), knobs::match, "hls4ml");
    const Design best = search(*evaluator, goal).best.value().design;
    const Hls4mlConfig config = toHls4mlConfig(*model, best);
    EXPECT_THAT(config.warnings, ::testing::IsEmpty());
    EXPECT_EQ(evaluator->fixedOutputs(parseConfig(config.text, *model).design)[0].toVector(),
              evaluator->fixedOutputs(best)[0].toVector());

    pin(knobs::softmaxForm, "precise");
    EXPECT_THAT(errorOf([&] { search(*evaluator, goal); }), HasSubstr("hls4ml has no precise softmax"));
}

TEST(SearchStructure, FoldsNormalisationsEitherWayButOnlyAsHls4mlDoesIfHeldToIt) {
    Model network = Chain({6})
                        .batchNorm("first")
                        .dense("fc", 6)
                        .batchNorm("second")
                        .add("relu", layers::Identity(), Activation::of(Function::Relu))
                        .dense("out", 2)
                        .finish();
    // hls4ml goes by the names of Keras's classes.
    const std::array kinds{"InputLayer", "BatchNormalization", "Dense", "BatchNormalization", "Activation", "Dense"};
    for (std::size_t index = 0; index < kinds.size(); ++index) {
        network.layers[index].kind = kinds[index];
    }
    const auto model = std::make_shared<const Model>(std::move(network));
    const Evaluator evaluator(model, DataSet{.inputs = normalInputs(*model, 256)});
    SearchGoal goal{.limits = {{"relative_error", 0.05}}, .effort = 0};
    const auto foldsOf = [&] {
        const Design best = search(evaluator, goal).best.value().design;
        EXPECT_LE(evaluator.scoreOnly(best).losses.at("relative_error").value, 0.05);
        const auto foldOf = [&](const char* layer) {
            return toString(best.resolve(model->layers[model->find(layer)], knobs::fold).value);
        };
        return foldOf("first") + ' ' + foldOf("second");
    };
    EXPECT_EQ(foldsOf(), "next yes");
    goal.base.set(Scope::model(), knobs::match, "hls4ml");
    EXPECT_EQ(foldsOf(), "no yes");
    goal.base.setByHand(Scope::layer("second"), knobs::fold, "no");
    EXPECT_EQ(foldsOf(), "no no");
}

TEST_F(SearchTest, GivesTheSameDesignOnAnyNumberOfThreadsWithinTheBudget) {
    goal.budget = parseBudget("ii=8");
    const SearchReport one = search(*evaluator, goal, {.threads = 1});
    EXPECT_EQ(one.best.value().design, search(*evaluator, goal, {.threads = 3}).best.value().design);
    EXPECT_LE(one.best->outcome.figures.ii, 8);
}

TEST_F(SearchTest, RaisesTheIntervalOnlyAsFarAsThePartDemands) {
    goal.base.set(Scope::model(), knobs::part, std::string("xc7z010clg400-1"));
    goal.effort = 400;
    const SearchReport report = search(*evaluator, goal);
    const Figures figures = report.best.value().outcome.figures;
    EXPECT_LE(figures.lut, 17600);
    EXPECT_LE(figures.dsp, 80);
    EXPECT_GT(figures.ii, 1);
    EXPECT_LE(figures.ii, 64);
    EXPECT_THAT(report.notices, ::testing::Contains(HasSubstr("II rose from 1")));

    pin(knobs::reuse, 1);
    EXPECT_THAT(search(*evaluator, goal).obstacle, HasSubstr("against the part's 17600"));
    // A limit on the DSPs brings in adder graphs, with which the design would fit.
    pin(knobs::strategy, "latency");
    goal.budget = parseBudget("lut=500%,dsp=500%");
    EXPECT_THAT(search(*evaluator, goal).notices, ::testing::Contains(HasSubstr("does not fit")));
}

TEST_F(SearchTest, AskedForSpeedItIsNoSlowerThanUnasked) {
    goal.budget = parseBudget("lut=30k");
    goal.effort = 400;
    const Figures plain = search(*evaluator, goal).best.value().outcome.figures;
    goal.objectives = {"ii"};
    EXPECT_LE(search(*evaluator, goal).best.value().outcome.figures.ii, plain.ii);
    goal.objectives = {"latency"};
    EXPECT_LE(search(*evaluator, goal).best.value().outcome.figures.latency, plain.latency);
}

TEST_F(SearchTest, RefusesAShareOfAPartOfUnknownSize) {
    goal.base.set(Scope::model(), knobs::part, std::string("xc7a12tcpg238-1"));
    goal.budget = parseBudget("lut=1%");
    EXPECT_THAT(errorOf([&] { search(*evaluator, goal); }), HasSubstr("give a count"));
}

TEST_F(SearchTest, LeavesLockedSettingsAloneAndLocked) {
    const Layer& input = model->layers.front();
    const FixedType port{13, 5};
    const FixedType bias{11, 3};
    goal.base.setByHand(Scope::layer(input.name), knobs::precision, port);
    goal.base.setByHand(Scope::kind("Dense"), knobs::bias, bias);
    goal.effort = 400;
    const Design best = search(*evaluator, goal).best.value().design;
    EXPECT_EQ(best.resolve(input, knobs::result).value, Setting(port));
    EXPECT_EQ(best.resolve(model->layers[model->find("fc1")], knobs::bias).value, Setting(bias));
    EXPECT_EQ(best.locks(), goal.base.locks());
}

TEST(SearchGrowth, TriesAboutAsManyDesignsAtAnyDepth) {
    const auto designsTried = [](int depth) {
        Chain chain({4});
        for (int layer = 0; layer < depth; ++layer) {
            chain.dense("fc" + std::to_string(layer), 4, Function::Relu);
        }
        const auto model = std::make_shared<const Model>(chain.finish());
        const Evaluator evaluator(model, DataSet{.inputs = normalInputs(*model, 64)});
        const SearchReport report = search(evaluator, {.limits = {{"relative_error", 0.05}}, .effort = 600});
        EXPECT_LT(report.best.value().outcome.area, report.uniform.value().outcome.area);
        return report.evaluations;
    };
    EXPECT_LE(designsTried(30), 1.5 * designsTried(3));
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
    EXPECT_LE(report.best.value().loss().counted.value, 0.002);
}

TEST_F(SearchTest, FindsAFrontFromPreciseToCheap) {
    pin(knobs::reuse, 1);
    goal.limits.front().loss.reset();
    goal.wholeFront = true;
    const std::vector<Pick> front = search(*evaluator, goal).front;
    ASSERT_GE(front.size(), 5U);
    for (std::size_t i = 1; i < front.size(); ++i) {
        EXPECT_GT(front[i].loss().counted.value, front[i - 1].loss().counted.value);
        EXPECT_LT(front[i].outcome.area, front[i - 1].outcome.area);
    }
}

TEST_F(SearchTest, RefusesAGoalThatMakesNoSense) {
    EXPECT_THAT(errorOf([&] { search(*evaluator, {.limits = {{"mae", 1}}}); }), HasSubstr("targets"));
    EXPECT_THAT(errorOf([&] { search(*evaluator, {.limits = {{"", -1}}}); }), HasSubstr("0 or more"));
    EXPECT_THAT(errorOf([&] { search(*evaluator, {.limits = {{"", 1}}, .objectives = {"luts"}}); }),
                HasSubstr("'lut'"));
    EXPECT_THAT(errorOf([&] { search(*evaluator, {.limits = parseLossLimits("auc=1,auc=2")}); }),
                HasSubstr("two limits"));
    EXPECT_THAT(errorOf([] { parseLossLimits("auc=half"); }), HasSubstr("'auc=half'"));
    EXPECT_THAT(errorOf([&] { search(Evaluator(model), goal); }), HasSubstr("needs data"));
}

} // namespace
} // namespace lutra::testing
