#include "core/base/error.hpp"
#include "widgets/estimate/budget_dialog.hpp"
#include "widgets/estimate/estimate_panel.hpp"
#include "widgets/estimate/part_dialog.hpp"
#include "widgets/plot/plot.hpp"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QTableWidget>
#include <QTest>
#include <gmock/gmock.h>

namespace lutra {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Target smallTarget() {
    return {.part = {.name = "xc7z020", .lut = 10000, .ff = 20000, .dsp = 100, .bram18 = 50}, .clockNs = 5};
}

std::string labelText(const QWidget& widget, const char* name) {
    return widget.findChild<QLabel*>(name)->text().toStdString();
}

QPushButton* okButton(const QDialog& dialog) {
    return dialog.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok);
}

class EstimatePanelTest : public ::testing::Test {
protected:
    EstimatePanelTest() {
        Estimate estimate{.target = smallTarget(),
                          .hls = {.total = {20, 4, 9000, 1000, 120, 0},
                                  .low = {15, 4, 8000, 600, 120, 0},
                                  .high = {30, 4, 11000, 1700, 120, 0}},
                          .synthesis = {.total = {20, 4, 4500, 800, 120, 0}, .reports = 2},
                          .layers = {{1, {8, 4, 900, 400, 100, 0}}, {2, {12, 1, 8100, 600, 20, 0}}},
                          .limitingLayer = 1,
                          .notes = {"The calibration has no Versal design"}};
        panel.setEstimate(
            std::make_shared<Model>(Model{.layers = {{.name = "x"}, {.name = "<b>fc1"}, {.name = "fc2"}}}),
            std::make_shared<Estimate>(std::move(estimate)));
        panel.resize(1000, 500);
        panel.show();
    }

    QTableWidget* table(const char* name) const { return panel.findChild<QTableWidget*>(name); }

    std::vector<std::string> row(const char* name, int index) const {
        std::vector<std::string> cells;
        for (int column = 0; column < table(name)->columnCount(); ++column) {
            if (!table(name)->isColumnHidden(column)) {
                cells.push_back(table(name)->item(index, column)->text().toStdString());
            }
        }
        return cells;
    }

    EstimatePanel panel;
};

TEST_F(EstimatePanelTest, ShowsTotalsAgainstPartAndBudget) {
    panel.setBudget(parseBudget("latency=200ns"));
    EXPECT_THAT(row("totals", 0), ElementsAre("Latency", "20 cycles, 100 ns", "15 to 30", "", "50% of 40", ""));
    EXPECT_EQ(row("totals", 1).back(), "set by <b>fc1");
    EXPECT_THAT(row("totals", 2), ElementsAre("LUT", "9000", "8000 to 11000", "90%", "", "may exceed the part"));
    EXPECT_EQ(row("totals", 4).back(), "exceeds the part");
    EXPECT_THAT(labelText(panel, "notes"), HasSubstr("Versal"));
    EXPECT_THAT(table("totals")->toolTip().toStdString(), HasSubstr("not been through Vitis"));
}

TEST_F(EstimatePanelTest, NamesTheStageThatItShows) {
    EXPECT_THAT(labelText(panel, "heading"), HasSubstr("Estimate of the HLS report: xc7z020 at 5 ns"));
    panel.findChild<QComboBox*>("stage")->setCurrentIndex(1);
    EXPECT_THAT(labelText(panel, "heading"), HasSubstr("after logic synthesis, corrected by 2 reports"));
    EXPECT_EQ(row("totals", 2)[1], "4500");
}

TEST_F(EstimatePanelTest, LayersSortByNumberAndShareTheSelection) {
    std::vector<std::vector<LayerId>> edits;
    QObject::connect(&panel, &EstimatePanel::selectionEdited, [&](const auto& layers) { edits.push_back(layers); });
    QTableWidget* layers = table("layers");
    EXPECT_THAT(row("layers", 0), ElementsAre("<b>fc1", "8", "4", "900", "400", "100", "0"));
    layers->sortByColumn(3, Qt::DescendingOrder);
    EXPECT_EQ(row("layers", 0).front(), "fc2");

    panel.setSelection({1});
    EXPECT_TRUE(layers->item(1, 0)->isSelected());
    EXPECT_TRUE(edits.empty());
    QTest::mouseClick(layers->viewport(), Qt::LeftButton, {}, layers->visualItemRect(layers->item(0, 0)).center());
    EXPECT_THAT(edits, ElementsAre(ElementsAre(2)));
}

TEST_F(EstimatePanelTest, EmptiesWithoutAnEstimate) {
    panel.setEstimate(nullptr, nullptr);
    EXPECT_EQ(table("totals")->rowCount() + table("layers")->rowCount(), 0);
}

TEST_F(EstimatePanelTest, PlotsEachReportedFigure) {
    panel.setComparisons({{.label = "first", .estimated = {20, 4, 9000}, .reported = {.latency = 25, .lut = 7000}}});
    const PlotData& plot = panel.findChild<Plot*>()->plot();
    ASSERT_EQ(plot.series.size(), 2);
    EXPECT_EQ(plot.series[1].points.front(), QPointF(9000, 7000));
    EXPECT_EQ(plot.series[1].describe(0).toStdString(), "first (HLS report)\nLUT: estimated 9000, reported 7000");
}

TEST(BudgetDialog, RefusesALimitThatItCannotRead) {
    const BudgetDialog dialog(parseBudget("dsp=50%"), smallTarget());
    auto* latency = dialog.findChild<QLineEdit*>("latency");
    QTest::keyClicks(latency, "30%");
    EXPECT_FALSE(okButton(dialog)->isEnabled());
    EXPECT_THAT(labelText(dialog, "problem"), HasSubstr("not a limit on Latency"));
    latency->setText("0.1 us");
    EXPECT_TRUE(okButton(dialog)->isEnabled());
    EXPECT_EQ(toString(dialog.budget()), "latency=100ns,dsp=50%");
    dialog.findChild<QPushButton*>("usual")->click();
    EXPECT_EQ(toString(dialog.budget()), "latency=100ns,lut=70%,ff=50%,dsp=80%,bram18=80%");
}

TEST(PartDialog, StaysOpenUntilThePartIsSaved) {
    std::vector<Part> saved;
    PartDialog dialog({}, [&](const Part& part) {
        if (part.lut == 0) {
            fail("it needs LUTs");
        }
        saved.push_back(part);
    });
    dialog.show();
    QTest::keyClicks(dialog.findChild<QLineEdit*>("name"), "xc7a35tcpg236-1");
    okButton(dialog)->click();
    EXPECT_TRUE(dialog.isVisible());
    EXPECT_EQ(labelText(dialog, "problem"), "it needs LUTs");
    dialog.findChild<QSpinBox*>("lut")->setValue(20800);
    okButton(dialog)->click();
    EXPECT_FALSE(dialog.isVisible());
    EXPECT_THAT(saved, ElementsAre(Part{.name = "xc7a35tcpg236-1", .family = DspFamily::Dsp48E1, .lut = 20800}));
}

} // namespace
} // namespace lutra
