// The Verilog back end in the window, with the real Verilator and Yosys.
#include "app/window/document.hpp"
#include "core/base/files.hpp"
#include "core/hardware/export/listing.hpp"
#include "core/project/store/project.hpp"
#include "tests/app/window/support/window_fixture.hpp"
#include "widgets/code/reports_panel.hpp"
#include "widgets/code/run_panel.hpp"
#include "widgets/code/source_view.hpp"

#include <QComboBox>
#include <QLabel>
#include <QTreeWidget>
#include <QUndoStack>
#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

class VerilogInTheWindow : public WindowTest {
protected:
    VerilogInTheWindow() {
        openFiles({sourceFolder() / "tests/fixtures/onnx/saved-qonnx-mlp.onnx"});
        backend().setCurrentText("Verilog");
        settle();
    }

    QComboBox& backend() const { return find<QComboBox>("backendChoice"); }
    std::string statusOf(const char* panel) const {
        return find<RunPanel>(panel).findChild<QLabel*>("runStatus")->text().toStdString();
    }

    const std::filesystem::path folder = scratch / "out";
};

TEST_F(VerilogInTheWindow, TheChoiceIsAnUndoStepAndTheCodeTabShowsWhatIsExported) {
    prompts.paths.push_back(folder);
    trigger("exportFirmware");
    settle();
    EXPECT_THAT(offers(), HasSubstr("Exported to"));

    const auto& source = find<SourceView>();
    const LayerId last = document().model().outputs.front().layer;
    document().select({last});
    window->showTab(Shell::Tab::Code);
    ASSERT_TRUE(waitUntil([&] { return find<QLabel>("codeStatus").text().contains("is the module"); }));
    EXPECT_NE(source.listing()->sectionOf(last), nullptr);
    EXPECT_EQ(source.listing()->text(), readFile(folder / source.listing()->path()));

    document().undoStack().undo();
    EXPECT_EQ(backend().currentText(), "Vitis HLS");
    EXPECT_TRUE(waitUntil([&] { return source.listing()->path() == networkSourcePath; }));
}

TEST_F(VerilogInTheWindow, VerifyCanBeStoppedAndThenCountsTheCycles) {
    trigger("verify");
    emit find<RunPanel>("verificationPanel").stopRequested();
    settle();
    EXPECT_THAT(statusOf("verificationPanel"), HasSubstr("Stopped"));

    trigger("verify");
    settle();
    EXPECT_THAT(
        statusOf("verificationPanel"),
        HasSubstr(fmt::format("in Verilator: latency {}, II 1", document().evaluation().estimate->hls.total.latency)));
}

TEST_F(VerilogInTheWindow, SynthesiseStoresYosyssCount) {
    prompts.paths.push_back(folder);
    trigger("synthesise");
    const auto* tree = find<ReportsPanel>().findChild<QTreeWidget*>();
    ASSERT_TRUE(waitUntil([&] { return tree->topLevelItemCount() == 1; })) << statusOf("synthesisPanel");
    EXPECT_EQ(tree->topLevelItem(0)->text(1), "Yosys synthesis; corrects nothing");
    EXPECT_EQ(document().project()->reports().front().design, document().design());
}

} // namespace
} // namespace lutra::testing
