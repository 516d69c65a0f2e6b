#include "tests/app/window/support/window_fixture.hpp"
#include "widgets/graph/graph_view.hpp"
#include "widgets/graph/layer_finder.hpp"

#include <QApplication>
#include <QComboBox>
#include <QContextMenuEvent>
#include <QMenu>
#include <QTest>
#include <QUndoStack>

namespace lutra {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class GraphInWindow : public testing::WindowTest {
protected:
    GraphInWindow() { openExample(); }

    GraphView& view() const { return find<GraphView>(); }
    std::vector<LayerId> denseLayers() const {
        std::vector<LayerId> found;
        for (const Layer& layer : document().model().layers) {
            if (layer.kind == "Dense") {
                found.push_back(document().model().find(layer.name));
            }
        }
        return found;
    }
    void set(LayerId layer, const char* knob, const Setting& value) {
        Design design = document().design();
        design.set(Scope::layer(document().model().layers[layer].name), knob, value);
        document().setDesign(design, "Edit");
        settle();
    }
    std::string textOf(LayerId layer) const { return view().scene().cards[layer].spoken().toStdString(); }
};

TEST_F(GraphInWindow, SharesTheSelection) {
    QTest::mouseClick(&view(), Qt::LeftButton, {}, view().areaOf(1).center());
    EXPECT_THAT(document().selection(), ElementsAre(1));
    const LayerId last = denseLayers().back();
    document().select({last});
    EXPECT_THAT(view().scene().selection, ElementsAre(last));
    EXPECT_TRUE(view().rect().contains(view().areaOf(last)));
}

TEST_F(GraphInWindow, PadlocksOpenWithAClickInOneUndoStep) {
    const LayerId layer = denseLayers().front();
    const Scope scope = Scope::layer(document().model().layers[layer].name);
    Design design = document().design();
    design.setByHand(scope, knobs::weight, parseFixedType("<7,2>"));
    design.setByHand(scope, knobs::bias, parseFixedType("<7,2>"));
    design.setByHand(Scope::model(), knobs::reuse, 2);
    document().setDesign(design, "Edit");
    settle();
    view().goTo(layer);
    const auto clickPadlock = [&](int index) {
        const QRectF area = padlocksOf(view().scene(), layer, view().camera().zoom()).at(index).area;
        QTest::mouseClick(&view(), Qt::LeftButton, {}, view().camera().toView(area.center()).toPoint());
        settle();
    };
    EXPECT_THAT(textOf(layer), HasSubstr("w <7,2> locked"));
    clickPadlock(1);
    EXPECT_THAT(textOf(layer), ::testing::AllOf(HasSubstr("w <7,2>,"), HasSubstr("b <7,2> locked")));
    document().undoStack().undo();
    EXPECT_EQ(document().design(), design);
    clickPadlock(0);
    EXPECT_THAT(document().design().locks(), ElementsAre(Design::Key{Scope::model(), knobs::reuse}));
    trigger("unlockAll");
    EXPECT_TRUE(document().design().locks().empty());
    EXPECT_EQ(document().design().entries(), design.entries());
}

TEST_F(GraphInWindow, FollowsEditsWithoutMoving) {
    const LayerId layer = denseLayers().front();
    trigger("zoomIn");
    const QRect before = view().areaOf(layer);
    find<QComboBox>("colourBy").setCurrentText("Weight bits");
    set(layer, knobs::weight, parseFixedType("<7,2>"));
    set(layer, knobs::reuse, 4);
    EXPECT_THAT(textOf(layer), ::testing::AllOf(HasSubstr("w <7,2>"), HasSubstr("reuse 4")));
    ASSERT_NE(view().scene().entryOf(layer), nullptr);
    EXPECT_EQ(view().scene().entryOf(layer)->text.toStdString(), "7 bits");
    EXPECT_EQ(view().areaOf(layer).size(), before.size());
    EXPECT_LE((view().areaOf(layer).center() - before.center()).manhattanLength(), 1);
    document().undoStack().setIndex(0);
    settle();
    EXPECT_THAT(textOf(layer), Not(HasSubstr("w <7,2>")));
    EXPECT_FALSE(view().scene().cards[layer].isEdited);
}

TEST_F(GraphInWindow, GreysSettingsWhileTheDesignCannotBeBuilt) {
    window->showColouring("LUT");
    EXPECT_TRUE(view().scene().isColoured());
    Design design;
    design.set(Scope::model(), knobs::precision, parseFixedType("<120,60>"));
    document().setDesign(design, "Edit");
    settle();
    ASSERT_FALSE(document().evaluationError().isEmpty());
    EXPECT_TRUE(view().scene().isStale);
    EXPECT_FALSE(view().scene().isColoured());
    document().undoStack().undo();
    settle();
    EXPECT_FALSE(view().scene().isStale);
    EXPECT_TRUE(view().scene().isColoured());
}

TEST_F(GraphInWindow, ShowsOverflowAsColourAndBadge) {
    const LayerId layer = denseLayers().front();
    window->showColouring("Overflow");
    set(layer, knobs::accum, parseFixedType("<12,0>"));
    ASSERT_TRUE(waitUntil([&] { return view().scene().badgeOf(layer) != nullptr; }));
    ASSERT_NE(view().scene().entryOf(layer), nullptr);
    EXPECT_GT(view().scene().entryOf(layer)->share, 0.5);
}

TEST_F(GraphInWindow, FindsALayerFromAnyTab) {
    const LayerId last = denseLayers().back();
    window->showTab(Shell::Tab::Diagnose);
    trigger("findLayer");
    EXPECT_TRUE(view().isVisible());
    ASSERT_EQ(window->focusWidget(), &find<LayerFinder>());
    QTest::keyClicks(window->focusWidget(), QString::fromStdString(document().model().layers[last].name));
    EXPECT_THAT(document().selection(), ElementsAre(last));
}

TEST_F(GraphInWindow, SelectsAKindFromTheContextMenu) {
    const QPoint at = view().areaOf(denseLayers().front()).center();
    QContextMenuEvent event(QContextMenuEvent::Mouse, at, view().mapToGlobal(at));
    QApplication::sendEvent(&view(), &event);
    EXPECT_THAT(document().selection(), ElementsAre(denseLayers().front()));
    auto* menu = view().findChild<QMenu*>();
    ASSERT_NE(menu, nullptr);
    EXPECT_TRUE(menu->actions().contains(&find<QAction>("copySettings")));
    for (QAction* action : menu->actions()) {
        if (action->text() == "Select Every Dense") {
            action->trigger();
        }
    }
    menu->close();
    EXPECT_EQ(document().selection(), denseLayers());
}

TEST_F(GraphInWindow, ExportsAPictureOrSaysWhyNot) {
    prompts.paths = {scratch / "graph.png", scratch / "graph.doc"};
    trigger("exportGraph");
    EXPECT_FALSE(QImage(QString::fromStdString((scratch / "graph.png").string())).isNull());
    trigger("exportGraph");
    EXPECT_THAT(errors(), HasSubstr("graph.doc"));
}

TEST_F(GraphInWindow, StartsAfreshWithEachModel) {
    document().select({1});
    trigger("zoomIn");
    openExample("digits-lstm");
    EXPECT_EQ(view().scene().cards.size(), document().model().layers.size());
    EXPECT_TRUE(view().scene().selection.empty());
    EXPECT_LE(view().camera().zoom(), 1);
    EXPECT_THAT(textOf(1), ::testing::AllOf(HasSubstr("LSTM"), HasSubstr("reuse 1"), HasSubstr("Reads forwards")));
}

TEST_F(GraphInWindow, ShowsElevenLayersWithTheirTypesWithoutZoomingOrScrolling) {
    openExample("digits-conv");
    for (const QSize size : {QSize(1366, 768), QSize(1600, 1000)}) {
        window->resize(size);
        QCoreApplication::processEvents();
        EXPECT_GE(view().camera().zoom(), size.width() < 1600 ? Camera::leastLegibleZoom : 1);
        EXPECT_TRUE(view().camera().visibleArea().contains(view().scene().layout.bounds));
    }
}

} // namespace
} // namespace lutra
