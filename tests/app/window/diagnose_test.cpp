#include "core/read/data/array_files.hpp"
#include "core/run/metrics/label_matching.hpp"
#include "tests/app/window/support/window_fixture.hpp"
#include "widgets/diagnose/diagnose_view.hpp"
#include "widgets/diagnose/findings_panel.hpp"
#include "widgets/diagnose/layer_rows.hpp"
#include "widgets/diagnose/range_chart.hpp"
#include "widgets/diagnose/sensitivity_view.hpp"
#include "widgets/diagnose/type_histogram.hpp"
#include "widgets/plot/plot.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>
#include <QTableWidget>
#include <QTest>
#include <QUndoStack>

namespace lutra::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Diagnosing : public WindowTest {
protected:
    /// The first layer with weights.
    static constexpr LayerId hidden = 1;

    std::string nameOfHidden() const { return document().model().layers[hidden].name; }
    FixedType typeOf(const char* knob) const {
        return std::get<FixedType>(document().evaluation().plan->findSetting(hidden, knob)->value);
    }
    double score(const char* metric = "accuracy") const { return document().evaluation().fixedScores.at(metric).value; }
    std::string textOf(const char* label) const { return find<QLabel>(label).text().toStdString(); }

    void setType(const char* knob, const char* type) {
        Design design = document().design();
        design.set(Scope::layer(nameOfHidden()), knob, parseSetting(knob, type));
        document().setDesign(design, "Edit");
        settle();
    }
    /// The example, with a layer whose results wrap.
    void openBroken() {
        openExample();
        setType(knobs::result, "<12,1>");
    }
    void showTab() {
        window->showTab(Shell::Tab::Diagnose);
        settle();
    }
    void press(const char* button) {
        ASSERT_TRUE(waitUntil([&] { return find<QPushButton>(button).isEnabled(); })) << button;
        find<QPushButton>(button).click();
        settle();
    }
    /// The example's data.
    void attachByDialog() {
        emit window->dataRequested({exampleFile("digits-dense/x.npy"), exampleFile("digits-dense/y.npy")});
        QPushButton* use = find<QDialogButtonBox>().button(QDialogButtonBox::Ok);
        ASSERT_TRUE(waitUntil([&] { return use->isEnabled(); }));
        use->click();
        settle();
    }
};

TEST_F(Diagnosing, ASoundDesignRaisesNoAlarm) {
    openExample();
    EXPECT_EQ(find<FindingsPanel>().windowTitle(), "Findings");
    EXPECT_THAT(textOf("diagnoseSummary"), HasSubstr("No layer diverges"));
}

TEST_F(Diagnosing, AFindingNamesTheOverflowAndItsFixIsOneUndoStep) {
    openBroken();
    const Design broken = document().design();
    EXPECT_LT(score(), 0.7);
    auto& findings = *find<FindingsPanel>().findChild<QTableWidget*>();
    EXPECT_EQ(findings.item(0, 1)->text().toStdString(), nameOfHidden());
    EXPECT_THAT(findings.item(0, 2)->text().toStdString(), HasSubstr("wrap"));
    emit findings.cellClicked(0, 2);
    EXPECT_THAT(document().selection(), ElementsAre(hidden));

    press("fix0");
    EXPECT_GT(score(), 0.9);
    EXPECT_EQ(find<FindingsPanel>().windowTitle(), "Findings");
    trigger("undo");
    EXPECT_FALSE(findings.isEnabled()) << "findings of another design must not be applied";
    settle();
    EXPECT_EQ(document().design(), broken);
    EXPECT_TRUE(find<FindingsPanel>().windowTitle().contains("⚠"));
}

TEST_F(Diagnosing, TheTabMarksTheFirstDivergingLayerAndSharesTheSelection) {
    openBroken();
    showTab();
    EXPECT_THAT(textOf("diagnoseSummary"), HasSubstr(nameOfHidden() + " diverges first"));
    const auto& errors = find<Plot>("errorPlot");
    EXPECT_EQ(errors.plot().series.last().points.front().x(), hidden);
    EXPECT_THAT(find<Plot>("scatterPlot").plot().title.toStdString(), HasSubstr(nameOfHidden()));
    EXPECT_EQ(find<Plot>("rocPlot").plot().series.size(), 2 * 10);

    QTest::mouseClick(errors.viewport(), Qt::LeftButton, {}, errors.positionOf(errors.plot().series[0].points[2]));
    ASSERT_THAT(document().selection(), ElementsAre(2));
    EXPECT_THAT(find<Plot>("scatterPlot").plot().title.toStdString(), HasSubstr(document().model().layers[2].name));
    EXPECT_EQ(find<LayerRows>("errorRows").selectedItems().at(0)->text(0).toStdString(),
              document().model().layers[2].name);
    const int allTypes = find<RangeChart>().rowCount();
    find<DiagnoseView>().findChild<QCheckBox*>()->click();
    EXPECT_THAT(find<RangeChart>().rowCount(), ::testing::AllOf(::testing::Gt(0), ::testing::Lt(allTypes)));

    EXPECT_THAT(textOf("topFinding"), HasSubstr("wrap"));
    press("topFix");
    EXPECT_THAT(textOf("diagnoseSummary"), HasSubstr("No layer diverges"));
    EXPECT_FALSE(find<QPushButton>("topFix").isVisible());
}

TEST_F(Diagnosing, TheThresholdDecidesWhatIsCounted) {
    openBroken();
    showTab();
    const auto beyond = [&] { return find<LayerRows>("errorRows").topLevelItem(hidden)->text(6); };
    EXPECT_NE(beyond(), "0");
    find<QDoubleSpinBox>("threshold").setValue(1000);
    settle();
    EXPECT_EQ(beyond(), "0");
}

TEST_F(Diagnosing, AnExportedTraceCanServeAsTheReference) {
    openBroken();
    showTab();
    prompts.paths = {scratch / "trace.npz", scratch / "own.npz", exampleFile("digits-dense/x.npy")};
    trigger("exportTrace");
    settle();
    writeNpz(scratch / "own.npz", {{nameOfHidden(), readArray(scratch / "trace.npz", "fixed/" + nameOfHidden())}});
    const auto error = [&] { return find<LayerRows>("errorRows").topLevelItem(hidden)->text(1); };

    press("reference");
    EXPECT_EQ(error(), "0%");
    press("reference");
    EXPECT_NE(error(), "0%");
    press("reference");
    EXPECT_THAT(errors(), HasSubstr("x.npy"));
}

TEST_F(Diagnosing, DraggingTheWindowInTheInspectorEditsTheType) {
    openBroken();
    document().select({hidden});
    settle();
    auto& row = *find<QWidget>("inspector").findChild<QWidget*>(knobs::result);
    if (row.findChild<TypeHistogram*>() == nullptr) {
        row.findChild<QAbstractButton*>("expand")->click();
        settle();
    }
    auto* histogram = row.findChild<TypeHistogram*>();
    ASSERT_NE(histogram, nullptr);
    const QPoint to = histogram->positionOf(-3);
    QTest::mousePress(histogram, Qt::LeftButton, {}, histogram->positionOf(-5));
    QTest::mouseRelease(histogram, Qt::LeftButton, {}, to);
    settle();
    EXPECT_EQ(typeOf(knobs::result), (FixedType{12, 3}));
    QTest::keyClick(row.findChild<TypeHistogram*>(), Qt::Key_Right, Qt::ShiftModifier);
    settle();
    EXPECT_EQ(typeOf(knobs::result), (FixedType{13, 4}));
}

TEST_F(Diagnosing, FitShowsItsChangesFirstAndLeavesOutThoseDeclined) {
    openBroken();
    const Design broken = document().design();
    const FixedType weights = typeOf(knobs::weight);
    trigger("fitPrecision");
    find<QSpinBox>("weightBits").setValue(8);
    find<QSpinBox>("valueBits").setValue(10);
    ASSERT_TRUE(waitUntil([&] { return find<QPushButton>("applyFit").isEnabled(); }));
    EXPECT_EQ(document().design(), broken);

    auto& changes = *find<QPushButton>("applyFit").window()->findChild<LayerRows*>();
    EXPECT_THAT(changes.toText().toStdString(), HasSubstr("ap_fixed<12,1>\tap_fixed<10,"));
    const auto rows = changes.findItems(QString::fromStdString(knobLabel(knobs::weight)), Qt::MatchExactly, 1);
    ASSERT_FALSE(rows.isEmpty());
    rows.front()->setCheckState(changes.columnCount() - 1, Qt::Unchecked);
    ASSERT_TRUE(waitUntil([&] { return find<QPushButton>("applyFit").isEnabled(); }));
    QTest::keyClick(&find<QSpinBox>("valueBits"), Qt::Key_Return);
    settle();
    EXPECT_EQ(typeOf(knobs::result).width, 10);
    EXPECT_EQ(typeOf(knobs::weight), weights);
    EXPECT_GT(score(), 0.9);
    trigger("undo");
    EXPECT_EQ(document().design(), broken);
}

TEST_F(Diagnosing, FirstDataBringsATraceAndTheOfferOfAFit) {
    openFiles({exampleFile("digits-dense/model.keras")});
    showTab();
    EXPECT_THAT(textOf("diagnoseReason"), HasSubstr("Attach data"));
    EXPECT_TRUE(find<QPushButton>("diagnoseAttach").isVisible());
    attachByDialog();
    EXPECT_GT(score(), 0.9);
    EXPECT_TRUE(find<Plot>("errorPlot").isVisible());
    EXPECT_THAT(offers(), HasSubstr("fitted to this data"));
    acceptOffer();
    press("applyFit");
    EXPECT_EQ(typeOf(knobs::result).overflow, Overflow::Sat);

    trigger("undo");
    trigger("undo");
    settle();
    EXPECT_FALSE(document().hasData());
    EXPECT_FALSE(find<Plot>("errorPlot").isVisible());
}

TEST_F(Diagnosing, DataThatDoesNotFitIsRefusedInTheDialogAndChangesNothing) {
    openExample();
    const ProjectState before = document().state();
    writeNpy(scratch / "narrow.npy", Array({3}, {1, 2, 3, 4, 5, 6}));
    emit window->dataRequested({scratch / "narrow.npy"});
    ASSERT_TRUE(waitUntil([&] { return textOf("status").starts_with("This data cannot"); }));
    EXPECT_FALSE(find<QDialogButtonBox>().button(QDialogButtonBox::Ok)->isEnabled());
    find<QDialogButtonBox>().button(QDialogButtonBox::Cancel)->click();
    settle();
    EXPECT_EQ(document().state(), before);
}

TEST_F(Diagnosing, SensitivityRanksTheNarrowTypeFirstUntilTheNextEdit) {
    openExample();
    setType(knobs::weight, "<3,1,RND,SAT>");
    auto& view = find<SensitivityView>();
    auto& metric = *view.findChild<QComboBox*>();
    metric.setCurrentIndex(metric.findData("relative_error"));
    press("measureSensitivity");
    auto& rows = *view.findChild<LayerRows*>();
    rows.sortByColumn(3, Qt::DescendingOrder);
    EXPECT_EQ(rows.topLevelItem(0)->text(2), "<3,1> → <2,1>");
    EXPECT_EQ(find<QComboBox>("colourBy").currentText(), "Sensitivity");
    setType(knobs::weight, "<8,1>");
    EXPECT_EQ(rows.topLevelItemCount(), 0);
}

TEST_F(Diagnosing, FirstDataSettlesTheTypesOnceAndTheCommandDoesItAgain) {
    openFiles({exampleFile("digits-dense/model.keras")});
    const auto attachTimes = [&](double factor) {
        const Array x = readArray(exampleFile("digits-dense/x.npy"));
        std::vector<double> values = x.toVector();
        std::ranges::for_each(values, [&](double& value) { value *= factor; });
        const DataSource source{.inputs = {{scratch / fmt::format("{}.npy", factor)}}};
        writeNpy(source.inputs.front().path, Array(x.sampleShape(), std::move(values)));
        document().attachData(source, loadDataSet(source, document().model()), 0);
        settle();
    };
    attachTimes(100);
    const FixedType settled = typeOf(knobs::result);
    EXPECT_GT(settled.integer, 6);
    EXPECT_LT(score("relative_error"), 0.03);
    EXPECT_EQ(document().undoStack().count(), 1);

    attachTimes(1);
    EXPECT_EQ(typeOf(knobs::result), settled);
    trigger("settleTypes");
    settle();
    EXPECT_EQ(typeOf(knobs::result).integer, 6);
    trigger("undo");
    settle();
    EXPECT_EQ(typeOf(knobs::result), settled);
}

} // namespace
} // namespace lutra::testing
