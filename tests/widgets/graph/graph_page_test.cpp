#include "widgets/graph/graph_page.hpp"

#include "core/base/files.hpp"
#include "core/model/model_builder.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "widgets/graph/graph_picture.hpp"
#include "widgets/graph/graph_view.hpp"
#include "widgets/theme/labels.hpp"
#include "widgets/theme/theme.hpp"

#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QTest>
#include <QTextDocumentFragment>
#include <QToolTip>
#include <QWheelEvent>
#include <gmock/gmock.h>

namespace lutra {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

/// The input (0), two branches (1, 2), their sum (3), and then a chain.
Model forkedModel(int chainLength, const std::string& leftName = "left") {
    ModelBuilder builder("forked", Framework::Keras3);
    const auto pass = [&](const std::string& name, const Operand& from) {
        return builder.add({.name = name, .kind = "Dropout", .operation = layers::Identity{}, .operands = {from}});
    };
    const Operand input = builder.add({.name = "x", .kind = "InputLayer", .operation = layers::Input{{4}}});
    const std::vector branches{pass(leftName, input), pass("right", input)};
    Operand last = builder.add({.name = "sum", .kind = "Add", .operation = layers::Merge{}, .operands = branches});
    for (int step = 0; step < chainLength; ++step) {
        last = pass("step" + std::to_string(chainLength - step), last);
    }
    return std::move(builder).finish({last});
}

class Graph : public ::testing::Test {
protected:
    Graph() {
        page.resize(1000, 560);
        page.show();
        QObject::connect(&view, &GraphView::selectionEdited, [this](const std::vector<int>& layers) { told = layers; });
        QObject::connect(&view, &GraphView::editRequested, [this](int layer) { edits.push_back(layer); });
        open(forkedModel(1));
    }

    void open(const Model& model) { page.setModel(&model); }
    QPoint centreOf(int layer) const { return view.areaOf(layer).center(); }
    bool isInView(int layer) const { return view.rect().contains(view.areaOf(layer)); }
    void click(const QPoint& at, Qt::KeyboardModifiers keys = {}) {
        QTest::mouseClick(&view, Qt::LeftButton, keys, at);
    }
    void press(Qt::Key key, Qt::KeyboardModifiers keys = {}) { QTest::keyClick(&view, key, keys); }
    void drag(const QPoint& from, const QPoint& to, Qt::KeyboardModifiers keys = {}) {
        QTest::mousePress(&view, Qt::LeftButton, keys, from);
        QTest::mouseMove(&view, to);
        QTest::mouseRelease(&view, Qt::LeftButton, keys, to);
    }
    void turnWheel(const QPoint& at, int notches, Qt::KeyboardModifiers keys = {}) {
        QWheelEvent event(at, at, {}, {0, 120 * notches}, {}, keys, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&view, &event);
    }
    QColor colourAt(const QPoint& at) { return view.grab().toImage().pixelColor(at); }
    QColor headerColour(int layer) { return colourAt({centreOf(layer).x(), view.areaOf(layer).top() + 3}); }

    GraphPage page;
    GraphView& view = page.view();
    std::vector<int> told;
    std::vector<int> edits;
};

TEST_F(Graph, OpensWholeIfThatIsLegibleAndElseAtItsTop) {
    EXPECT_TRUE(view.camera().visibleArea().contains(view.scene().layout.bounds));
    open(forkedModel(500));
    page.resize(800, 400);
    EXPECT_EQ(view.camera().zoom(), 1);
    EXPECT_TRUE(isInView(0) && isInView(1) && isInView(2));
    view.fit();
    page.resize(700, 300);
    EXPECT_TRUE(view.camera().visibleArea().contains(view.scene().layout.bounds));
}

TEST_F(Graph, SelectsByClickControlAndBand) {
    click(centreOf(1));
    EXPECT_THAT(told, ElementsAre(1));
    click(centreOf(3), Qt::ControlModifier);
    EXPECT_THAT(told, ElementsAre(1, 3));
    click(centreOf(1), Qt::ControlModifier);
    EXPECT_THAT(told, ElementsAre(3));
    drag(centreOf(2), centreOf(1), Qt::ShiftModifier);
    EXPECT_THAT(told, ElementsAre(1, 2));
    drag(centreOf(3), centreOf(4), Qt::ControlModifier);
    EXPECT_THAT(told, ElementsAre(1, 2, 3, 4));
    click({5, 5});
    EXPECT_THAT(told, IsEmpty());
}

TEST_F(Graph, PansWithoutSelectingAndNeverLosesTheGraph) {
    const QPoint before = centreOf(1);
    drag(before, before + QPoint(40, 30));
    EXPECT_EQ(centreOf(1), before + QPoint(40, 30));
    EXPECT_THAT(view.scene().selection, IsEmpty());
    turnWheel(before, 1000);
    turnWheel(before, -1000, Qt::ShiftModifier);
    EXPECT_TRUE(view.camera().visibleArea().intersects(view.scene().layout.bounds));
}

TEST_F(Graph, ZoomsAboutThePointer) {
    open(forkedModel(50));
    const QPoint pointer = centreOf(2);
    turnWheel(pointer, 2, Qt::ControlModifier);
    EXPECT_DOUBLE_EQ(view.camera().zoom(), 1.5625);
    EXPECT_LE((centreOf(2) - pointer).manhattanLength(), 2);
    turnWheel(pointer, 100, Qt::ControlModifier);
    EXPECT_EQ(view.camera().zoom(), 3);
}

TEST_F(Graph, UsesTheWholeViewWhenZoomingOutAtTheTop) {
    open(forkedModel(50));
    for (int step = 0; step < 5; ++step) {
        view.zoomOut();
    }
    EXPECT_LE(view.areaOf(0).top(), 60);
}

TEST_F(Graph, IsWalkedAndEditedByKeyboard) {
    open(forkedModel(50));
    press(Qt::Key_Down);
    press(Qt::Key_Down);
    EXPECT_THAT(told, ElementsAre(1));
    press(Qt::Key_Right);
    EXPECT_THAT(told, ElementsAre(2));
    press(Qt::Key_Down, Qt::ShiftModifier);
    EXPECT_THAT(told, ElementsAre(2, 3));
    EXPECT_THAT(view.accessibleName().toStdString(), HasSubstr("sum, Add, 4"));
    press(Qt::Key_Return);
    EXPECT_THAT(edits, ElementsAre(3));
    EXPECT_THAT(told, ElementsAre(2, 3));
    press(Qt::Key_End);
    press(Qt::Key_Down);
    EXPECT_THAT(told, ElementsAre(53));
    EXPECT_TRUE(isInView(53));
    press(Qt::Key_A, Qt::ControlModifier);
    EXPECT_EQ(told.size(), 54U);
    press(Qt::Key_Escape);
    EXPECT_THAT(told, IsEmpty());
}

TEST_F(Graph, AsksToEditOnADoubleClick) {
    QTest::mouseDClick(&view, Qt::LeftButton, {}, {5, 5});
    QTest::mouseDClick(&view, Qt::LeftButton, {}, centreOf(2));
    EXPECT_THAT(edits, ElementsAre(2));
    EXPECT_THAT(told, ElementsAre(2));
}

TEST_F(Graph, ShowsASelectionMadeElsewhereWithoutEchoingIt) {
    open(forkedModel(50));
    view.setSelection({40});
    EXPECT_TRUE(isInView(40));
    const QRectF seen = view.camera().visibleArea();
    view.setSelection({0, 41});
    EXPECT_EQ(view.camera().visibleArea(), seen);
    EXPECT_THAT(told, IsEmpty());
}

TEST_F(Graph, FindsByNameOrKind) {
    open(forkedModel(50));
    view.fit();
    QLineEdit& field = *page.findChild<QLineEdit*>();
    const QLabel& status = *page.findChild<QLabel*>("findStatus");
    QTest::keyClicks(&field, "STEP2");
    EXPECT_THAT(told, ElementsAre(52));
    EXPECT_TRUE(isInView(52));
    EXPECT_EQ(view.camera().zoom(), 1);
    QTest::keyClick(&field, Qt::Key_Return);
    EXPECT_THAT(told, ElementsAre(25));
    EXPECT_EQ(status.text().toStdString(), "2 of 11");
    field.setText("dropout");
    QTest::keyClick(&field, Qt::Key_Return, Qt::AltModifier);
    EXPECT_EQ(told.size(), 52U);
    field.setText("lstm");
    EXPECT_EQ(status.text().toStdString(), "No match");
}

TEST_F(Graph, HasAnOverviewWhileSomeOfItIsOutOfSight) {
    QWidget& map = *page.findChild<QWidget*>("overviewMap");
    EXPECT_FALSE(map.isVisible());
    open(forkedModel(500));
    ASSERT_TRUE(map.isVisible());
    click(centreOf(0));
    QTest::mouseClick(&map, Qt::LeftButton, {}, map.rect().center());
    EXPECT_TRUE(isInView(252));
    EXPECT_THAT(told, ElementsAre(0));
    page.setOverviewWanted(false);
    EXPECT_FALSE(map.isVisible());
}

TEST_F(Graph, IsColouredByTheChosenQuantityAtEveryZoom) {
    const QColor plain = headerColour(1);
    Colouring error{.layers = std::vector<std::optional<Colouring::Entry>>(5), .caption = "Error"};
    error.layers[1] = {0.25, "1%"};
    error.layers[3] = {1, "90%"};
    page.setColouring("Error", error);
    EXPECT_EQ(headerColour(1), plain);
    page.showColouring("Error");
    EXPECT_EQ(page.findChild<QComboBox*>()->currentText().toStdString(), "Error");
    EXPECT_EQ(headerColour(1), theme::sequential(0.25));
    EXPECT_EQ(page.findChild<QWidget*>("colourLegend")->accessibleDescription().toStdString(), "Error, from 1% to 90%");

    error.layers[1] = {0.5, "5%"};
    page.setColouring("Error", error);
    turnWheel(centreOf(1), -5, Qt::ControlModifier);
    EXPECT_EQ(colourAt({view.areaOf(1).right() - 2, centreOf(1).y()}), theme::sequential(0.5));
}

TEST_F(Graph, IgnoresMarksThatAreOfAnotherModel) {
    const QImage plain = view.grab().toImage();
    view.setColouring({.layers = {Colouring::Entry{1, "all"}}});
    view.setBadges({{.layer = 99, .text = "3%"}, {.layer = -1, .text = "3%"}});
    view.setSelection({99});
    EXPECT_TRUE(view.grab().toImage() == plain);
}

TEST_F(Graph, ShowsNamesLiterallyAndWarningsInToolTips) {
    open(forkedModel(1, "<b>a</b> & %1"));
    view.setBadges({{.layer = 1, .text = "3%", .toolTip = "3% of results wrap", .critical = true}});
    const QPoint onBadge = view.areaOf(1).topRight() + QPoint(-15, -12);
    EXPECT_EQ(colourAt(onBadge), theme::danger());
    QHelpEvent help(QEvent::ToolTip, onBadge, view.mapToGlobal(onBadge));
    QApplication::sendEvent(&view, &help);
    const std::string shown = QTextDocumentFragment::fromHtml(QToolTip::text()).toPlainText().toStdString();
    EXPECT_THAT(shown, HasSubstr("<b>a</b> & %1"));
    EXPECT_THAT(shown, HasSubstr("3% of results wrap"));
    QToolTip::hideText();
}

TEST_F(Graph, TakesAnyInputWhileEmpty) {
    page.setModel(nullptr);
    for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Home, Qt::Key_End, Qt::Key_Return, Qt::Key_Plus}) {
        press(key);
    }
    drag({5, 5}, {300, 300}, Qt::ShiftModifier);
    view.fit();
    EXPECT_THAT(edits, IsEmpty());
    EXPECT_EQ(colourAt(view.rect().center()), view.palette().color(QPalette::AlternateBase));
}

TEST_F(Graph, IsSavedWholeAsAPicture) {
    open(forkedModel(20, "a<b"));
    const testing::ScratchFolder folder;
    const auto save = [&](const char* name) {
        saveGraphPicture(view.scene(), pathToQString(folder / name));
        return readFile(folder / name);
    };
    EXPECT_GT(QImage::fromData(QByteArray::fromStdString(save("graph.png"))).height(),
              2 * view.scene().layout.bounds.height());
    EXPECT_THAT(save("graph.svg"), ::testing::AllOf(HasSubstr(">a&lt;b<"), HasSubstr(">step1<")));
    EXPECT_THAT(save("graph.pdf"), ::testing::AllOf(StartsWith("%PDF"), HasSubstr("/FontDescriptor")));
    EXPECT_THAT(testing::errorOf([&] { save("graph.bmp"); }), HasSubstr(".png, .svg or .pdf"));
}

} // namespace
} // namespace lutra
