#include "widgets/explore/explore_view.hpp"

#include "core/explore/results/result_view.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/made_up_results.hpp"
#include "widgets/explore/parallel_plot.hpp"
#include "widgets/explore/result_list.hpp"
#include "widgets/explore/search_dialog.hpp"
#include "widgets/explore/sweep_dialog.hpp"
#include "widgets/plot/plot.hpp"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QSignalSpy>
#include <QTest>
#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

template <typename T>
T& child(const QWidget& parent, const QString& name = {}, int index = 0) {
    T* found = parent.findChildren<T*>(name).value(index);
    if (found == nullptr) {
        throw std::logic_error("there is no widget " + name.toStdString());
    }
    return *found;
}

std::string labelText(const QWidget& parent, const char* name) {
    return child<QLabel>(parent, name).text().toStdString();
}

void pick(QComboBox& box, const QString& text) {
    ASSERT_GE(box.findText(text), 0) << text.toStdString();
    box.setCurrentText(text);
    emit box.activated(box.currentIndex());
}

class ExploreViewTest : public ::testing::Test {
protected:
    ExploreViewTest() {
        QObject::connect(&view, &ExploreView::settingsEdited, [this] { show(results); });
        view.resize(1000, 620);
        view.show();
        show(results);
    }

    void show(const std::shared_ptr<const ResultSet>& next) {
        results = next;
        view.setView(std::make_shared<const ResultView>(viewOf(results, view.settings())));
        QCoreApplication::processEvents();
    }

    PlotSeries series(const QString& name) const {
        for (const PlotSeries& found : scatter.plot().series) {
            if (found.name.startsWith(name)) {
                return found;
            }
        }
        return {};
    }

    std::optional<double> ruleAt(const QString& name) const {
        for (const PlotRule& rule : scatter.plot().rules) {
            if (rule.name.startsWith(name)) {
                return rule.level;
            }
        }
        return std::nullopt;
    }

    void clickHeader(const QString& label) {
        QHeaderView& header = *list.horizontalHeader();
        for (int section = 0; section < header.count(); ++section) {
            if (list.model()->headerData(section, Qt::Horizontal) == label) {
                QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                                  {header.sectionViewportPosition(section) + 20, 5});
            }
        }
    }

    std::shared_ptr<const ResultSet> results = sixResults();
    ExploreView view;
    Plot& scatter = child<Plot>(view);
    ParallelPlot& parallel = child<ParallelPlot>(view);
    ResultList& list = child<ResultList>(view);
    QAbstractItemModelTester tester{list.model(), QAbstractItemModelTester::FailureReportingMode::Fatal};
};

TEST_F(ExploreViewTest, TheScatterShowsTheFrontFloatTheBudgetAndTheCurrentDesign) {
    pick(child<QComboBox>(view, "xColumn"), "LUT");
    view.setGuides({parseBudget("lut=20k"), targetOf({}), madeUpResult(9, 16, 0.93, 6000).outcome});
    EXPECT_THAT(series("Pareto").points, ElementsAre(QPointF(1000, 0.8), QPointF(2000, 0.9), QPointF(8000, 0.94)));
    EXPECT_EQ(ruleAt("Float"), 0.95);
    EXPECT_EQ(ruleAt("LUT budget"), 20000);
    EXPECT_GT(scatter.plot().x.high, 20000);
    EXPECT_THAT(series("Current").points, ElementsAre(QPointF(6000, 0.93)));
    EXPECT_THAT(scatter.plot().x.title.toStdString(), HasSubstr("estimated"));
    EXPECT_TRUE(scatter.plot().x.logarithmic);
    child<QCheckBox>(view, "logX").click();
    EXPECT_FALSE(scatter.plot().x.logarithmic);
}

TEST_F(ExploreViewTest, TheScatterHasATitleTheLimitAndLabelsWithErrorBars) {
    view.setGuides({.modelName = "tagger", .margins = {{2, {{"auc", 0.01}}}}});
    EXPECT_EQ(scatter.plot().title, "tagger: AUC against Area");
    QTest::keyClicks(&child<QLineEdit>(view, "plotTitle"), "Mine");
    EXPECT_EQ(scatter.plot().title, "Mine");
    QTest::keyClicks(&child<QLineEdit>(view, "lossLimit"), "0.5%");
    EXPECT_EQ(ruleAt("Limit"), 0.95 - 0.005);
    pick(child<QComboBox>(view, "yColumn"), "AUC loss");
    EXPECT_EQ(ruleAt("Limit"), 0.005);
    list.choose(1);
    const auto labelled = std::ranges::find(scatter.plot().series, QStringList{"<b>mine</b>"}, &PlotSeries::labels);
    ASSERT_NE(labelled, scatter.plot().series.end());
    EXPECT_THAT(labelled->errors, ElementsAre(QPointF(0, 0.01)));
    EXPECT_THAT(labelText(view, "mattered"), HasSubstr("Sweep 1: AUC loss depends on"));
}

TEST_F(ExploreViewTest, ColumnsGrowForNumbersThatComeInLater) {
    std::vector<Result> rows{madeUpResult(1, 4, 0.8, 1000), madeUpResult(2, 6, 0.9, 2000)};
    show(madeUpSet(rows));
    rows[1].outcome.figures.ii = 123456789012;
    show(madeUpSet(rows));
    for (int column = 1; column < list.model()->columnCount(); ++column) {
        EXPECT_GE(list.columnWidth(column), list.sizeHintForIndex(list.model()->index(1, column)).width()) << column;
    }
}

TEST_F(ExploreViewTest, AnyColumnCanBeAnAxisOrTheColour) {
    for (const char* name : {"xColumn", "yColumn", "colourColumn"}) {
        auto& box = child<QComboBox>(view, name);
        for (int i = 0; i < box.count(); ++i) {
            pick(box, box.itemText(i));
            EXPECT_LT(scatter.plot().x.low, scatter.plot().x.high) << box.itemText(i).toStdString();
            EXPECT_LT(scatter.plot().y.low, scatter.plot().y.high) << box.itemText(i).toStdString();
        }
    }
    pick(child<QComboBox>(view, "colourColumn"), "strategy");
    const QList<QColor> colours = scatter.plot().series[1].pointColors;
    EXPECT_EQ(colours[0], series("latency").color);
    EXPECT_EQ(colours[1], series("resource").color);
    EXPECT_NE(colours[0], colours[1]);
}

TEST_F(ExploreViewTest, AllThreeViewsShareOneSelectionAndADoubleClickAdopts) {
    const QSignalSpy adoptions(&view, &ExploreView::adoptRequested);
    QTest::mouseClick(scatter.viewport(), Qt::LeftButton, {}, scatter.positionOf({0.002, 0.9}));
    EXPECT_THAT(list.chosenRows(), ElementsAre(1));
    EXPECT_TRUE(view.commands().adopt->isEnabled());
    EXPECT_FALSE(view.commands().compare->isEnabled());
    const QPoint onLine = (parallel.positionOf("bits", 4) + parallel.positionOf("strategy", 0)) / 2;
    QTest::mouseClick(&parallel, Qt::LeftButton, Qt::ControlModifier, onLine);
    EXPECT_THAT(view.selectedRows(), ElementsAre(0, 1));
    EXPECT_TRUE(view.commands().compare->isEnabled());
    QTest::mouseDClick(scatter.viewport(), Qt::LeftButton, {}, scatter.positionOf({0.008, 0.94}));
    ASSERT_EQ(adoptions.size(), 1);
    EXPECT_EQ(adoptions[0][0], 3);
    list.choose(4);
    EXPECT_FALSE(view.commands().adopt->isEnabled());
}

TEST_F(ExploreViewTest, ABrushFiltersTheTableAndTheScatterUntilItsAxisIsClicked) {
    QTest::mousePress(&parallel, Qt::LeftButton, {}, parallel.positionOf("bits", 5));
    QTest::mouseRelease(&parallel, Qt::LeftButton, {}, parallel.positionOf("bits", 9));
    EXPECT_EQ(list.model()->rowCount(), 2);
    EXPECT_THAT(scatter.plot().series[1].points, ElementsAre(QPointF(0.002, 0.9), QPointF(0.003, 0.85)));
    QTest::mouseClick(&parallel, Qt::LeftButton, {}, parallel.positionOf("bits", 12));
    EXPECT_EQ(list.model()->rowCount(), 6);
}

TEST_F(ExploreViewTest, SortingAndNewResultsKeepTheSelectionAndResetNothing) {
    list.choose(1);
    const QSignalSpy resets(list.model(), &QAbstractItemModel::modelReset);
    clickHeader("AUC");
    EXPECT_THAT(view.view()->listed, ElementsAre(5, 3, 1, 2, 0, 4));
    clickHeader("AUC");
    EXPECT_THAT(view.view()->listed, ElementsAre(0, 2, 1, 3, 5, 4));
    std::vector<Result> more{madeUpResult(7, 3, 0.6, 700)};
    for (const auto& row : results->table.rows()) {
        more.push_back(*row);
    }
    show(madeUpSet(more));
    EXPECT_THAT(view.selectedRows(), ElementsAre(2));
    EXPECT_EQ(list.currentIndex().row(), 3);
    EXPECT_THAT(resets, IsEmpty());
}

TEST_F(ExploreViewTest, FiltersByQueryAndBySweep) {
    auto& filter = child<QLineEdit>(view, "filter");
    QTest::keyClicks(&filter, "loss<0.06");
    EXPECT_EQ(labelText(view, "count"), "2 of 6");
    QTest::keyClicks(&filter, " luts>1");
    EXPECT_THAT(labelText(view, "filterProblem"), HasSubstr("'lut'"));
    auto& menu = child<QMenu>(view, "sweepMenu");
    emit menu.aboutToShow();
    EXPECT_EQ(menu.actions()[1]->text().toStdString(), "2: R&&D (3 of 9)");
    menu.actions()[1]->trigger();
    EXPECT_THAT(view.view()->listed, ElementsAre(0, 1, 2));
}

TEST_F(ExploreViewTest, ANameIsNeverMarkup) {
    const std::string tip = list.model()->index(1, 0).data(Qt::ToolTipRole).toString().toStdString();
    EXPECT_THAT(tip, HasSubstr("&lt;b&gt;mine"));
    EXPECT_THAT(tip, Not(HasSubstr("<b>")));
}

TEST_F(ExploreViewTest, WithoutResultsItSaysWhatToDo) {
    list.choose(1);
    show(madeUpSet({}));
    EXPECT_TRUE(child<QLabel>(view, "advice").isVisible());
    EXPECT_THAT(labelText(view, "advice"), HasSubstr("Sweep"));
    EXPECT_FALSE(view.commands().adopt->isEnabled());
    EXPECT_FALSE(view.commands().saveTable->isEnabled());
}

TEST(SweepDialog, StartsWithBitsReuseAndStrategyAndCountsThePoints) {
    const DigitsProject digits;
    SweepDialog dialog(digits.model);
    EXPECT_EQ(dialog.spec().title(), "bits × reuse × strategy");
    dialog.setPace({.emulationSeconds = 4, .estimateSeconds = 0}, 2);
    EXPECT_EQ(labelText(dialog, "forecast"), "195 points, about 26 s on this machine");
    child<QCheckBox>(dialog, "random").click();
    EXPECT_EQ(pointCount(dialog.spec()), 100);
    child<QLineEdit>(dialog, "values").setText("4:x");
    EXPECT_THAT(labelText(dialog, "forecast"), HasSubstr("FIRST:LAST"));
    EXPECT_FALSE(child<QPushButton>(dialog, "startSweep").isEnabled());
}

TEST(SweepDialog, EverySettingCanBeVariedFromItsExample) {
    const DigitsProject digits;
    SweepDialog dialog(digits.model);
    child<QAbstractButton>(dialog, "removeAxis", 2).click();
    child<QAbstractButton>(dialog, "removeAxis", 1).click();
    auto& knob = child<QComboBox>(dialog, "knob");
    for (int i = 0; i < knob.count(); ++i) {
        knob.setCurrentIndex(i);
        EXPECT_TRUE(child<QPushButton>(dialog, "startSweep").isEnabled()) << labelText(dialog, "forecast");
    }
}

TEST(SweepDialog, ChosenLayersOutlastTheSelection) {
    const DigitsProject digits;
    const std::vector<Scope> layers{Scope::layer(digits.model->layers[1].name),
                                    Scope::layer(digits.model->layers[2].name)};
    SweepDialog dialog(digits.model);
    dialog.setContext({}, {1, 2}, false);
    child<QComboBox>(dialog, "scope").setCurrentIndex(1);
    EXPECT_EQ(dialog.spec().axes[0].scopes, layers);
    dialog.setContext({}, {}, false);
    EXPECT_EQ(dialog.spec().axes[0].scopes, layers);
    pick(child<QComboBox>(dialog, "knob"), QString::fromStdString(knobOf(knobs::clock).label));
    EXPECT_THAT(dialog.spec().axes[0].scopes, IsEmpty());
}

TEST(SweepDialog, ChecksAndRemembersWhatItAsksOfSlurm) {
    const DigitsProject digits;
    SweepDialog dialog(digits.model);
    dialog.setContext({}, {}, true);
    child<QCheckBox>(dialog, "onSlurm").click();
    EXPECT_THAT(labelText(dialog, "forecast"), HasSubstr("save the project first"));
    dialog.setContext({}, {}, false);
    child<QLineEdit>(dialog, "time").setText("2h");
    EXPECT_THAT(labelText(dialog, "forecast"), HasSubstr("HOURS"));
    child<QLineEdit>(dialog, "time").setText("2:00:00");
    child<QLineEdit>(dialog, "options").setText("--account=a \"--comment=two words\"");
    dialog.accept();

    const SweepDialog later(digits.model);
    child<QCheckBox>(later, "onSlurm").click();
    EXPECT_EQ(later.cluster().value().request,
              (SlurmRequest{.time = "2:00:00", .options = {"--account=a", "--comment=two words"}}));
}

TEST(SearchDialog, TurnsItsFieldsIntoAGoal) {
    SearchDialog dialog({&metricOf("auc"), &metricOf("mae")}, {{"auc", 0.95}, {"mae", 7}});
    SearchGoal usual{.limits = {{"auc"}}};
    usual.base.setByHand(Scope::layer("fc1"), knobs::reuse, 2);
    dialog.setUsualGoal(usual);
    EXPECT_EQ(dialog.goal().title(), "least area, auc loss ≤ 0.002");
    EXPECT_EQ(dialog.goal().base, usual.base);
    EXPECT_THAT(labelText(dialog, "kept"), ::testing::AllOf(HasSubstr("II stays"), HasSubstr("fc1:reuse")));
    dialog.setUsualGoal({.limits = usual.limits, .budget = parseBudget("ii=4")});
    pick(child<QComboBox>(dialog, "metric"), "MAE");
    child<QCheckBox>(dialog, "latency").click();
    EXPECT_EQ(dialog.goal().title(), "least area and latency, mae loss ≤ 0.07, ii=4");
    EXPECT_THAT(labelText(dialog, "kept"), HasSubstr("varied too"));

    child<QPushButton>(dialog, "addLimit").click();
    dialog.findChildren<QLineEdit*>("maxLoss").at(1)->setText("0.5%");
    child<QLineEdit>(dialog, "latency").setText("75 ns");
    child<QCheckBox>(dialog, "match").click();
    EXPECT_EQ(dialog.goal().title(), "least area and latency, mae loss ≤ 0.07, auc loss ≤ 0.005, latency=75ns,ii=4");
    EXPECT_EQ(dialog.goal().base.resolve(knobs::match).value, Setting("hls4ml"));
    dialog.findChildren<QAbstractButton*>("removeLimit").at(1)->click();
    EXPECT_EQ(dialog.goal().limits.size(), 1U);

    child<QLineEdit>(dialog, "maxLoss").setText("0,1");
    EXPECT_THAT(labelText(dialog, "problem"), HasSubstr("not a number"));
    child<QLineEdit>(dialog, "maxLoss").clear();
    EXPECT_FALSE(child<QPushButton>(dialog, "startSearch").isEnabled());
    child<QComboBox>(dialog, "kind").setCurrentIndex(1);
    EXPECT_TRUE(dialog.goal().wholeFront);
    EXPECT_TRUE(child<QPushButton>(dialog, "startSearch").isEnabled());
}

} // namespace
} // namespace lutra::testing
