#include "tests/app/window/support/window_fixture.hpp"
#include "tests/support/retrained_design.hpp"
#include "widgets/explore/compress_dialog.hpp"
#include "widgets/explore/compress_panel.hpp"
#include "widgets/plot/plot.hpp"

#include <QDoubleSpinBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QUndoStack>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

class CompressWindow : public WindowTest {
protected:
    void SetUp() override { openExample(); }

    std::string textOf(const char* label) const { return find<QLabel>(label).text().toStdString(); }
};

TEST_F(CompressWindow, FillsInTheFrontStopsAndAdoptsInOneUndoStep) {
    const Design before = document().design();
    trigger("compress");
    find<CompressDialog>().findChild<QLineEdit*>("firstLoss")->setText("much");
    EXPECT_FALSE(find<QPushButton>("startCompression").isEnabled());
    find<CompressDialog>().findChild<QLineEdit*>("firstLoss")->setText("0.02");
    find<CompressDialog>().findChild<QDoubleSpinBox*>("effort")->setValue(0.05);
    find<QPushButton>("startCompression").click();
    ASSERT_TRUE(waitUntil([&] { return find<QPushButton>("adoptCompressed").isEnabled(); })) << errors();
    find<QPushButton>("stopCompression").click();
    settle();
    EXPECT_THAT(textOf("compressionStatus"), HasSubstr("took no part"));
    EXPECT_THAT(textOf("compressedDesign"), HasSubstr("rows that differ most"));
    EXPECT_FALSE(find<CompressPanel>().findChild<Plot*>()->plot().series.front().points.isEmpty());
    EXPECT_EQ(document().design(), before);

    find<QPushButton>("adoptCompressed").click();
    settle();
    EXPECT_LE(document().evaluation().losses.at("auc").value, 0.02);
    EXPECT_THAT(textOf("projectSummary"), HasSubstr("retrained weights"));
    document().undoStack().undo();
    EXPECT_EQ(document().design(), before);
}

TEST_F(CompressWindow, WritesQonnxButNoHls4mlConfigAndGoesBack) {
    document().setDesign(retrainedDesign(document().model()), "Retrain");
    settle();
    prompts.paths = {scratch / "config.yml", scratch / "small.onnx"};
    trigger("exportFirmware4mlConfig");
    EXPECT_THAT(errors(), HasSubstr("QONNX"));
    EXPECT_FALSE(exists(scratch / "config.yml"));
    trigger("exportQonnx");
    settle();
    EXPECT_EQ(Workbench::open(scratch / "small.onnx").model().outputShapes(), document().model().outputShapes());

    trigger("originalWeights");
    EXPECT_FALSE(document().design().isRetrained());
    EXPECT_FALSE(find<QAction>("originalWeights").isEnabled());
}

} // namespace
} // namespace lutra::testing
