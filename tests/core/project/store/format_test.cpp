// One project file of each format version is kept as a fixture, and must always open whole.

#include "core/base/files.hpp"
#include "core/explore/sweep/sweep.hpp"
#include "core/project/config/config_file.hpp"
#include "core/project/store/format_1.hpp"
#include "core/project/store/schema.hpp"
#include "core/read/data/array_files.hpp"
#include "core/run/metrics/label_matching.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/errors.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::size_t samples = 60;
constexpr const char* designName = "Six bits, “small”";
constexpr const char* budgetText = "latency=100ns,lut=30%";

fs::path fixtureOf(std::uint32_t version) {
    return fixture(fmt::format("projects/version-{}.lutra", version));
}

Design savedDesign(std::uint32_t version) {
    Design design;
    design.set(Scope::layer("fc1"), knobs::weight, FixedType{7, 2, true, Rounding::RndConv, Overflow::SatSym});
    design.set(Scope::kind("Dense"), knobs::strategy, std::string("resource"));
    design.set(Scope::model(), knobs::clock, 3.125);
    return version == 1 ? withFormat1Defaults(design) : design;
}

class ProjectFormat : public ::testing::Test, public DigitsProject {
protected:
    std::shared_ptr<Project> openFixture(std::uint32_t wanted) {
        version = wanted;
        fs::copy_file(fixtureOf(version), path, fs::copy_options::overwrite_existing);
        return Project::open(path);
    }

    SweepSpec sweepSpec() const {
        return {.base = savedDesign(version), .axes = {parseAxis("bits=6,12", *model), parseAxis("reuse=1,2", *model)}};
    }

    void expectState(const Project& project) const {
        const ProjectState saved = project.savedState();
        EXPECT_EQ(saved.design, savedDesign(version));
        EXPECT_EQ(saved.budget, parseBudget(budgetText));
        EXPECT_EQ(saved.headlineMetric, "accuracy");
        const DataSet data = project.loadData(saved);
        EXPECT_EQ(data.samples(), samples);
        EXPECT_EQ(data.hash(), saved.dataHash) << "or every old result would turn stale";
        EXPECT_EQ(project.viewValues().at("zoom"), "1.5");
        EXPECT_THAT(project.clusterJobs(), ElementsAre("/cluster/job"));
    }

    static void expectResults(const Project& project) {
        Database database(project.path(), Database::Mode::Open);
        const std::vector<Result> results = project.results();
        ASSERT_EQ(results.size(), 4U);
        EXPECT_EQ(results[1].coordinates, (Coordinates{{"bits", "6"}, {"reuse", "2"}}));
        for (const Result& result : results) {
            EXPECT_EQ(hashOf(project.design(result.design)), result.design) << "or marks would lose their designs";
            EXPECT_GT(findValue(result.outcome.metrics, "auc"), 0.95);
            EXPECT_EQ(result.outcome.figures.lut,
                      database.integer("SELECT lut FROM results WHERE id = ?", {result.id}));
        }
        EXPECT_GT(findValue(project.floatMetrics(results[0].data, results[0].engine), "accuracy"), 0.9);

        const Design named = project.design(results[1].design);
        EXPECT_THAT(project.markedDesigns(), ElementsAre(MarkedDesign{named, designName, true}));
        const std::vector<StoredReport> reports = project.reports();
        ASSERT_EQ(reports.size(), 1U);
        EXPECT_EQ(reports[0].design, named);
        EXPECT_EQ(reports[0].engine, results[1].engine);
        EXPECT_EQ(reports[0].text, smallReport);
        EXPECT_EQ(reports[0].comparison.reported.lut, 950);
        EXPECT_EQ(reports[0].comparison.estimated, results[1].outcome.figures);
    }

    void expectWhole(const Project& project) const {
        expectState(project);
        expectResults(project);
        ASSERT_EQ(project.sweeps().size(), 1U);
        EXPECT_EQ(project.sweeps()[0].finished, 4);
        EXPECT_EQ(parseSweepSpec(project.sweeps()[0].definition, *project.model()), sweepSpec());
    }

    std::uint32_t version = projectFormatVersion;
};

TEST_F(ProjectFormat, AFileOfEveryVersionOpensWholeAndTakesNewWork) {
    for (std::uint32_t each = 1; each <= projectFormatVersion; ++each) {
        const auto project = openFixture(each);
        expectWhole(*project);
        const std::vector<Result> before = project->results();
        const auto other = Project::open(path);

        project->addClusterJob("/cluster/job");
        EXPECT_EQ(Database::peek(path)->userVersion, projectFormatVersion);
        for (const auto& upgraded : {project, other, Project::open(path)}) {
            expectWhole(*upgraded);
            EXPECT_EQ(upgraded->results(), before);
        }

        ProjectState changed = project->savedState();
        changed.design = {};
        project->save(changed);
        EXPECT_EQ(Project::open(path)->savedState().design, changed.design);
    }
}

TEST_F(ProjectFormat, AnOldFileIsNotChangedByReadingCopyingOrARefusal) {
    const auto project = openFixture(1);
    expectWhole(*project);
    project->setViewValues({{"zoom", "2"}});
    EXPECT_THAT(errorOf([&] { project->addPoints(99, {}); }), HasSubstr("removed"));
    expectWhole(*project);
    project->saveAs(folder / "copy.lutra", project->savedState());
    expectWhole(*Project::open(folder / "copy.lutra"));
    EXPECT_TRUE(readFile(path) == readFile(fixtureOf(1)));
}

TEST_F(ProjectFormat, ResultsOfAnotherEngineStayAndAreComputedAgain) {
    const auto project = openFixture(1);
    const std::vector<Result> old = project->results();
    EXPECT_EQ(old[0].engine, format1Engine);
    EXPECT_EQ(project->findOutcome(old[0].design, old[0].data), std::nullopt);
    EXPECT_TRUE(project->floatMetrics(old[0].data).empty());

    const Evaluator own(project->model(), project->loadData(project->savedState()));
    EXPECT_EQ(runSweep(*project, own, sweepSpec()).added, 4);
    EXPECT_EQ(runSweep(*project, own, sweepSpec()).added, 0);
    const std::vector<Result> all = project->results();
    ASSERT_EQ(all.size(), 8U);
    EXPECT_EQ(std::vector(all.begin(), all.begin() + 4), old);
    EXPECT_EQ(all[4].engine, engineVersion);
    EXPECT_EQ(project->findOutcome(all[4].design, all[4].data), all[4].outcome);
}

TEST_F(ProjectFormat, OldDesignsScoreAsTheyDidAndTheirConfigsSaySo) {
    const auto project = openFixture(1);
    project->addClusterJob("/cluster/job");
    const Evaluator own(project->model(), project->loadData(project->savedState()));
    Database database(path, Database::Mode::Open);
    for (const Result& result : project->results()) {
        const auto config = database.text("SELECT config FROM designs WHERE design = ?", {toHex(result.design)});
        const Design design = parseConfig(config.value(), *model).design;
        EXPECT_EQ(design, project->design(result.design));
        EXPECT_EQ(own.scoreOnly(design).fixedScores.at("auc").value, findValue(result.outcome.metrics, "auc"));
    }
}

TEST_F(ProjectFormat, TheManualNamesEveryTableAndColumn) {
    create();
    const std::string manual = readFile(sourceFolder() / "docs/project-format.md");
    Database(path, Database::Mode::Open)
        .query("SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
               "WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'",
               {}, [&](const SqlRow& row) {
                   EXPECT_THAT(manual, HasSubstr('`' + row.text(0) + '`'));
                   if (findMetric(row.text(1)) == nullptr && !row.text(1).starts_with("estimated_")) {
                       EXPECT_THAT(manual, HasSubstr('`' + row.text(1) + '`'));
                   }
               });
}

// Run this once for each new format version. It refuses to replace a fixture.
TEST_F(ProjectFormat, DISABLED_WritesTheFixtureOfThisVersion) {
    for (const char* file : {"x.npy", "y.npy"}) {
        writeNpy(folder / "data" / file, readArray(example(file)).slice(0, samples));
    }
    const Evaluator few(model, loadDataSet(*state.data, *model));
    state = {savedDesign(version), parseBudget(budgetText), "accuracy", state.data, few.data()->hash(), true};
    const auto project = create();
    runSweep(*project, few, sweepSpec());
    const Design named = project->design(project->results().at(1).design);
    project->mark({named, designName, true});
    project->addReport("csynth.xml", smallReport, named, *few.estimateOnly(named).estimate);
    project->setViewValues({{"zoom", "1.5"}});
    project->addClusterJob("/cluster/job");
    Database(path, Database::Mode::Open).script("VACUUM");
    fs::create_directories(fixture("projects"));
    fs::copy_file(path, fixtureOf(projectFormatVersion));
}

} // namespace
} // namespace lutra::testing
