#include "core/project/store/project.hpp"
#include "tests/app/window/support/window_fixture.hpp"
#include "widgets/design/scoreboard.hpp"
#include "widgets/estimate/estimate_panel.hpp"
#include "widgets/plot/plot.hpp"

#include <QDialog>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QTableWidget>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

class Estimating : public WindowTest {
protected:
    enum Column { Value = 1, Range, OfPart, OfBudget, Verdict };

    Estimating() {
        qputenv("XDG_CONFIG_HOME", (scratch / "config").string().c_str());
        openFiles({exampleFile("digits-dense/model.keras")});
        window->showPanel(&panel());
    }
    ~Estimating() override { qputenv("XDG_CONFIG_HOME", configHome_); }

    EstimatePanel& panel() const { return find<EstimatePanel>(); }
    QTableWidget& table(const char* name) const { return *panel().findChild<QTableWidget*>(name); }
    std::string cell(Figure figure, Column column) const {
        return table("totals").item(static_cast<int>(figure), column)->text().toStdString();
    }
    /// The dialog that an action opens.
    QDialog& open(const char* action) {
        trigger(action);
        return *window->findChildren<QDialog*>(Qt::FindDirectChildrenOnly).back();
    }
    void set(const char* knob, const char* value) {
        Design design = document().design();
        design.setEverywhere(knob, parseSetting(knob, value));
        document().setDesign(design, "Edit");
    }

private:
    QByteArray configHome_ = qgetenv("XDG_CONFIG_HOME");
};

TEST_F(Estimating, ThePanelFollowsEditsAndNamesTheLayerThatSetsTheIi) {
    EXPECT_EQ(cell(Figure::Lut, Value), std::to_string(document().evaluation().estimate->hls.total.lut));
    set(knobs::strategy, "resource");
    set(knobs::reuse, "8");
    EXPECT_FALSE(table("totals").isEnabled()) << "the figures are of the old design";
    settle();
    EXPECT_TRUE(table("totals").isEnabled());
    EXPECT_THAT(cell(Figure::Ii, Value), ::testing::StartsWith("8 cycles"));
    EXPECT_THAT(cell(Figure::Ii, Verdict), HasSubstr("set by"));

    table("layers").selectRow(1);
    ASSERT_EQ(document().selection().size(), 1U);
    EXPECT_EQ(document().model().layers[document().selection().front()].name,
              table("layers").item(1, 0)->text().toStdString());
}

TEST_F(Estimating, UnderVerilogAQuickCountComesFirst) {
    set(knobs::precision, "<5,3>");
    settle();
    QStringList headings;
    QObject listener;
    QObject::connect(&document(), &Document::evaluated, &listener,
                     [&] { headings += table("totals").horizontalHeaderItem(Value)->text(); });
    set(knobs::backend, "verilog");
    settle();
    headings.removeDuplicates();
    EXPECT_EQ(headings.join(", ").toStdString(), "Estimate, Quick count, Count");
    EXPECT_EQ(cell(Figure::Lut, Value), std::to_string(document().bench().estimate().estimate->hls.total.lut));
}

TEST_F(Estimating, ARefusalOfTheVerilogBackEndKeepsTheSettings) {
    openFiles({fixture("onnx/saved-residual.onnx")});
    set(knobs::ioType, "stream");
    set(knobs::fifoDepth, "2");
    set(knobs::reuse, "9");
    set(knobs::backend, "verilog");
    settle();
    EXPECT_EQ(table("totals").rowCount(), 0);
    EXPECT_THAT(find<Scoreboard>().findChild<QLabel*>("problem")->text().toStdString(), HasSubstr("cannot be built"));
    EXPECT_EQ(document().freshness(), Document::Freshness::Current);
    EXPECT_EQ(document().evaluation().schedule->target.io, IoType::Stream);
}

TEST_F(Estimating, AllTotalsAreInViewInASmallWindow) {
    settle();
    EXPECT_EQ(table("totals").visibleRegion().boundingRect(), table("totals").rect());
    EXPECT_LE(table("totals").horizontalHeader()->length(), table("totals").viewport()->width());
}

TEST_F(Estimating, ABudgetIsOneUndoStep) {
    QDialog& dialog = open("editBudget");
    dialog.findChild<QLineEdit*>("lut")->setText("1k");
    dialog.accept();
    EXPECT_THAT(cell(Figure::Lut, OfBudget), HasSubstr("of 1000"));
    EXPECT_THAT(cell(Figure::Lut, Verdict), HasSubstr("budget"));
    trigger("undo");
    EXPECT_EQ(cell(Figure::Lut, OfBudget), "");
}

TEST_F(Estimating, AUsersPartGivesAnUnknownOneItsSize) {
    set(knobs::part, "xcmine");
    settle();
    EXPECT_EQ(cell(Figure::Lut, OfPart), "");
    QDialog& dialog = open("addPart");
    EXPECT_EQ(dialog.findChild<QLineEdit*>("name")->text(), "xcmine");
    for (const char* resource : {"lut", "ff", "dsp", "bram18"}) {
        dialog.findChild<QSpinBox*>(resource)->setValue(100);
    }
    dialog.accept();
    settle();
    EXPECT_EQ(cell(Figure::Lut, Verdict), "exceeds the part");
}

TEST_F(Estimating, AReportCorrectsTheEstimateAndIsPlotted) {
    const auto estimated = static_cast<double>(document().uncorrectedEstimate()->hls.total.lut);
    document().project()->addReport(
        "csynth.xml", "<profile><AreaEstimates><Resources><LUT>4321</LUT></Resources></AreaEstimates></profile>",
        document().design(), *document().uncorrectedEstimate());
    emit document().reportsChanged();
    settle();
    EXPECT_EQ(cell(Figure::Lut, Value), "4321");
    EXPECT_THAT(panel().findChild<QLabel*>("heading")->text().toStdString(), HasSubstr("corrected by 1 report"));
    find<QPushButton>("compareReports").click();
    const Plot& plot = *panel().findChild<Plot*>();
    EXPECT_TRUE(plot.isVisible());
    EXPECT_EQ(plot.plot().series.at(0).points.front(), QPointF(estimated, 4321));
}

} // namespace
} // namespace lutra::testing
