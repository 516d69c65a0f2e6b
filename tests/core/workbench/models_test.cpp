#include "core/base/files.hpp"
#include "core/explore/results/outcome.hpp"
#include "core/workbench/following.hpp"
#include "core/workbench/projects.hpp"
#include "core/workbench/replacement_table.hpp"
#include "core/workbench/types.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/retrained_design.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class ReplacingAModel : public ::testing::Test, public DigitsProject {
protected:
    ReplacingAModel() {
        Design design;
        design.setByHand(Scope::layer("fc1"), knobs::weight, FixedType{14, 7});
        design.setByHand(Scope::layer("fc2"), knobs::reuse, 4);
        bench.setDesign(design);
        settleTypes(bench);
    }

    Result pin(const Design& design, const char* name) const {
        return keepDesign(*bench.project(), *bench.evaluator(), {design, name, true});
    }
    static Design namedIn(const Workbench& of, const std::string& name) {
        const std::vector<MarkedDesign> marks = of.project()->markedDesigns();
        EXPECT_EQ(std::ranges::count(marks, name, &MarkedDesign::name), 1);
        return std::ranges::find(marks, name, &MarkedDesign::name)->design;
    }

    Workbench bench{create(), state, evaluator->data()};
    ModelSource retrained = readModelSource(fixture("projects/retrained.keras"));
};

TEST_F(ReplacingAModel, CarriesSettingsByNameAndSettlesTheTypesAnew) {
    const Replacement done = replaceModel(bench, retrained);
    EXPECT_THAT(done.unplaced, ElementsAre("fc2:reuse"));
    EXPECT_THAT(done.notices, Contains(HasSubstr("found no layer: fc2:reuse")));
    EXPECT_TRUE(done.bench.design().isLocked(Scope::layer("fc1"), knobs::weight));
    EXPECT_NE(done.bench.design().findSettled(Scope::layer("fc1"), knobs::result), nullptr);
    EXPECT_THAT(wrapNotices(done.bench), IsEmpty());
}

TEST_F(ReplacingAModel, ScoresPinsAgainAsTheNewModelAloneWould) {
    const Result before = pin(bench.design(), "Best");
    const Replacement done = replaceModel(bench, retrained);

    Workbench alone = Workbench::open(fixture("projects/retrained.keras"));
    alone.loadData(*state.data);
    alone.setDesign(namedIn(done.bench, "Best"));
    const Evaluation expected = alone.evaluate();
    ASSERT_EQ(done.designs.size(), 2U);
    EXPECT_EQ(done.designs[1].before, before.outcome);
    EXPECT_EQ(done.designs[1].after, outcomeOf(expected));
    EXPECT_EQ(done.floatAfter, valuesOf(expected.floatScores));
    EXPECT_NE(findValue(done.floatAfter, "auc"), findValue(done.floatBefore, "auc"));
    EXPECT_THAT(beforeAndAfter(done).back(),
                Contains(fmt::format("{} → {}", before.outcome.figures.lut, expected.estimate->hls.total.lut)));

    const std::vector<Result> rows = done.bench.project()->results();
    ASSERT_EQ(rows.size(), 2U);
    EXPECT_EQ(rows[0], before);
    EXPECT_EQ(std::tuple(rows[1].model, rows[1].name, rows[1].pinned), std::tuple(2, "Best", true));
    EXPECT_EQ(done.bench.project()->floatMetrics(before.data), done.floatAfter);
    EXPECT_EQ(done.bench.project()->floatMetrics(before.data, engineVersion, firstModel), done.floatBefore);
}

TEST_F(ReplacingAModel, NeverTakesTheOutcomeOfOneModelForAnothers) {
    const Result kept = pin(bench.design(), "Best");
    const auto other = bench.project()->addModel(retrained, std::make_shared<const Model>(importModel(retrained)));
    EXPECT_EQ(other->findOutcome(kept.design, kept.data), std::nullopt);
    EXPECT_THAT(other->markedDesigns(), IsEmpty());
}

TEST_F(ReplacingAModel, LeavesRetrainedWeightsWithTheirModelWhichComesBackWhole) {
    pin(bench.design(), "Best");
    pin(retrainedDesign(*model), "Compressed");
    Design compressed = bench.design();
    compressed.setWeights(retrainedDesign(*model, 0.25).weights());
    bench.setDesign(compressed);
    {
        const Replacement done = replaceModel(bench, retrained);
        EXPECT_FALSE(done.bench.design().isRetrained());
        EXPECT_THAT(done.designs.back().after.error, HasSubstr("retrained from the earlier model"));
        saveProject(done.bench);
    }

    Workbench reopened = Workbench::open(path);
    EXPECT_NE(reopened.model().find("hidden"), noLayer);
    reopened.loadSavedData();
    const Replacement back = replaceModel(reopened, reopened.project()->withModel(firstModel)->modelSource());
    EXPECT_EQ(back.to.number, firstModel);
    EXPECT_EQ(back.bench.design(), compressed);
    EXPECT_NE(namedIn(back.bench, "Best").find(Scope::layer("fc2"), knobs::reuse), nullptr);
    EXPECT_TRUE(namedIn(back.bench, "Compressed").isRetrained());
    EXPECT_EQ(back.bench.project()->results().size(), 3U);
}

TEST_F(ReplacingAModel, ChangesNothingIfTheDataDoesNotFit) {
    const ModelSource other = readModelSource(fixture("keras/keras2/sequential_keras/model.keras"));
    const std::string bytes = readFile(path);
    EXPECT_THROW(replaceModel(bench, other), DataMisfit);
    EXPECT_THAT(errorOf([&] { replaceModel(bench, source); }), HasSubstr("already the project's model"));
    EXPECT_TRUE(readFile(path) == bytes);

    const Replacement without = replaceModel(bench, other, {.withoutData = true});
    EXPECT_FALSE(without.bench.data());
    EXPECT_TRUE(replaceModel(without.bench, source).bench.data());
}

TEST_F(ReplacingAModel, InAProjectOfFormat1KeepsItsResultsAndReport) {
    std::filesystem::copy_file(fixture("projects/version-1.lutra"), folder / "old.lutra");
    Workbench old = Workbench::open(folder / "old.lutra");
    old.loadSavedData();
    old.project()->removeClusterJob("/cluster/job");
    const std::vector<Result> before = old.project()->results();
    saveProject(replaceModel(old, retrained).bench);

    const auto project = Project::open(folder / "old.lutra");
    EXPECT_THAT(project->results(), ::testing::IsSupersetOf(before));
    EXPECT_EQ(project->markedDesigns().size(), 1U);
    EXPECT_EQ(project->withModel(firstModel)->lastDesign(), old.design());
    EXPECT_EQ(project->withModel(firstModel)->reports().size(), 1U);
}

TEST(FollowingLayers, AKindsSettingsGoToTheKindThatItsLayersBecomeAndListsOfTypesOnlyToTheSameSize) {
    const auto modelOf = [](const char* kind, int width) {
        Layer layer = denseLayer("fc", Tensor::filled({2, width}, 1), Tensor::filled({width}, 0));
        layer.kind = kind;
        return chainModel({2}, {layer});
    };
    Design design;
    design.setByHand(Scope::kind("Dense"), knobs::reuse, 2);
    design.set(Scope::layer("fc"), knobs::result, ElementTypes(std::vector{FixedType{4, 2}, FixedType{6, 2}}));

    const FollowedDesign quantised = followed(design, modelOf("Dense", 2), modelOf("QDense", 2));
    EXPECT_TRUE(quantised.design.isLocked(Scope::kind("QDense"), knobs::reuse));
    EXPECT_THAT(quantised.unplaced, IsEmpty());
    EXPECT_THAT(followed(design, modelOf("Dense", 2), modelOf("Dense", 3)).unplaced, ElementsAre("fc:result"));
}

} // namespace
} // namespace lutra::testing
