// Export HLS, the Code tab, Verify, Synthesise and reports. A shell script stands in for Vitis.

#include "core/base/files.hpp"
#include "core/hardware/export/listing.hpp"
#include "core/hardware/hls/vendor_tools.hpp"
#include "core/project/config/config_file.hpp"
#include "tests/app/window/support/window_fixture.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/stand_in_vitis.hpp"
#include "widgets/code/export_options_dialog.hpp"
#include "widgets/code/reports_panel.hpp"
#include "widgets/code/run_panel.hpp"
#include "widgets/code/source_view.hpp"
#include "widgets/code/tools_dialog.hpp"
#include "widgets/code/warnings_dialog.hpp"
#include "widgets/theme/labels.hpp"

#include <QCheckBox>
#include <QCoreApplication>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTreeWidget>
#include <QUndoStack>

namespace lutra::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

class Export : public WindowTest {
protected:
    Export() { openExample(); }

    Design with(const char* knob, const Setting& value) const {
        Design design = document().design();
        design.setEverywhere(knob, value);
        return design;
    }
    void edit(const char* knob, const Setting& value) { document().setDesign(with(knob, value), "Edit"); }
    Design exportedDesign() const { return readConfig(folder / designFilePath, document().model()).design; }

    void run(const char* action, const fs::path& answer) {
        prompts.paths.push_back(answer);
        trigger(action);
        settle();
    }
    void click(const char* button) {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        find<QPushButton>(button).click();
        settle();
    }
    void setTool(const char* field, const fs::path& path) {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        trigger("editTools");
        find<QLineEdit>(field).setText(pathToQString(path));
        find<ToolsDialog>().accept();
    }
    void standInForVitis(const std::string& script) {
        setTool("vitisPath", standInProgram(scratch, "vitis-run", script));
    }

    RunPanel& verification() const { return find<RunPanel>("verificationPanel"); }
    RunPanel& synthesis() const { return find<RunPanel>("synthesisPanel"); }
    static std::string logOf(const RunPanel& panel) {
        return panel.findChild<QPlainTextEdit*>()->toPlainText().toStdString();
    }
    static std::string statusOf(const RunPanel& panel) {
        return panel.findChild<QLabel*>("runStatus")->text().toStdString();
    }
    std::vector<StoredReport> reports() const { return document().project()->reports(); }
    bool waitForReports(int count) const {
        const auto* tree = find<ReportsPanel>().findChild<QTreeWidget*>();
        return waitUntil([&] { return tree->topLevelItemCount() == count; });
    }

    const fs::path folder = scratch / "hls";
    const Setting smallPart = std::string("xc7z020clg400-1");
};

TEST_F(Export, GivesAProjectWhoseSimulationMatchesTheEmulatorOnTheData) {
    edit(knobs::ioType, std::string("stream"));
    run("exportFirmware", folder);
    EXPECT_THAT(offers(), HasSubstr("Exported to " + folder.string()));
    EXPECT_EQ(exportedDesign(), document().design());
    EXPECT_THAT(readFile(folder / "README.md"), HasSubstr("16 samples of the data"));
    EXPECT_NO_THROW(verifyProject(folder, apTypesFolder(), {}));
}

TEST_F(Export, BegunBeforeTheTypesAreSettledItStillHasTheSettledOnes) {
    const Design settled = document().design();
    ASSERT_TRUE(settled.isSettled());
    Design unsettled = settled;
    unsettled.unsettle();
    document().setDesign(unsettled, "Edit");
    run("exportFirmware", folder);
    EXPECT_EQ(exportedDesign().settled(), settled.settled());
}

TEST_F(Export, HasTheNameAndTheWrapperOfItsOptionsWhichAreSaved) {
    trigger("editExportOptions");
    find<QLineEdit>("exportName").setText("int");
    EXPECT_THAT(find<QLabel>("exportNameOutcome").text().toStdString(), HasSubstr("is taken in C++"));
    find<QLineEdit>("exportName").setText("digits_v2");
    find<QCheckBox>("cmsWrapper").setChecked(true);
    find<ExportOptionsDialog>().accept();
    run("exportFirmware", folder);
    EXPECT_THAT(readFile(folder / "twin/digits_v2_predict.h"), HasSubstr("void digits_v2_predict("));
    EXPECT_TRUE(fs::exists(folder / "twin/cms_model.cpp"));

    run("saveAs", scratch / "named.lutra");
    EXPECT_EQ(Workbench::open(scratch / "named.lutra").state().exportOptions, (ExportOptions{"digits_v2", true}));
}

TEST_F(Export, KeepsOutOfAFullFolderAndNeverReplacesAnEdit) {
    scratch.write("Makefile", "mine");
    run("exportFirmware", scratch.path());
    const std::string top = exportNamesOf(document().model()).top;
    const fs::path inner = scratch / (top.substr(0, top.size() - 3) + "hls");
    EXPECT_TRUE(fs::exists(inner / "build.tcl"));
    EXPECT_EQ(readFile(scratch / "Makefile"), "mine");

    writeFileAtomically(inner / "build.tcl", "edited");
    run("exportFirmware", inner);
    EXPECT_THAT(errors(), HasSubstr("build.tcl"));
    EXPECT_EQ(readFile(inner / "build.tcl"), "edited");
}

TEST_F(Export, AFixIsOneUndoStepAndIsWhatGetsExported) {
    edit(knobs::part, smallPart);
    const Design before = document().design();
    trigger("exportFirmware");
    settle();
    EXPECT_THAT(find<QLabel>("warning").text().toStdString(), HasSubstr("unlikely to fit xc7z020"));
    click("remedy");
    EXPECT_EQ(find<QPushButton>("proceed").text(), "Export…");
    prompts.paths.push_back(folder);
    click("proceed");
    EXPECT_NE(exportedDesign(), before);
    EXPECT_EQ(exportedDesign(), document().design());
    document().undoStack().undo();
    EXPECT_EQ(document().design(), before);
}

TEST_F(Export, ATypeThatWrapsOnTheDataIsAWarningAndTheScoreIsGiven) {
    Design design = document().design();
    design.set(Scope::layer("fc1"), knobs::result, FixedType{8, 1});
    document().setDesign(design, "Edit");
    trigger("exportFirmware");
    settle();
    EXPECT_THAT(find<QLabel>("warning").text().toStdString(), ::testing::AllOf(HasSubstr("wrap"), HasSubstr("fc1")));
    prompts.paths.push_back(folder);
    click("proceed");
    EXPECT_THAT(offers(), HasSubstr("AUC on 600 labelled samples"));
}

TEST_F(Export, AWarningCanBeOverruledOrCancelled) {
    edit(knobs::part, smallPart);
    trigger("exportFirmware");
    settle();
    find<WarningsDialog>().reject();
    trigger("exportFirmware");
    settle();
    prompts.paths.push_back(folder);
    click("proceed");
    EXPECT_EQ(prompts.questions.size(), 1);
    EXPECT_EQ(exportedDesign(), document().design());
}

TEST_F(Export, AnotherDesignIsFixedAndExportedWithoutTouchingTheOpenOne) {
    const Design open = document().design();
    emit window->exportRequested(with(knobs::part, smallPart));
    settle();
    click("remedy");
    prompts.paths.push_back(folder);
    click("proceed");
    EXPECT_EQ(document().design(), open);
    EXPECT_EQ(exportedDesign().resolve(knobs::part).value, smallPart);
    EXPECT_EQ(exportedDesign().resolve(knobs::strategy).value, Setting("resource"));
}

TEST_F(Export, TheCodeTabWorksOnlyInViewAndShowsWhatIsExported) {
    const auto& source = find<SourceView>();
    const auto shows = [&](std::string_view text) {
        return source.listing() != nullptr && source.listing()->text().find(text) != std::string_view::npos;
    };
    EXPECT_EQ(source.listing(), nullptr);
    const LayerId last = document().model().outputs.front().layer;
    document().select({last});
    window->showTab(Shell::Tab::Code);
    ASSERT_TRUE(waitUntil([&] { return shows("product_latency"); }));
    EXPECT_EQ(source.topLine() + 1, source.listing()->sectionOf(last)->first);

    window->showTab(Shell::Tab::Design);
    edit(knobs::ioType, std::string("stream"));
    run("exportFirmware", folder);
    EXPECT_FALSE(shows("hls::stream"));
    window->showTab(Shell::Tab::Code);
    ASSERT_TRUE(waitUntil([&] { return shows("hls::stream"); }));
    EXPECT_EQ(source.listing()->text(), readFile(folder / networkSourcePath));
    document().undoStack().undo();
    EXPECT_TRUE(waitUntil([&] { return !shows("hls::stream"); }));
}

TEST_F(Export, VerifyExplainsMissingHeadersThenPassesUntilTheDesignChanges) {
    setTool("apTypesPath", scratch.path());
    trigger("verify");
    settle();
    EXPECT_EQ(verification().state(), RunPanel::State::Failed);
    EXPECT_THAT(statusOf(verification()), HasSubstr("no ap_fixed.h. You can also choose it under Tools"));

    setTool("apTypesPath", apTypesFolder());
    trigger("verify");
    EXPECT_TRUE(waitUntil([&] { return logOf(verification()).find("network.cpp") != std::string::npos; }));
    settle();
    EXPECT_EQ(verification().state(), RunPanel::State::Passed);
    EXPECT_THAT(logOf(verification()), HasSubstr("PASSED: all 160 outputs"));
    EXPECT_THAT(statusOf(verification()), Not(HasSubstr("another design")));
    edit(knobs::reuse, 2);
    EXPECT_THAT(statusOf(verification()), HasSubstr("another design"));
}

TEST_F(Export, SynthesisStoresItsReportWithTheDesignThatItStartedOn) {
    standInForVitis("echo started\nwhile [ ! -f ../go ]; do sleep 0.05; done\n" + successfulSynthesis);
    const Design started = document().design();
    prompts.paths.push_back(folder);
    trigger("synthesise");
    ASSERT_TRUE(waitUntil([&] { return logOf(synthesis()) == "started"; }));
    edit(knobs::reuse, 4);
    scratch.write("go", "");
    ASSERT_TRUE(waitForReports(1));
    EXPECT_EQ(reports().front().design, started);
    EXPECT_EQ(reports().front().comparison.stage, ReportStage::Hls);

    click("adoptReportDesign");
    EXPECT_EQ(document().design(), started);
    EXPECT_EQ(document().evaluation().estimate->hls.total.lut, 1234);
}

TEST_F(Export, SynthesisSaysWhyItCannotStartOrFailed) {
    setTool("vitisPath", scratch / "absent");
    trigger("synthesise");
    EXPECT_THAT(statusOf(synthesis()), HasSubstr("absent: there is no such program"));
    standInForVitis(failingSynthesis);
    run("synthesise", folder);
    EXPECT_THAT(statusOf(synthesis()), HasSubstr("XFORM 203-504"));
    EXPECT_TRUE(reports().empty());
}

TEST_F(Export, AHangingSynthesisHoldsBackQuittingAndCanBeStopped) {
    standInForVitis("echo $$\nexec sleep 600\n");
    prompts.paths.push_back(folder);
    trigger("synthesise");
    ASSERT_TRUE(waitUntil([&] { return !logOf(synthesis()).empty(); }));
    prompts.answers.emplace_back("Cancel");
    EXPECT_FALSE(window->close());
    EXPECT_EQ(synthesis().state(), RunPanel::State::Running);

    synthesis().findChild<QPushButton*>("run")->click();
    EXPECT_EQ(statusOf(synthesis()), "Stopped.");
    EXPECT_TRUE(waitUntil([&] { return !fs::exists("/proc/" + logOf(synthesis())); }));
}

TEST_F(Export, DroppedReportsAreAllReadAndCanBeRemoved) {
    std::string second = smallReport;
    second.replace(second.find("950"), 3, "951");
    for (const fs::path& file : {scratch.write("a.xml", smallReport), scratch.write("notes.rpt", "no report"),
                                 scratch.write("b.xml", second)}) {
        emit window->reportDropped(file);
    }
    ASSERT_TRUE(waitForReports(2));
    EXPECT_THAT(errors(), HasSubstr("notes.rpt"));
    EXPECT_TRUE(waitUntil([&] { return document().comparisons().size() == 2; }));

    prompts.answers.emplace_back("Remove");
    click("removeReport");
    ASSERT_TRUE(waitForReports(1));
    EXPECT_EQ(reports().front().comparison.label, "a.xml");
}

TEST_F(Export, AReportGoesToItsExportAndOneOfAnotherTopIsAskedAbout) {
    const Design exported = document().design();
    run("exportFirmware", folder);
    edit(knobs::reuse, 4);
    run("importReport", scratch.write("hls/top_csynth.xml", smallReport));
    ASSERT_TRUE(waitForReports(1));
    EXPECT_EQ(reports().front().design, exported);

    std::string renamed = smallReport;
    renamed.insert(renamed.find("<Part>"), "<TopModelName>myproject</TopModelName>");
    const fs::path report = scratch.write("myproject_csynth.xml", renamed);
    prompts.answers = {"Cancel"};
    run("importReport", report);
    ASSERT_TRUE(waitUntil([&] { return prompts.answers.empty(); }));
    EXPECT_THAT(prompts.questions.back().toStdString(), HasSubstr("top function myproject"));
    EXPECT_EQ(reports().size(), 1U);

    prompts.answers = {"It is of this design"};
    run("importReport", report);
    ASSERT_TRUE(waitForReports(2));
    EXPECT_EQ(reports().back().design, document().design());
}

} // namespace
} // namespace lutra::testing
