#include "core/workbench/diagnose.hpp"
#include "tests/support/digits_project.hpp"
#include "widgets/diagnose/findings_panel.hpp"
#include "widgets/diagnose/fit_dialog.hpp"
#include "widgets/diagnose/graph_marks.hpp"
#include "widgets/diagnose/layer_rows.hpp"
#include "widgets/diagnose/type_histogram.hpp"

#include <QLabel>
#include <QPushButton>
#include <QTest>

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// The dense digits example, in which the results of fc1 wrap.
Workbench wrappingDigits() {
    Workbench bench = Workbench::open(DigitsProject::example("model.keras"));
    bench.loadData({.inputs = {{DigitsProject::example("x.npy")}}});
    Design design;
    design.setByHand(Scope::layer("fc1"), knobs::result, FixedType{12, 1});
    bench.setDesign(design);
    return bench;
}

TEST(LayerRows, CopiesNamesAsText) {
    LayerRows rows({{"Layer"}, {"Cost"}});
    rows.setRows({{0, {{"=cmd\t1"}, {"-2", -2}}}});
    EXPECT_EQ(rows.toText(), "Layer\tCost\n'=cmd 1\t-2\n");
}

TEST(FindingsPanel, OffersTheFixOfTheWrapThatTheGraphMarks) {
    const Workbench bench = wrappingDigits();
    const auto diagnosis = std::make_shared<const Diagnosis>(diagnoseDesign(bench));
    FindingsPanel panel;
    panel.setDiagnosis(diagnosis);
    std::vector<int> fixed;
    QObject::connect(&panel, &FindingsPanel::fixRequested,
                     [&](const Finding& finding) { fixed.push_back(finding.layer); });
    panel.findChild<QPushButton*>("fix0")->click();
    EXPECT_THAT(fixed, ElementsAre(bench.model().find("fc1")));
    EXPECT_EQ(badgesOf(*diagnosis).at(0).layer, bench.model().find("fc1"));
}

TEST(FitDialog, CanBeAppliedOnceItHasAProposalAndNamesTheLocks) {
    const Workbench bench = wrappingDigits();
    FitDialog dialog({});
    const auto* apply = dialog.findChild<QPushButton*>("applyFit");
    EXPECT_FALSE(apply->isEnabled());
    dialog.setProposal(bench.model(), proposeAndScoreFit(bench, {dialog.options()}));
    EXPECT_TRUE(apply->isEnabled());
    QString labels;
    for (const QLabel* label : dialog.findChildren<QLabel*>()) {
        labels += label->text();
    }
    EXPECT_THAT(labels.toStdString(), HasSubstr("left as they are: fc1:result"));
}

TEST(TypeHistogram, TheKeysMoveTheWindowItsLimitAndItsStep) {
    TypeHistogram histogram;
    histogram.setTrace(std::make_shared<const TypeTrace>());
    histogram.setType({8, 3});
    std::vector<std::string> edits;
    QObject::connect(&histogram, &TypeHistogram::typeEdited,
                     [&](const FixedType& type) { edits.push_back(toShortString(type)); });
    QTest::keyClick(&histogram, Qt::Key_Right);
    QTest::keyClick(&histogram, Qt::Key_Right, Qt::ShiftModifier);
    QTest::keyClick(&histogram, Qt::Key_Left, Qt::ControlModifier);
    EXPECT_THAT(edits, ElementsAre("<8,4>", "<9,5>", "<10,5>"));
}

} // namespace
} // namespace lutra::testing
