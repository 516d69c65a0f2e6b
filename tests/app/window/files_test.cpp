#include "core/base/files.hpp"
#include "core/project/store/project.hpp"
#include "core/run/metrics/label_matching.hpp"
#include "tests/app/window/support/window_fixture.hpp"
#include "widgets/data/data_dialog.hpp"
#include "widgets/frame/start_page.hpp"
#include "widgets/frame/work_area.hpp"
#include "widgets/theme/labels.hpp"

#include <QAbstractButton>
#include <QAction>
#include <QCoreApplication>
#include <QDialogButtonBox>
#include <QDropEvent>
#include <QMimeData>
#include <QPushButton>
#include <QUndoStack>

namespace lutra::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class Files : public WindowTest {
protected:
    void setReuse(int factor) {
        Design design = document().design();
        design.set(Scope::model(), knobs::reuse, factor);
        document().setDesign(design, "Reuse");
        settle();
    }
    int reuse() const { return std::get<int>(document().design().resolve(knobs::reuse).value); }

    fs::path saveAs(std::string_view name = "digits.lutra") {
        prompts.paths = {scratch / name};
        trigger("saveAs");
        return scratch / name;
    }

    /// A project whose data are files of its own beside it.
    fs::path makeLinkedProject() {
        for (const std::string file : {"x.npy", "y.npy"}) {
            fs::copy_file(exampleFile("digits-dense/" + file), scratch / file);
        }
        openFiles({exampleFile("digits-dense/model.keras")});
        const DataSource source{.inputs = {{scratch / "x.npy"}}, .labels = ArraySource{scratch / "y.npy"}};
        const DataSet data = loadDataSet(source, document().model());
        document().attachData(source, data, data.hash());
        fs::path path = saveAs();
        restart();
        return path;
    }

    QList<QAbstractButton*> cards(const char* name) const {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        return find<StartPage>().findChildren<QAbstractButton*>(name);
    }

    void drop(const std::vector<fs::path>& files) {
        QMimeData mime;
        QList<QUrl> urls;
        for (const fs::path& file : files) {
            urls << QUrl::fromLocalFile(pathToQString(file));
        }
        mime.setUrls(urls);
        QDragEnterEvent enter({5, 5}, Qt::CopyAction, &mime, Qt::LeftButton, {});
        QCoreApplication::sendEvent(window.get(), &enter);
        ASSERT_TRUE(enter.isAccepted());
        QDropEvent event({5, 5}, Qt::CopyAction, &mime, Qt::LeftButton, {});
        QCoreApplication::sendEvent(window.get(), &event);
        settle();
    }
};

TEST_F(Files, EachExampleOpensFromTheStartPageWithItsScores) {
    EXPECT_FALSE(find<QAction>("save").isEnabled());
    ASSERT_EQ(cards("exampleCard").size(), 4);
    for (const auto& [index, accuracy] : {std::pair(0, 0.965), {1, 0.972}, {2, 0.940}}) {
        ASSERT_TRUE(find<StartPage>().isVisible());
        cards("exampleCard").at(index)->click();
        settle();
        ASSERT_TRUE(document().hasData()) << errors();
        EXPECT_NEAR(document().evaluation().floatScores.at("accuracy").value, accuracy, 0.001);
        EXPECT_NEAR(document().evaluation().fixedScores.at("accuracy").value, accuracy, 0.01);
        trigger("close");
    }
    cards("exampleCard").at(3)->click();
    settle();
    EXPECT_GT(document().evaluation().fixedScores.at("anomaly_auc_mse").value, 0.8);
}

TEST_F(Files, AllIsAsItWasAfterSavingQuittingAndReopening) {
    openExample();
    setReuse(4);
    document().setHeadlineMetric("accuracy");
    document().select({1, 2});
    trigger("showCode");
    const ProjectState before = document().state();
    EXPECT_TRUE(window->isWindowModified());
    saveAs();
    EXPECT_FALSE(window->isWindowModified());
    EXPECT_THAT(window->windowTitle().toStdString(), HasSubstr("digits"));

    restart();
    fs::remove_all(scratch / "state");
    ASSERT_EQ(cards("recentCard").size(), 1);
    cards("recentCard").front()->click();
    settle();
    ASSERT_TRUE(document().hasData()) << errors();
    EXPECT_EQ(document().design(), before.design);
    EXPECT_EQ(document().state().headlineMetric, before.headlineMetric);
    EXPECT_EQ(document().state().dataHash, before.dataHash);
    EXPECT_EQ(document().selection(), (std::vector{1, 2}));
    EXPECT_EQ(find<WorkArea>().currentTab(), static_cast<int>(Shell::Tab::Code));
    EXPECT_FALSE(document().isModified());
    EXPECT_EQ(notices(), "");
}

TEST_F(Files, ClosingAsksAboutUnsavedEdits) {
    openExample();
    setReuse(2);
    prompts.answers = {"Cancel"};
    EXPECT_FALSE(window->close());

    prompts.answers = {"Save"};
    prompts.paths = {{}};
    EXPECT_FALSE(window->close());
    EXPECT_EQ(reuse(), 2);

    prompts.answers = {"Save"};
    prompts.paths = {scratch / "kept.lutra"};
    restart();
    openFiles({scratch / "kept.lutra"});
    EXPECT_EQ(reuse(), 2);

    setReuse(8);
    prompts.answers = {"Discard"};
    restart();
    EXPECT_TRUE(cards("recoveryCard").isEmpty());
    openFiles({scratch / "kept.lutra"});
    EXPECT_EQ(reuse(), 2);
}

TEST_F(Files, ABadFileIsNamedAndLeavesTheOpenProjectAlone) {
    openExample();
    setReuse(2);
    const std::shared_ptr<Project> project = document().project();
    const std::string model = readFile(exampleFile("digits-dense/model.keras"));
    for (const fs::path& file :
         {scratch.write("cut.keras", model.substr(0, model.size() / 2)), scratch.write("<b>foreign.onnx", "hello"),
          scratch.write("fake.lutra", "hello"), scratch / "absent.h5"}) {
        prompts.answers = {"Discard"};
        openFiles({file});
        EXPECT_THAT(errors(), HasSubstr(file.filename().string()));
        EXPECT_EQ(document().project(), project);
        EXPECT_EQ(reuse(), 2);
    }
}

TEST_F(Files, AFailedSaveIsSaidAndKeepsTheEdits) {
    openExample();
    setReuse(2);
    saveAs("no/such/folder/digits.lutra");
    EXPECT_THAT(errors(), HasSubstr("not saved"));
    EXPECT_TRUE(document().isModified());
}

TEST_F(Files, ASaveByAnotherProgramIsOverwrittenOnlyOnRequest) {
    openExample();
    const fs::path path = saveAs();
    ProjectState other = document().state();
    other.headlineMetric = "accuracy";
    Project::open(path)->save(other);
    setReuse(2);

    prompts.answers = {"Cancel"};
    trigger("save");
    EXPECT_EQ(Project::open(path)->savedState().headlineMetric, "accuracy");
    EXPECT_EQ(Project::open(path)->savedState().design, other.design);
    prompts.answers = {"Overwrite"};
    trigger("save");
    EXPECT_EQ(Project::open(path)->savedState().headlineMetric, "");
    EXPECT_EQ(Project::open(path)->savedState().design, document().design());
}

TEST_F(Files, MovedDataIsAskedFor) {
    const fs::path path = makeLinkedProject();
    fs::create_directory(scratch / "moved");
    for (const std::string file : {"x.npy", "y.npy"}) {
        fs::rename(scratch / file, scratch / "moved" / file);
    }
    prompts.answers = {"Open Without Data"};
    openFiles({path});
    EXPECT_FALSE(document().hasData());
    EXPECT_THAT(notices(), HasSubstr("x.npy is missing"));

    prompts.answers = {"Locate…"};
    prompts.paths = {scratch / "moved" / "x.npy"};
    openFiles({path});
    EXPECT_TRUE(document().hasData());
    EXPECT_TRUE(document().isModified());
    EXPECT_EQ(notices(), "");
}

TEST_F(Files, ACopyToSendOpensWithoutTheSendersFiles) {
    const fs::path path = makeLinkedProject();
    openFiles({path});
    setReuse(4);
    prompts.paths = {scratch / "sent.lutra"};
    trigger("saveCopyToSend");
    EXPECT_TRUE(fs::equivalent(document().project()->path(), path));
    EXPECT_TRUE(document().isModified());
    EXPECT_EQ(readFile(scratch / "sent.lutra").find(scratch.path().filename().string()), std::string::npos);

    fs::remove(scratch / "x.npy");
    prompts.answers = {"Discard"};
    openFiles({scratch / "sent.lutra"});
    ASSERT_TRUE(document().hasData()) << errors();
    EXPECT_EQ(reuse(), 4);

    const auto evaluator = document().evaluator();
    trigger("attachData");
    QPushButton& attach = *find<DataDialog>().findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok);
    ASSERT_TRUE(waitUntil([&] { return attach.isEnabled(); })) << "the dialog reads the embedded files";
    attach.click();
    EXPECT_NE(document().evaluator(), evaluator);
}

TEST_F(Files, LookingAtAnOldProjectLeavesItAsItWas) {
    const std::string bytes = readFile(fixture("projects/version-1.lutra"));
    openFiles({scratch.write("old.lutra", bytes)});
    ASSERT_TRUE(document().hasData()) << errors();
    trigger("showExplore");
    settle();
    restart();
    EXPECT_TRUE(readFile(scratch / "old.lutra") == bytes);
}

TEST_F(Files, ChangedDataIsSaid) {
    const fs::path path = makeLinkedProject();
    std::string labels = readFile(scratch / "y.npy");
    labels.back() = static_cast<char>((labels.back() + 1) % 10);
    scratch.write("y.npy", labels);
    openFiles({path});
    EXPECT_TRUE(document().hasData());
    EXPECT_THAT(notices(), HasSubstr("data have changed"));
}

TEST_F(Files, WorkThatACrashInterruptedComesBack) {
    openExample();
    setReuse(4);
    ASSERT_TRUE(document().project()->keepUnsaved(document().state()));
    // What a crash leaves on the disk.
    fs::copy(scratch / "state", scratch / "crashed", fs::copy_options::recursive);
    prompts.answers = {"Discard"};
    trigger("close");
    settle();
    fs::remove_all(scratch / "state");
    fs::rename(scratch / "crashed", scratch / "state");
    // The note names this process, so only its age can show that it was abandoned.
    for (const fs::directory_entry& note : fs::directory_iterator(scratch / "state/lutra/recovery")) {
        fs::last_write_time(note, note.last_write_time() - std::chrono::hours(1));
    }
    restart();

    ASSERT_EQ(cards("recoveryCard").size(), 1);
    cards("recoveryCard").front()->click();
    settle();
    ASSERT_TRUE(document().hasData()) << errors();
    EXPECT_EQ(reuse(), 4);
    EXPECT_TRUE(document().isModified());
    EXPECT_THAT(notices(), HasSubstr("recovered"));
}

TEST_F(Files, WeightsThatAreNotBesideAJsonModelAreAskedFor) {
    const fs::path weights = fixture("keras/vintages/other_names/model_weights.h5");
    fs::copy_file(fixture("keras/vintages/other_names/model.json"), scratch / "alone.json");
    prompts.paths = {{}};
    openFiles({scratch / "alone.json"});
    EXPECT_THAT(errors(), HasSubstr("without their weights"));

    prompts.paths = {weights};
    openFiles({scratch / "alone.json"});
    EXPECT_TRUE(document().isOpen()) << errors();

    trigger("close");
    drop({weights, scratch / "alone.json"});
    EXPECT_TRUE(document().isOpen()) << errors();
}

TEST_F(Files, DroppedFilesGoWhereTheyBelong) {
    const fs::path config = scratch.write("design.yml", "Lutra: 1\nModel:\n  ReuseFactor: 2\n");
    drop({exampleFile("digits-dense/x.npy"), config, exampleFile("digits-dense/model.keras"),
          exampleFile("digits-dense/y.npy")});
    ASSERT_TRUE(document().isOpen()) << errors();
    EXPECT_EQ(reuse(), 2);
    const DataSource source = find<DataDialog>().source();
    EXPECT_EQ(source.inputs.at(0).path.filename(), "x.npy");
    EXPECT_EQ(source.labels.value().path.filename(), "y.npy");
}

TEST_F(Files, AnExportNeverReplacesTheProjectOrItsData) {
    const fs::path project = makeLinkedProject();
    openFiles({project});
    const std::string samples = readFile(scratch / "x.npy");
    prompts.paths = {scratch / "x.npy", project};
    trigger("exportConfig");
    EXPECT_THAT(errors(), HasSubstr("would replace the project's data"));
    trigger("exportTrace");
    EXPECT_THAT(errors(), HasSubstr("would replace a project"));
    EXPECT_TRUE(readFile(scratch / "x.npy") == samples);
}

TEST_F(Files, ADesignTravelsThroughAConfigAsOneUndoStep) {
    openExample();
    setReuse(4);
    const Design exported = document().design();
    prompts.paths = {scratch / "design.yml", scratch / "hls4ml.json", scratch / "design.yml",
                     scratch.write("bad.json", R"({"Model": {"ReuseFacter": 2}})")};
    trigger("exportConfig");
    trigger("exportFirmware4mlConfig");
    EXPECT_THAT(readFile(scratch / "hls4ml.json"), HasSubstr("HLSConfig"));
    trigger("undo");
    EXPECT_EQ(reuse(), 1);

    trigger("importConfig");
    EXPECT_EQ(document().design(), exported);
    trigger("importConfig");
    EXPECT_THAT(errors(), HasSubstr("ReuseFactor"));
    EXPECT_EQ(document().design(), exported);
    EXPECT_EQ(document().undoStack().count(), 1);
}

} // namespace
} // namespace lutra::testing
