#include "core/project/config/config_file.hpp"
#include "core/project/store/database.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/retrained_design.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

class StoredWeights : public ::testing::Test, public DigitsProject {
protected:
    std::int64_t storedSets() const {
        return *Database(path, Database::Mode::Open).integer("SELECT count(*) FROM weights");
    }

    Design design = retrainedDesign(*model);
};

TEST_F(StoredWeights, AConfigHoldsThemExactly) {
    design = retrainedDesign(*model, 0.1);
    for (const ConfigSyntax syntax : {ConfigSyntax::Json, ConfigSyntax::Yaml}) {
        EXPECT_EQ(parseConfig(toConfigText(design, syntax), *model).design, design);
    }
    const std::string named = toConfigText(design, ConfigSyntax::Json, WeightsAs::Name);
    EXPECT_EQ(parseConfig(named, *model, design.weights()).design, design);
    EXPECT_THAT(errorOf([&] { parseConfig(named, *model); }), HasSubstr("does not hold them"));
}

TEST_F(StoredWeights, AConfigThatIsDamagedOrOfAnotherModelIsRefused) {
    const std::string text = toConfigText(design);
    const auto errorWith = [&](std::string_view part, std::string_view other) {
        return errorOf([&] { parseConfig(std::string(text).replace(text.find(part), part.size(), other), *model); });
    };
    EXPECT_THAT(errorWith(R"("Values": ")", R"("Values": "nan )"), HasSubstr("no finite number"));
    EXPECT_THAT(errorWith(R"("Values": ")", R"("Values": "1 )"), HasSubstr("bias of"));
    EXPECT_THAT(errorWith(R"("Shape": ")", R"("Shape": "-)"), HasSubstr("no number of elements"));
    EXPECT_THAT(errorWith(R"("Shape")", R"("Size")"), HasSubstr("lacks its Shape"));
    const Model other = retrainedDesign(*model, 0.5).weights()->appliedTo(*model);
    EXPECT_THAT(errorOf([&] { parseConfig(text, other); }), HasSubstr("another model"));
}

TEST_F(StoredWeights, AProjectKeepsEachSetOnceAndOnlyWhileItIsUsed) {
    state.design = design;
    const auto project = create();
    const SweepRecord sweep = project->addSweep({.name = "two", .kind = "sweep"});
    Design reused = design;
    reused.set(Scope::model(), knobs::reuse, 2);
    const Design other = retrainedDesign(*model, 0.25);
    const std::vector<Result> rows =
        project->addPoints(sweep.id, {{.index = 0, .design = reused}, {.index = 1, .design = other}, {.index = 2}});
    EXPECT_EQ(storedSets(), 2);
    EXPECT_THAT(rows[0].coordinates, ::testing::ElementsAre(retrainedCoordinate));
    EXPECT_THAT(rows[2].coordinates, ::testing::IsEmpty());
    EXPECT_EQ(Project::open(path)->design(rows[0].design), reused);
    EXPECT_EQ(Project::open(path)->design(rows[1].design), other);

    project->removeSweep(sweep.id);
    EXPECT_EQ(storedSets(), 1);
    EXPECT_EQ(Project::open(path)->savedState().design, design);
    state.design = {};
    project->save(state);
    EXPECT_EQ(storedSets(), 0);
}

TEST_F(StoredWeights, DamageToThemIsNoticed) {
    state.design = design;
    create();
    Database(path, Database::Mode::Open).script("UPDATE weights SET config = replace(config, '0.125', '0.25')");
    EXPECT_THAT(errorOf([&] { Project::open(path); }), HasSubstr("have changed"));
}

} // namespace
} // namespace lutra::testing
