// Sweeps, cluster tasks, traces and comparisons of a design that has weights of its own.

#include "core/explore/cluster/cluster_task.hpp"
#include "core/explore/cluster/job_folder.hpp"
#include "core/explore/diagnosis/findings.hpp"
#include "core/explore/diagnosis/trace.hpp"
#include "core/explore/results/comparison.hpp"
#include "core/explore/sweep/sweep.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/retrained_design.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

class Retrained : public ::testing::Test, public DigitsProject {
protected:
    Design design = retrainedDesign(*model, 0.25);
};

TEST_F(Retrained, ASweepKeepsTheWeightsAlsoInATaskOfACluster) {
    const SweepSpec spec{.base = design, .axes = {{.knob = "reuse", .values = {"1", "2"}}}};
    openSweep(*create(), *evaluator, spec);
    const SweepRecord stored = Project::open(path)->sweeps().front();
    EXPECT_EQ(parseSweepSpec(stored.definition, *model, stored.weights), spec);

    const JobFolder job(folder);
    job.writeOrder({.sweep = stored, .data = *state.data, .tasks = {{.points = {0, 1}}}}, source);
    runClusterTask(folder, 0, {});
    std::uintmax_t offset = 0;
    const std::vector<FinishedPoint> points = job.readPoints(job.readOrder(), 0, *model, offset);
    ASSERT_EQ(points.size(), 2U);
    const double accuracy = evaluator->scoreOnly(design).fixedScores.at("accuracy").value;
    EXPECT_NE(accuracy, evaluator->scoreOnly({}).fixedScores.at("accuracy").value);
    for (const FinishedPoint& point : points) {
        EXPECT_EQ(point.design.weights(), design.weights());
        EXPECT_EQ(findValue(point.outcome.metrics, "accuracy"), accuracy);
    }
}

TEST_F(Retrained, AComparisonNamesTheWeights) {
    const SettingDifference first = compareDesigns({{evaluator, {}}, {evaluator, design}}).differences.front();
    EXPECT_EQ(first.name(), "weights");
    EXPECT_THAT(first.values, ::testing::ElementsAre("original", ::testing::StartsWith("retrained")));
}

TEST(RetrainedTrace, HoldsHiddenLayersAgainstItsOwnWeightsAndOutputsAgainstTheModel) {
    const auto scaling = [](const char* name, double factor) {
        return denseLayer(name, Tensor({1, 1}, {factor}), Tensor({1}, {0}));
    };
    const auto model = std::make_shared<const Model>(chainModel({1}, {scaling("hidden", 1), scaling("out", 1)}));
    Design design;
    design.setWeights(OwnWeights(
        *model, {{{"hidden", "kernel"}, Tensor({1, 1}, {4})}, {{"out", "kernel"}, Tensor({1, 1}, {0.375})}}));
    const Trace trace = traceModel(*model, Evaluator(model).plan(design), {Array({1}, {1, -2, 0.5})});
    EXPECT_EQ(trace.layers[1].total.largest, 0);
    EXPECT_DOUBLE_EQ(trace.layers[2].total.relative(), 0.5);
    EXPECT_DOUBLE_EQ(trace.outputError(), 0.5);
}

TEST(RetrainedTrace, BlamesNoSaturationThatTheWeightsWereTrainedWith) {
    const Tensor identity({2, 2}, {1, 0, 0, 1});
    const auto model = std::make_shared<const Model>(chainModel(
        {2}, {denseLayer("hidden", identity, Tensor({2}, {0, 0})), denseLayer("out", identity, Tensor({2}, {0, 0}))}));
    const auto isBlamed = [&](Design design, Overflow overflow) {
        const FixedType narrow{4, 1, true, Rounding::Trn, overflow};
        design.set(Scope::layer("hidden"), knobs::result,
                   ElementTypes({narrow, {8, 4, true, Rounding::Trn, overflow}}));
        const Trace trace = traceModel(*model, Evaluator(model).plan(design), {Array({2}, {3, 1, -2, 0.5, 0.5, 2})});
        const bool isFound = std::ranges::count(diagnose(*model, trace), Finding::Kind::Overflow, &Finding::kind) > 0;
        EXPECT_EQ(trace.overflowShare(1) > 0, isFound);
        return isFound;
    };
    EXPECT_TRUE(isBlamed({}, Overflow::Sat));
    EXPECT_FALSE(isBlamed(retrainedDesign(*model), Overflow::Sat));
    EXPECT_TRUE(isBlamed(retrainedDesign(*model), Overflow::Wrap));
}

} // namespace
} // namespace lutra::testing
