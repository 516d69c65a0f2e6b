#include "core/project/store/project.hpp"
#include "tests/app/window/support/window_fixture.hpp"
#include "widgets/data/replacement_dialog.hpp"

#include <QMenu>
#include <QTableWidget>
#include <QUndoStack>

namespace lutra::testing {
namespace {

class ReplacingInTheWindow : public WindowTest {
protected:
    void replaceBy(std::string_view file) {
        prompts.paths = {fixture(file)};
        trigger("replaceModel");
        settle();
    }
    bool showsRetrained() const { return document().model().find("hidden") != noLayer; }
};

TEST_F(ReplacingInTheWindow, IsAnEditThatShowsBeforeAndAfterAndCanBeTakenBack) {
    openExample();
    Design design = document().design();
    design.set(Scope::layer("fc2"), knobs::reuse, 4);
    document().setDesign(design, "Reuse");
    document().select({3});
    settle();

    replaceBy("projects/retrained.keras");
    EXPECT_TRUE(showsRetrained());
    EXPECT_EQ(document().freshness(), Document::Freshness::Current);
    const QTableWidget* table = find<ReplacementDialog>().findChild<QTableWidget*>();
    EXPECT_EQ(table->item(1, 0)->text(), "Current design");
    EXPECT_TRUE(table->item(1, 1)->text().endsWith(
        QString::number(document().evaluation().fixedScores.at("auc").value, 'f', 4)));

    document().undoStack().undo();
    settle();
    EXPECT_EQ(document().design(), design);
    EXPECT_FALSE(showsRetrained());
    document().undoStack().redo();
    settle();
    prompts.paths = {scratch / "p.lutra"};
    trigger("saveAs");

    restart();
    openFiles({scratch / "p.lutra"});
    EXPECT_TRUE(showsRetrained());
    find<QMenu>("earlierModels").actions().at(0)->trigger();
    settle();
    EXPECT_EQ(document().design(), design);
    EXPECT_TRUE(document().isModified());
    EXPECT_EQ(errors(), "");
}

TEST_F(ReplacingInTheWindow, AsksBeforeItLeavesDataThatDoesNotFit) {
    openExample();
    prompts.answers = {"Cancel", "Replace Without Data"};
    replaceBy("keras/keras2/sequential_keras/model.keras");
    EXPECT_EQ(document().state().model, firstModel);
    replaceBy("keras/keras2/sequential_keras/model.keras");
    EXPECT_EQ(document().state().model, 2);
    EXPECT_FALSE(document().hasData());
}

} // namespace
} // namespace lutra::testing
