#include "tests/app/window/support/window_fixture.hpp"

#include "core/base/files.hpp"
#include "core/explore/results/result_view.hpp"
#include "core/explore/sweep/sweep.hpp"
#include "tests/support/loopback_slurm.hpp"
#include "tests/support/stand_in_vitis.hpp"
#include "widgets/explore/compare_dialog.hpp"
#include "widgets/explore/explore_view.hpp"
#include "widgets/explore/result_list.hpp"
#include "widgets/explore/search_dialog.hpp"
#include "widgets/explore/slurm_form.hpp"
#include "widgets/explore/sweep_dialog.hpp"
#include "widgets/plot/plot.hpp"

#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QHeaderView>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QScopeGuard>
#include <QScreen>
#include <QSpinBox>
#include <QTableWidget>
#include <QTest>
#include <QUndoStack>

namespace lutra::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

class ExploreTest : public WindowTest {
protected:
    void SetUp() override { openExample(); }

    ExploreView& view() const { return find<ExploreView>(); }
    const ResultTable& table() const { return view().view()->table(); }
    ResultList& list() const { return find<ResultList>(); }
    bool awaitRows(int count) {
        return waitUntil([&] { return table().rowCount() == count; });
    }

    /// Opens the dialog, with these values of bits, reuse and strategy.
    SweepDialog& prepareSweep(const QStringList& values) {
        trigger("sweep");
        const QList<QLineEdit*> fields = find<SweepDialog>().findChildren<QLineEdit*>("values");
        for (int i = 0; i < values.size(); ++i) {
            fields[i]->setText(values[i]);
        }
        return find<SweepDialog>();
    }

    void sweep(const QStringList& values, int rows) {
        QTest::keyClick(&prepareSweep(values), Qt::Key_Return);
        settle();
        ASSERT_TRUE(awaitRows(rows));
    }

    QPushButton* shownButton(const char* name) const {
        for (QPushButton* button : window->findChildren<QPushButton*>(name)) {
            if (button->isVisible() && button->isEnabled()) {
                return button;
            }
        }
        return nullptr;
    }

    void press(const char* name) {
        ASSERT_TRUE(waitUntil([&] { return shownButton(name) != nullptr; })) << name << errors();
        shownButton(name)->click();
    }

    std::string jobs() const {
        std::string text;
        for (const QLabel* status : view().findChildren<QLabel*>("jobStatus")) {
            text += status->isVisible() ? status->text().toStdString() + '\n' : "";
        }
        return text;
    }

    void enterName(const QString& name) {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        find<QInputDialog>().setTextValue(name);
        find<QInputDialog>().accept();
    }

    void save() {
        prompts.paths.push_back(file);
        trigger("saveAs");
        settle();
    }

    void reopen() {
        restart();
        openFiles({file});
        window->showTab(Shell::Tab::Explore);
    }

    std::filesystem::path file = scratch / "digits.lutra";
};

TEST_F(ExploreTest, ASweepFillsTheTabAndADoubleClickAdoptsAPointInOneUndoStep) {
    sweep({"4:8:2", "1,4", "latency,resource"}, 12);
    EXPECT_TRUE(view().isVisible());
    EXPECT_EQ(document().project()->results().size(), 12U);
    EXPECT_EQ(list().model()->rowCount(), 12);
    EXPECT_THAT(jobs(), IsEmpty());

    const Design before = document().design();
    const int steps = document().undoStack().count();
    // No other point hides the last one.
    const int row = view().view()->bright.back();
    const Outcome expected = table().row(row).outcome;
    const Plot& scatter = *view().findChild<Plot*>();
    QTest::mouseDClick(scatter.viewport(), Qt::LeftButton, {},
                       scatter.positionOf({expected.area, *findValue(expected.metrics, "auc")}));
    ASSERT_TRUE(waitUntil([&] { return document().design() != before; }));
    settle();
    EXPECT_EQ(hashOf(document().design()), table().row(row).design);
    EXPECT_EQ(outcomeOf(document().evaluation()), expected);
    EXPECT_EQ(document().undoStack().count(), steps + 1);
    trigger("undo");
    EXPECT_EQ(document().design(), before);
}

TEST_F(ExploreTest, APausedSweepIsResumedAfterARestartAndACancelledOneIsNotOffered) {
    save();
    prepareSweep({"4:16", "1:2000", "latency,resource"});
    press("startSweep");
    ASSERT_TRUE(waitUntil([&] { return table().rowCount() > 0; }));

    Design edited = document().design();
    edited.setEverywhere(knobs::precision, FixedType{9, 4});
    document().setDesign(edited, "Edit");
    ASSERT_TRUE(waitUntil([&] { return document().freshness() == Document::Freshness::Current; }));
    trigger("undo");
    press("pauseSweep");
    ASSERT_TRUE(waitUntil([&] { return jobs().starts_with("Paused at"); }));

    reopen();
    const auto stored = static_cast<int>(document().project()->results().size());
    ASSERT_TRUE(awaitRows(stored));
    press("resumeSweep");
    ASSERT_TRUE(waitUntil([&] { return table().rowCount() > stored; }));
    EXPECT_EQ(document().project()->sweeps().size(), 1U);
    press("cancelSweep");
    EXPECT_THAT(jobs(), IsEmpty());
    ASSERT_TRUE(waitUntil([&] {
        return std::ranges::any_of(document().project()->viewValues(),
                                   [](const auto& entry) { return entry.first.starts_with("sweep.cancelled"); });
    }));

    reopen();
    ASSERT_TRUE(waitUntil([&] { return table().rowCount() > stored; }));
    EXPECT_THAT(jobs(), IsEmpty());
}

TEST_F(ExploreTest, NamesPinsAndTheViewSurviveARestartAndPinsOutlastTheirSweep) {
    sweep({"4,8", "1", "latency,resource"}, 4);
    // Points are listed in the order in which they finish.
    const int row = table().filtered({.query = "bits=8"}).at(0);
    list().choose(row);
    trigger("pinResults");
    trigger("nameResult");
    enterName("=mine");
    ASSERT_TRUE(waitUntil([&] { return table().row(row).pinned && table().row(row).name == "=mine"; }));
    QTest::keyClicks(view().findChild<QLineEdit*>("filter"), "bits=8");
    ASSERT_TRUE(waitUntil([&] { return document().project()->viewValues()["explore.query"] == "bits=8"; }));
    save();

    reopen();
    ASSERT_TRUE(awaitRows(4));
    EXPECT_EQ(list().model()->rowCount(), 2);
    prompts.paths = {scratch / "results.csv", scratch / "results.pdf", scratch / "parallel.svg"};
    for (const char* action : {"saveResults", "saveScatter", "saveParallel"}) {
        trigger(action);
    }
    settle();
    const std::string csv = readFile(scratch / "results.csv");
    EXPECT_EQ(std::ranges::count(csv, '\n'), 3);
    EXPECT_THAT(csv, HasSubstr("\n'=mine,8,"));
    EXPECT_THAT(readFile(scratch / "results.pdf"), StartsWith("%PDF"));
    EXPECT_THAT(readFile(scratch / "parallel.svg"), HasSubstr(">strategy<"));

    prompts.answers = {"Remove"};
    emit view().removeRequested(document().project() -> sweeps().at(0));
    ASSERT_TRUE(awaitRows(1));
    EXPECT_EQ(table().row(0).name, "=mine");
}

TEST_F(ExploreTest, ComparesAResultWithTheCurrentDesignAndExportsEither) {
    sweep({"5", "4", "latency"}, 1);
    trigger("keepDesign");
    enterName("before");
    ASSERT_TRUE(waitUntil([&] { return view().selectedRows() == std::vector{1}; }));
    list().choose(0, true);
    trigger("compareResults");
    settle();
    auto& dialog = find<CompareDialog>();
    const QTableWidget& lines = *dialog.findChild<QTableWidget*>();
    std::vector<std::string> differences;
    for (int line = 0; line < lines.rowCount(); ++line) {
        if (lines.item(line, 0)->text().contains(" · ")) {
            EXPECT_NE(lines.item(line, 2)->text(), lines.item(line, 3)->text());
            differences.push_back(lines.item(line, 0)->text().toStdString());
        }
    }
    EXPECT_THAT(differences, Contains(HasSubstr("Reuse")));
    EXPECT_THAT(differences, ::testing::Not(Contains(HasSubstr("Strategy"))));
    EXPECT_EQ(dialog.findChild<Plot*>()->plot().series.size(), 3);
    EXPECT_THAT(dialog.csv(), HasSubstr(":reuse"));

    std::optional<Design> exported;
    QObject::disconnect(window.get(), &Shell::exportRequested, nullptr, nullptr);
    QObject::connect(window.get(), &Shell::exportRequested, [&](const Design& design) { exported = design; });
    list().choose(0);
    trigger("exportResult");
    ASSERT_TRUE(waitUntil([&] { return exported.has_value(); }));
    EXPECT_EQ(hashOf(*exported), table().row(0).design);
}

TEST_F(ExploreTest, EightDesignsGoBesideFloatAndIntoATalk) {
    sweep({"5:8", "1,2", "latency"}, 8);
    EXPECT_FALSE(find<QComboBox>(knobs::part).hasFocus());
    list().selectAll();
    ASSERT_TRUE(waitUntil([&] {
        return std::ranges::any_of(view().findChild<Plot*>()->plot().series, [](const PlotSeries& series) {
            return series.errors.size() == 8 && series.errors.front().y() > 0;
        });
    }));
    trigger("copyResultsAsLatex");
    settle();
    EXPECT_THAT(QGuiApplication::clipboard()->text().toStdString(), HasSubstr("\nFloat & 0.9990"));

    trigger("compareResults");
    settle();
    const auto& lines = *find<CompareDialog>().findChild<QTableWidget*>();
    EXPECT_EQ(lines.columnCount(), 10);
    EXPECT_EQ(lines.horizontalHeaderItem(1)->text(), "Float");
    EXPECT_TRUE(lines.horizontalHeader()->length() <= lines.viewport()->width() ||
                lines.window()->width() > 0.9 * window->screen()->availableSize().width());
    prompts.paths = {scratch / "comparison.md"};
    press("saveComparison");
    settle();
    EXPECT_THAT(readFile(scratch / "comparison.md"),
                ::testing::AllOf(HasSubstr("| bits 8, reuse 2, strategy latency |"), HasSubstr(" ± ")));
}

TEST_F(ExploreTest, AStoppedSearchOffersItsBestSoFar) {
    trigger("search");
    find<SearchDialog>().findChild<QSpinBox*>("effort")->setValue(999999);
    press("startSearch");
    ASSERT_TRUE(waitUntil([&] { return table().rowCount() > 0; }));
    if (QPushButton* stop = shownButton("stopSearch")) {
        stop->click();
    }
    press("adoptBest");
    EXPECT_THAT(jobs(), HasSubstr("held-out"));
    settle();
    EXPECT_LE(document().evaluation().losses.at("auc").value, 0.002);
    ASSERT_TRUE(waitUntil([&] { return view().selectedRows().size() == 1; }));
    EXPECT_EQ(table().row(view().selectedRows()[0]).design, hashOf(document().design()));

    const std::string summary = jobs();
    save();
    reopen();
    ASSERT_TRUE(waitUntil([&] { return view().selectedRows().size() == 1; }));
    EXPECT_EQ(table().row(view().selectedRows()[0]).design, hashOf(document().design()));
    EXPECT_EQ(jobs(), summary);
}

TEST_F(ExploreTest, ASearchThatCannotMeetTheGoalSaysWhatBinds) {
    document().setBudget(parseBudget("lut=100"));
    trigger("search");
    find<SearchDialog>().findChild<QSpinBox*>("effort")->setValue(0);
    QTest::keyClick(&find<SearchDialog>(), Qt::Key_Return);
    settle();
    EXPECT_THAT(jobs(), HasSubstr("the budget binds"));
    EXPECT_EQ(shownButton("adoptBest"), nullptr);
}

TEST_F(ExploreTest, SlurmJobsArePickedUpAfterARestartAndCanBeCancelled) {
    if (const std::string obstacle = LoopbackSlurm::obstacle(); !obstacle.empty()) {
        GTEST_SKIP() << obstacle;
    }
    const LoopbackSlurm slurm;
    // The window goes first, so that it never asks any Slurm but this one.
    const auto closeWindow = qScopeGuard([this] { window.reset(); });
    const std::filesystem::path gate = scratch / "gate";
    const auto fill = [](QWidget& form, const char* field, const std::filesystem::path& path) {
        form.findChild<QLineEdit*>(field)->setText(QString::fromStdString(path.string()));
    };
    const std::filesystem::path program =
        standInProgram(scratch, "cli",
                       fmt::format("until [ -e '{}' ]; do sleep 0.2; done\nexec '{}' \"$@\"\n", gate.string(),
                                   (buildFolder() / "app" / "lutra-cli").string()));
    save();
    SweepDialog& dialog = prepareSweep({"4,8", "1", "latency"});
    dialog.findChild<QAbstractButton*>("onSlurm")->click();
    fill(dialog, "program", program);
    press("startSweep");
    ASSERT_TRUE(waitUntil([&] { return jobs().starts_with("0 of 2 tasks done"); })) << errors();

    reopen();
    ASSERT_TRUE(waitUntil([&] { return jobs().starts_with("0 of 2 tasks done"); }));
    EXPECT_EQ(shownButton("resumeSweep"), nullptr);
    scratch.write("gate", "");
    ASSERT_TRUE(awaitRows(2));
    press("closeJob");

    const auto synthesise = [&] {
        trigger("synthesiseResults");
        ASSERT_TRUE(waitUntil([&] { return shownButton("submitSynthesis") != nullptr; }));
        QWidget& form = *shownButton("submitSynthesis")->window();
        fill(form, "program", program);
        fill(form, "tool", standInProgram(scratch, "vitis-run", successfulSynthesis));
        press("submitSynthesis");
    };
    list().choose(0);
    synthesise();
    ASSERT_TRUE(waitUntil([&] { return document().comparisons().size() == 1; })) << errors() << notices();
    EXPECT_EQ(document().comparisons()[0].reported.lut, 1234);

    std::filesystem::remove(gate);
    list().choose(1);
    synthesise();
    press("cancelJob");
    ASSERT_TRUE(waitUntil([&] { return jobs().find("Cancelled") != std::string::npos; }));
    EXPECT_THAT(document().project()->clusterJobs(), IsEmpty());
}

} // namespace
} // namespace lutra::testing
