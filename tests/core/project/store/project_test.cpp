#include "core/base/files.hpp"
#include "core/project/store/database.hpp"
#include "core/read/data/array_files.hpp"
#include "core/run/metrics/label_matching.hpp"
#include "tests/support/child_process.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/errors.hpp"

#include <gmock/gmock.h>

#include <sys/resource.h>

namespace lutra::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr const char* awkwardName = "Robert'); DROP TABLE marks; -- \"é\"";

Design withReuse(int reuse) {
    Design design;
    design.set(Scope::layer("fc1"), knobs::reuse, reuse);
    design.set(Scope::kind("Dense"), knobs::weight, FixedType{7, 2, true, Rounding::RndConv, Overflow::SatSym});
    design.set(Scope::model(), knobs::clock, 3.125);
    return design;
}

FinishedPoint pointAt(int index) {
    return {.index = index,
            .coordinates = {{"reuse", std::to_string(index + 1)}, {"a \"b\":weight", "auto"}},
            .design = withReuse(index + 1),
            .outcome = {.metrics = {{"accuracy", 0.5}, {"auc", 0.9 + index / 1024.0}},
                        .figures = {10, 1, 1000 + index, 200, 30, 4},
                        .area = 0.25,
                        .part = "xcvu13p-flga2577-2-e",
                        .clockNs = 3.125}};
}

class ProjectTest : public ::testing::Test, public DigitsProject {
protected:
    /// Puts something in every table.
    void fill(Project& project) {
        state.design = withReuse(8);
        state.budget = parseBudget("latency=100ns,lut=30%");
        state.headlineMetric = "accuracy";
        project.save(state);
        const SweepRecord sweep =
            project.addSweep({.name = "first", .kind = "sweep", .data = state.dataHash, .points = 4});
        project.addPoints(sweep.id, {pointAt(1), {.index = 2, .outcome = {.error = "too wide"}}, pointAt(0)});
        project.mark({withReuse(2), awkwardName, true});
        project.setFloatMetrics(state.dataHash, {{"auc", 0.99}});
        project.setViewValues({{"zoom", "1.5"}});
        project.addReport("csynth.xml", smallReport, withReuse(2),
                          Estimate{.hls = {.total = {20, 1, 900, 500, 41, 2}}});
        project.addClusterJob("/cluster/job");
    }

    static void expectFilled(const Project& project) {
        const ProjectState saved = project.savedState();
        EXPECT_EQ(saved.design, withReuse(8));
        EXPECT_EQ(saved.budget, parseBudget("latency=100ns,lut=30%"));
        EXPECT_EQ(saved.headlineMetric, "accuracy");
        EXPECT_EQ(project.loadData(saved).hash(), saved.dataHash);
        EXPECT_NE(project.model()->find("fc2"), noLayer);
        EXPECT_THAT(project.sweeps(), ElementsAre(SweepRecord{1, "first", "sweep", "", saved.dataHash, 4, 3}));
        const std::vector<Result> results = project.results();
        ASSERT_EQ(results.size(), 3U);
        for (const int index : {0, 1}) {
            EXPECT_EQ(results[index].outcome, pointAt(index).outcome);
            EXPECT_EQ(results[index].coordinates, pointAt(index).coordinates);
            EXPECT_EQ(results[index].design, hashOf(pointAt(index).design));
            EXPECT_EQ(project.design(results[index].design), pointAt(index).design);
            EXPECT_EQ(results[index].pinned, index == 1);
        }
        EXPECT_EQ(results[1].name, awkwardName);
        EXPECT_EQ(results[2].outcome.error, "too wide");
        EXPECT_THAT(project.markedDesigns(), ElementsAre(MarkedDesign{withReuse(2), awkwardName, true}));
        EXPECT_EQ(project.floatMetrics(saved.dataHash), (MetricValues{{"auc", 0.99}}));
        EXPECT_EQ(project.viewValues().at("zoom"), "1.5");
        EXPECT_THAT(project.clusterJobs(), ElementsAre("/cluster/job"));
        const std::vector<StoredReport> reports = project.reports();
        ASSERT_EQ(reports.size(), 1U);
        EXPECT_EQ(reports[0].design, withReuse(2));
        EXPECT_EQ(reports[0].comparison.reported.lut, 950);
        EXPECT_EQ(reports[0].comparison.reported.ii, std::nullopt);
        EXPECT_EQ(reports[0].comparison.estimated.lut, 900);
        EXPECT_EQ(parseReport(reports[0].text).total.figures.dsp, 40);
    }

    ProjectState edited(int reuse) const {
        ProjectState changed = state;
        changed.design = withReuse(reuse);
        return changed;
    }

    static void crash() { raise(SIGKILL); }

    /// Stands in for a full disk, in a child process.
    static void limitFileSize(rlim_t bytes) {
        signal(SIGXFSZ, SIG_IGN);
        const rlimit limit{bytes, bytes};
        setrlimit(RLIMIT_FSIZE, &limit);
    }
};

TEST_F(ProjectTest, ReopensAsItWasSaved) {
    state.data->classNames = {"zero", "o,n\ne", "2", "3", "4", "5", "6", "7", "8", "9"};
    state.data->output = 0;
    state.dataHash = loadDataSet(*state.data, *model).hash();
    fill(*create());
    const auto project = Project::open(path);
    expectFilled(*project);
    EXPECT_EQ(project->savedState(), state);
    EXPECT_EQ(project->model()->hash, model->hash);
}

TEST_F(ProjectTest, ResultsArePlainColumnsInARollbackJournalDatabase) {
    fill(*create());
    Database database(path, Database::Mode::Open);
    EXPECT_EQ(database.integer("SELECT lut FROM results WHERE auc > 0.9 AND reuse = 2"), 1001);
    EXPECT_EQ(database.text("PRAGMA journal_mode"), "delete");
    EXPECT_EQ(database.integer("PRAGMA user_version"), 2);
    EXPECT_EQ(database.integer("PRAGMA application_id"), 0x4c555452);
}

TEST_F(ProjectTest, StoresAPointAndAReportOnceAndSharesRowsBetweenSweeps) {
    const auto project = create();
    fill(*project);
    fill(*project);
    const RowId second = project->addSweep({.kind = "sweep", .definition = "other", .data = state.dataHash}).id;
    EXPECT_THAT(project->addPoints(second, {pointAt(0), pointAt(5)})[0].sweeps, ElementsAre(1, second));
    EXPECT_EQ(project->results().size(), 4U);
    EXPECT_EQ(project->reports().size(), 1U);
    EXPECT_EQ(project->findOutcome(hashOf(withReuse(6)), state.dataHash), pointAt(5).outcome);
    EXPECT_EQ(project->findOutcome(hashOf(withReuse(6)), state.dataHash + 1), std::nullopt);

    project->removeSweep(1);
    EXPECT_EQ(project->results().size(), 3U) << "the shared row and the pinned one stay";
    EXPECT_THAT(errorOf([&] { project->addPoints(1, {pointAt(3)}); }), HasSubstr("removed"));
}

TEST_F(ProjectTest, FindsItsDataWhetherOrNotThatMovedAlong) {
    fill(*create());
    fs::rename(path, scratch / "alone.lutra");
    expectFilled(*Project::open(scratch / "alone.lutra"));
    fs::rename(scratch / "alone.lutra", path);
    fs::rename(folder, scratch / "moved");
    expectFilled(*Project::open(scratch / "moved" / "digits.lutra"));
}

TEST_F(ProjectTest, AsksForMovedDataAndFindsTheRestBesideIt) {
    const auto project = create();
    fs::rename(folder / "data", folder / "elsewhere");
    try {
        project->loadData(state);
        FAIL();
    } catch (const MissingData& missing) {
        state.data = relocated(*state.data, missing.file(), folder / "elsewhere" / "x.npy");
    }
    EXPECT_EQ(project->loadData(state).hash(), state.dataHash);
}

TEST_F(ProjectTest, KeepsEmbeddedDataWhenTheFilesAreGone) {
    state.embedData = true;
    fill(*create());
    fs::remove_all(folder / "data");
    const auto project = Project::open(path);
    ProjectState saved = project->savedState();
    project->save(saved);
    project->saveAs(scratch / "copy.lutra", saved);
    saved.embedData = false;
    EXPECT_THAT(errorOf([&] { project->save(saved); }), HasSubstr("only copy"));
    expectFilled(*Project::open(scratch / "copy.lutra"));
}

TEST_F(ProjectTest, DataThatIsNoLongerEmbeddedIsLinkedBesideTheProject) {
    state.embedData = true;
    fill(*create());
    fs::remove_all(folder / "data");
    const auto project = Project::open(path);
    ProjectState linked = project->savedState();
    linked.embedData = false;
    EXPECT_THAT(project->save(linked), ElementsAre(HasSubstr("x.npy"), HasSubstr("y.npy")));
    EXPECT_EQ(Database(path, Database::Mode::Open).integer("SELECT count(*) FROM embedded WHERE role = 'data'"), 0);
    expectFilled(*Project::open(path));
}

TEST_F(ProjectTest, SavingOtherDataNeverDropsTheOnlyCopy) {
    state.embedData = true;
    const auto project = create();
    ProjectState random = state;
    random.data = DataSource();
    random.dataHash = 1;
    EXPECT_THAT(project->save(random), IsEmpty()) << "the files are still there";
    project->save(state);

    fs::remove(folder / "data" / "x.npy");
    scratch.write("work/data/y.npy", "rewritten");
    const Notices notices = project->save(random);
    ASSERT_EQ(notices.size(), 2U);
    const auto fileIn = [](const std::string& notice) { return readFile(notice.substr(notice.find('/'))); };
    EXPECT_TRUE(fileIn(notices[0]) == readFile(example("x.npy")));
    EXPECT_TRUE(fileIn(notices[1]) == readFile(example("y.npy")));
}

TEST_F(ProjectTest, EmbeddedFilesOfOneNameStayApartAndCanBeReplacedOneByOne) {
    fs::rename(folder / "data" / "y.npy", folder / "x.npy");
    state.data->labels->path = folder / "x.npy";
    state.embedData = true;
    create();
    const auto project = Project::open(path);
    ProjectState saved = project->savedState();
    EXPECT_EQ(project->loadData(saved).hash(), state.dataHash);

    writeNpy(folder / "halved.npy", readArray(example("x.npy")).slice(0, 5));
    saved.data = DataSource{.inputs = {{folder / "halved.npy"}}, .targets = saved.data->inputs[0]};
    saved.dataHash = 1;
    project->save(saved);
    const auto again = Project::open(path);
    const DataSource unpacked = again->unpackData(again->savedState(), scratch.path());
    EXPECT_TRUE(readFile(unpacked.inputs[0].path) == readFile(folder / "halved.npy"));
    EXPECT_TRUE(readFile(unpacked.targets->path) == readFile(example("x.npy")));
}

TEST_F(ProjectTest, AWholeCopyNeedsNoOtherFileAndNamesNoFolder) {
    const auto project = create();
    fill(*project);
    project->addClusterJob(folder / "job");
    project->addReport((folder / "csynth.xml").string(),
                       fmt::format("{}<!-- {}/top.cpp:7 -->", smallReport, folder.string()), withReuse(4), {});
    const std::string before = readFile(path);
    project->writeWholeCopy(scratch / "sent.lutra", state);
    EXPECT_TRUE(readFile(path) == before);
    EXPECT_THAT(errorOf([&] { project->writeWholeCopy(path, state); }), HasSubstr("itself"));
    const std::vector<Result> results = project->results();
    fs::remove_all(folder);

    const std::string bytes = readFile(scratch / "sent.lutra");
    for (const std::string& name : {scratch.path().filename().string(), std::string("work/"), std::string("data/x")}) {
        EXPECT_EQ(bytes.find(name), std::string::npos) << name;
    }
    const auto sent = Project::open(scratch / "sent.lutra");
    EXPECT_EQ(sent->loadData(sent->savedState()).hash(), state.dataHash);
    EXPECT_EQ(sent->results(), results);
    EXPECT_THAT(sent->reports().at(1).text, HasSubstr("</profile><!-- top.cpp:7 -->"));
    EXPECT_EQ(sent->reports().at(0).text, smallReport);
}

TEST_F(ProjectTest, NoticesAFlippedBitInItsModelItsDataAndItsDesigns) {
    state.embedData = true;
    fill(*create());
    const std::string whole = readFile(path);
    const auto errorAfterFlipping = [&](std::size_t byte) {
        std::string damaged = whole;
        damaged.at(byte) ^= 1;
        return errorOf([&] {
            const auto project = Project::open(scratch.write("damaged.lutra", damaged));
            project->loadData(project->savedState());
            for (const Result& result : project->results()) {
                project->design(result.design);
            }
        });
    };
    EXPECT_THAT(errorAfterFlipping(whole.find("config.json")), AllOf(HasSubstr("damaged"), HasSubstr("the model")));
    EXPECT_THAT(errorAfterFlipping(whole.find("NUMPY") + 200), AllOf(HasSubstr("damaged"), HasSubstr("the data")));
    int designs = 0;
    for (std::size_t at = 0; (at = whole.find("3.125", at + 1)) != std::string::npos; ++designs) {
        EXPECT_THAT(errorAfterFlipping(at), AllOf(HasSubstr("its design"), HasSubstr("damaged.lutra-journal")));
    }
    EXPECT_EQ(designs, 3);
}

TEST_F(ProjectTest, RefusesNewerForeignAndDamagedFilesUntouched) {
    fill(*create());
    const std::string whole = readFile(path);
    Database(path, Database::Mode::Open).script("PRAGMA user_version = 3");
    Database(folder / "other.db", Database::Mode::Create).script("CREATE TABLE t (x)");
    for (const auto& [file, cause] :
         {std::pair(path, "newer Lutra"), std::pair(folder / "other.db", "not a Lutra project"),
          std::pair(scratch.write("empty.lutra", ""), "not a Lutra project"),
          std::pair(scratch.write("cut.lutra", whole.substr(0, whole.size() / 2)), "damaged")}) {
        const std::string before = readFile(file);
        EXPECT_THAT(errorOf([&, &file = file] { Project::open(file); }),
                    AllOf(HasSubstr(cause), HasSubstr(file.filename())));
        EXPECT_EQ(readFile(file), before);
    }
    EXPECT_THAT(errorOf([&] { create("new.lutra")->saveAs(path, state); }), HasSubstr("newer Lutra"));
    EXPECT_THAT(errorOf([&] { create(); }), HasSubstr("exists already"));
    EXPECT_THAT(errorOf([&] { Project::open(folder / "none.lutra"); }), HasSubstr("no such file"));
}

TEST_F(ProjectTest, ADraftIsDeletedOnCloseAndCarriesAllIntoItsFirstSave) {
    fs::path draftPath = Project::createDraft(source, model, state)->path();
    EXPECT_FALSE(fs::exists(draftPath));
    const auto draft = Project::createDraft(source, model, state);
    draftPath = draft->path();
    fill(*draft);
    EXPECT_THAT(abandonedWork(), IsEmpty()) << "its program is alive";
    scratch.write("work/digits.lutra", "something that the user agreed to replace");
    draft->saveAs(path, state);
    EXPECT_FALSE(draft->isDraft());
    EXPECT_FALSE(fs::exists(draftPath));
    expectFilled(*draft);
    expectFilled(*Project::open(path));
}

TEST_F(ProjectTest, ADraftComesBackAfterACrash) {
    ChildProcess([&] {
        const auto draft = Project::createDraft(source, model, state);
        fill(*draft);
        draft->keepUnsaved(edited(4));
        crash();
    }).end();
    const std::vector<AbandonedWork> found = abandonedWork();
    ASSERT_EQ(found.size(), 1U);
    EXPECT_EQ(found[0].title, "model.keras");
    const auto draft = Project::open(found[0].project);
    EXPECT_TRUE(draft->isDraft());
    EXPECT_EQ(draft->recoverUnsaved().value().design, withReuse(4));
    expectFilled(*draft);
    EXPECT_THAT(abandonedWork(), IsEmpty());
}

TEST_F(ProjectTest, UnsavedEditsComeBackAfterACrashButNotAfterAClose) {
    create()->keepUnsaved(edited(2));
    EXPECT_EQ(Project::open(path)->recoverUnsaved(), std::nullopt);
    const auto editAndCrash = [&] {
        const auto project = Project::open(path);
        project->keepUnsaved(edited(4));
        crash();
    };
    ChildProcess(editAndCrash).end();
    fs::copy_file(path, folder / "copy.lutra");
    EXPECT_EQ(Project::open(folder / "copy.lutra")->recoverUnsaved(), std::nullopt);
    EXPECT_EQ(Project::open(path)->recoverUnsaved(), edited(4));
    EXPECT_EQ(Project::open(path)->savedState(), state);

    ChildProcess(editAndCrash).end();
    discard(abandonedWork().at(0));
    EXPECT_EQ(Project::open(path)->recoverUnsaved(), std::nullopt);
}

TEST_F(ProjectTest, EditsOfAnotherMachineAreLeftAloneUntilItHasLongBeenSilent) {
    state.embedData = true;
    ChildProcess([&] {
        const auto project = create();
        project->keepUnsaved(edited(4));
        crash();
    }).end();
    fs::remove_all(folder / "data");
    const fs::path notes = scratch / "state/lutra/recovery";
    const fs::path note = notes / "1234567@login3.example@0123.unsaved";
    for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(notes), {})) {
        fs::rename(file, fs::path(note) += file.extension() == ".unsaved" ? "" : "-journal");
    }
    EXPECT_THAT(abandonedWork(), IsEmpty());
    EXPECT_EQ(Project::open(path)->recoverUnsaved(), std::nullopt);

    fs::last_write_time(note, fs::last_write_time(note) - std::chrono::hours(1));
    const auto project = Project::open(path);
    const ProjectState recovered = project->recoverUnsaved().value();
    EXPECT_EQ(recovered.design, withReuse(4));
    EXPECT_TRUE(recovered.embedData);
    EXPECT_EQ(project->loadData(recovered).hash(), state.dataHash);
}

TEST_F(ProjectTest, TwoProgramsShareResultsAndNeitherSilentlyUndoesTheOthersSave) {
    const auto first = create();
    const auto second = Project::open(path);
    fill(*second);
    EXPECT_EQ(first->results().size(), 3U);
    EXPECT_THROW(first->save(edited(2)), SavedElsewhere);
    expectFilled(*Project::open(path));
    first->save(edited(2), Project::Overwrite::Yes);
    EXPECT_EQ(Project::open(path)->savedState(), edited(2));

    create("other.lutra")->saveAs(path, edited(4));
    EXPECT_THAT(errorOf([&] { second->mark({{}, "late"}); }), HasSubstr("replaced this file"));
    EXPECT_EQ(Project::open(path)->savedState(), edited(4));
}

TEST_F(ProjectTest, LookingIntoADraftDoesNotDeleteIt) {
    const auto draft = Project::createDraft(source, model, state);
    fill(*draft);
    Project::open(draft->path())->save(state);
    expectFilled(*Project::open(draft->path()));
}

TEST_F(ProjectTest, EditsComeBackWhenTheStateFolderIsFull) {
    create();
    ChildProcess([&] {
        const auto project = Project::open(path);
        project->keepUnsaved(edited(4));
        crash();
    }).end();
    const auto recoverOnAFullDisk = [&] {
        limitFileSize(0);
        const auto project = Project::open(path);
        _exit(project->recoverUnsaved() == edited(4) && !project->keepUnsaved(edited(2)) ? 0 : 2);
    };
    EXPECT_EQ(ChildProcess(recoverOnAFullDisk).end(), 0);
    EXPECT_EQ(Project::open(path)->recoverUnsaved(), edited(4)) << "the only note must stay";
}

TEST_F(ProjectTest, StopsWritingOnceANewerVersionHasTakenTheFileOver) {
    const auto project = create();
    Database(path, Database::Mode::Open).script("PRAGMA user_version = 3");
    const std::string before = readFile(path);
    EXPECT_THAT(errorOf([&] { project->save(edited(2), Project::Overwrite::Yes); }), HasSubstr("newer Lutra"));
    EXPECT_THAT(errorOf([&] { project->mark({{}, "late"}); }), HasSubstr("newer Lutra"));
    EXPECT_EQ(readFile(path), before);
}

TEST_F(ProjectTest, AProjectThatIsDeletedWhileOpenCanBeSavedAgain) {
    const auto project = create();
    fill(*project);
    fs::remove(path);
    EXPECT_THAT(errorOf([&] { project->save(state); }), HasSubstr("moved or deleted"));
    project->saveAs(path, state);
    expectFilled(*Project::open(path));
}

TEST_F(ProjectTest, IsNeverSavedOverItsOwnData) {
    const auto project = create();
    EXPECT_THAT(errorOf([&] { project->saveAs(folder / "data" / "x.npy", state); }), HasSubstr("data files"));
    EXPECT_EQ(project->loadData(state).hash(), state.dataHash);
}

TEST_F(ProjectTest, ClearsAwayOnlyTheOldLeftoversOfCrashes) {
    const fs::path old = scratch.write("work/.lutra-0123456789abcdef.part", "old");
    const fs::path fresh = scratch.write("work/.lutra-fedcba9876543210.part", "still being written");
    const fs::path foreign = scratch.write("work/download.part", "the user's");
    for (const fs::path& file : {old, foreign}) {
        fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(25));
    }
    create();
    EXPECT_FALSE(fs::exists(old));
    EXPECT_TRUE(fs::exists(fresh));
    EXPECT_TRUE(fs::exists(foreign));
}

TEST_F(ProjectTest, AFullDiskLeavesTheOldFileWhole) {
    fill(*create());
    const std::string before = readFile(path);
    ChildProcess([&] {
        const auto project = Project::open(path);
        limitFileSize(before.size());
        state.embedData = true;
        scratch.write("errors", errorOf([&] { project->save(state); }) + "|" +
                                    errorOf([&] { project->saveAs(folder / "copy.lutra", state); }));
    }).end();
    EXPECT_THAT(readFile(scratch / "errors"), ::testing::ContainsRegex("digits.lutra.*space.*[|].*copy.lutra.*space"));
    EXPECT_THAT(readFile(scratch / "errors"), AllOf(HasSubstr("File too large"), Not(HasSubstr("Success"))));
    expectFilled(*Project::open(path));
    EXPECT_EQ(readFile(path), before);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 2)
        << "nothing is left beside the project and its data";
}

TEST_F(ProjectTest, AProjectInAReadOnlyFolderOpensAndCanBeSavedElsewhere) {
    fill(*create());
    fs::permissions(scratch.path(), fs::perms::all);
    fs::permissions(folder, fs::perms(0555));
    const int exitCode =
        ChildProcess([&] {
            constexpr uid_t nobody = 65534;
            if (geteuid() == 0 && setuid(nobody) != 0) {
                fail("root may write anywhere");
            }
            const auto project = Project::open(path);
            project->setViewValues({{"zoom", "2"}});
            scratch.write("errors", project->isReadOnly() ? errorOf([&] { project->save(edited(2)); }) : "");
            scratch.write("creating", errorOf([&] { create("new.lutra"); }));
            project->saveAs(scratch / "mine.lutra", state);
        }).end();
    fs::permissions(folder, fs::perms::owner_all);
    ASSERT_EQ(exitCode, 0);
    EXPECT_THAT(readFile(scratch / "errors"), HasSubstr("read-only"));
    EXPECT_THAT(readFile(scratch / "creating"), HasSubstr("Permission denied"));
    expectFilled(*Project::open(path));
    expectFilled(*Project::open(scratch / "mine.lutra"));
}

} // namespace
} // namespace lutra::testing
