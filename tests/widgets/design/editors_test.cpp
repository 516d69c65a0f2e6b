#include "tests/support/editing_session.hpp"
#include "tests/support/networks.hpp"
#include "widgets/design/inspector.hpp"
#include "widgets/design/layer_table.hpp"
#include "widgets/design/layer_table_model.hpp"
#include "widgets/design/setting_row.hpp"
#include "widgets/design/target_bar.hpp"
#include "widgets/design/width_maps.hpp"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPointer>
#include <QScrollArea>
#include <QSpinBox>
#include <QTableView>
#include <QTest>
#include <QToolButton>
#include <gmock/gmock.h>

namespace lutra {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

void enter(QWidget* input, const QString& text) {
    input->setFocus();
    QTest::keyClick(input, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(input, text);
    QTest::keyClick(input, Qt::Key_Return);
}

std::vector<std::string> itemsOf(const QComboBox* list) {
    std::vector<std::string> items;
    for (int i = 0; i < list->count(); ++i) {
        items.push_back(list->itemText(i).toStdString());
    }
    return items;
}

/// Shows an Inspector or a LayerTable, and applies its edits.
template <typename Editor>
class EditorTest : public ::testing::Test {
protected:
    EditorTest() {
        QObject::connect(&editor, &Editor::edited, [this](const DesignEdit& edit) {
            session.apply(edit);
            editor.setSheet(session.sheet);
        });
        editor.setSheet(session.sheet);
        editor.show();
        EXPECT_TRUE(QTest::qWaitForWindowActive(&editor));
    }

    void evaluate() {
        session.evaluate();
        editor.setSheet(session.sheet);
    }

    testing::EditingSession session{testing::smallMlp()};
    Editor editor;
};

class InspectorTest : public EditorTest<Inspector> {
protected:
    template <typename T>
    T* part(const char* knob, const char* name) const {
        return editor.findChild<SettingRow*>(knob)->findChild<T*>(name);
    }

    std::string label(const char* knob, const char* name) const {
        return part<QLabel>(knob, name)->text().toStdString();
    }
    std::string typed(const char* knob) const { return part<QLineEdit>(knob, "value")->text().toStdString(); }
    void select(const std::vector<std::string>& names) { editor.setSelection(session.layers(names)); }
};

TEST_F(InspectorTest, ATypedTypeFillsTheFieldsAndCanBeReset) {
    select({"fc1"});
    EXPECT_EQ(label("result", "origin"), "default");
    EXPECT_FALSE(part<QToolButton>("result", "reset")->isEnabled());
    enter(part<QLineEdit>("result", "value"), "ap_fixed<12,4,AP_RND,AP_SAT>");
    EXPECT_THAT(session.edits, ElementsAre("Set result of fc1 to ap_fixed<12,4,AP_RND,AP_SAT>"));
    EXPECT_EQ(part<QSpinBox>("result", "width")->value(), 12);
    EXPECT_EQ(part<QComboBox>("result", "overflow")->currentText(), "SAT");
    EXPECT_EQ(label("result", "range"), "-8 to 7.99609, step 0.00390625");
    EXPECT_EQ(label("result", "origin"), "this layer");
    part<QToolButton>("result", "reset")->click();
    EXPECT_EQ(session.design, Design());
    EXPECT_EQ(typed("result"), "ap_fixed<16,6,AP_TRN,AP_SAT>");
}

TEST_F(InspectorTest, EachFeatureOfAnInputGetsItsOwnTypeBehindAPortThatStays) {
    select({"x"});
    enter(part<QLineEdit>("result", "value"), "<18,8>");
    part<QToolButton>("result", "each")->click();
    auto* list = part<QTableView>("result", "list");
    const QAbstractItemModelTester tester(list->model());
    ASSERT_EQ(list->model()->rowCount(), 16);
    const auto type = [&](const QString& text) {
        QTest::keyClick(list, Qt::Key_Return);
        enter(QApplication::focusWidget(), text);
        QApplication::processEvents();
    };
    list->setFocus();
    list->selectRow(0);
    type("u<12,8>");
    type("<10,3>");
    QTest::keyClick(list, Qt::Key_Delete);
    EXPECT_THAT(session.built("x", "result"), HasSubstr("[ap_ufixed<12,8>, ap_fixed<10,3>, none, ap_fixed<18,8>,"));
    EXPECT_EQ(session.built("x", "port"), "ap_fixed<18,8>");

    const Design before = session.design;
    type("<10>");
    EXPECT_THAT(label("result", "refusal"), HasSubstr("is not a fixed-point type"));
    EXPECT_EQ(session.design, before);

    part<QSpinBox>("result", "width")->stepBy(-1);
    EXPECT_THAT(session.built("x", "result"), HasSubstr("[ap_ufixed<11,8>, ap_fixed<9,3>, none, ap_fixed<17,8>,"));
    list->selectAll();
    type("<6,2>");
    part<QToolButton>("result", "each")->click();
    EXPECT_EQ(session.built("x", "result"), "ap_fixed<6,2>");
    EXPECT_TRUE(list->isHidden());
}

TEST_F(InspectorTest, TheWidthsOfTheSelectedLayerAreMapped) {
    std::vector<FixedType> types(16, FixedType{4, 1});
    std::fill_n(types.begin(), 4, noBits);
    session.design.set(Scope::layer("x"), knobs::result, ElementTypes(types));
    evaluate();
    const auto widths = std::make_shared<const PlanWidths>(session.evaluation.plan);
    select({"x"});
    editor.setWidths(std::make_shared<const LayerWidths>(LayerWidths{0, widths, widths->mapsOf(0)}));
    QApplication::processEvents();
    auto* maps = editor.findChild<WidthMaps*>();
    EXPECT_EQ(maps->findChildren<QLabel*>().back()->text(), "Output (16): up to 4 bits, 3.0 on average; 25% have none");
    const auto* grid = maps->findChild<WidthGrid*>();
    const int cell = std::min(18, grid->width() / 16);
    EXPECT_EQ(grid->textAt({1, 1}), "0: no bits, as it is always 0");
    EXPECT_EQ(grid->textAt({5 * cell + cell / 2, 1}), "5: 4 bits, -1 to 0.875 in steps of 0.125");
    select({"fc1"});
    EXPECT_TRUE(maps->isHidden());
}

TEST_F(InspectorTest, ThePadlockClosesWithAnEditAndOpensWithAClick) {
    select({"fc1"});
    auto* padlock = part<QToolButton>("result", "lock");
    EXPECT_EQ(padlock->accessibleName(), "Lock Result");
    enter(part<QLineEdit>("result", "value"), "<12,4>");
    EXPECT_EQ(padlock->accessibleName(), "Unlock Result");
    padlock->click();
    EXPECT_THAT(session.design.locks(), IsEmpty());
    EXPECT_EQ(typed("result"), "ap_fixed<12,4>");
    padlock->click();
    EXPECT_TRUE(session.design.isLocked(Scope::layer("fc1"), "result"));
    select({});
    EXPECT_TRUE(part<QToolButton>("precision", "lock")->isHidden());
}

TEST_F(InspectorTest, SaysThatATypeIsSettledFromTheData) {
    session.design.settle(Scope::layer("fc1"), "result", FixedType{20, 10});
    evaluate();
    select({"fc1"});
    EXPECT_EQ(label("result", "origin"), "settled from the data");
    enter(part<QLineEdit>("result", "value"), "<12,4>");
    EXPECT_EQ(label("result", "origin"), "this layer");
}

TEST_F(InspectorTest, AnUnsetPrecisionShowsTheTypeThatAnEditStartsFrom) {
    select({});
    EXPECT_EQ(part<QComboBox>("precision", "overflow")->currentText(), "SAT");
    enter(part<QSpinBox>("precision", "width"), "12");
    EXPECT_EQ(typed("precision"), "ap_fixed<12,6,AP_TRN,AP_SAT>");
}

TEST_F(InspectorTest, EveryFieldAndModeReachesTheDesign) {
    select({"fc1"});
    part<QComboBox>("result", "sign")->setCurrentText("unsigned");
    enter(part<QSpinBox>("result", "width"), "9");
    enter(part<QSpinBox>("result", "integer"), "-2");
    EXPECT_EQ(session.edits.size(), 3);
    for (const Rounding rounding : allRoundings) {
        for (const Overflow overflow : allOverflows) {
            part<QComboBox>("result", "rounding")->setCurrentText(std::string(nameOf(rounding)).c_str());
            part<QComboBox>("result", "overflow")->setCurrentText(std::string(nameOf(overflow)).c_str());
            EXPECT_EQ(*session.design.find(Scope::layer("fc1"), "result"),
                      Setting(FixedType{9, -2, false, rounding, overflow}));
        }
    }
}

TEST_F(InspectorTest, AMalformedTypeGetsTheParsersMessageAndChangesNothing) {
    select({"fc1"});
    enter(part<QLineEdit>("weight", "value"), "ap_fixed<8,2,AP_ROUND>");
    EXPECT_THAT(label("weight", "refusal"), HasSubstr("'ap_fixed<8,2,AP_ROUND>' is not a fixed-point type"));
    EXPECT_TRUE(part<QLabel>("weight", "refusal")->isVisible());
    EXPECT_EQ(typed("weight"), "ap_fixed<8,2,AP_ROUND>");
    QTest::keyClick(part<QLineEdit>("weight", "value"), Qt::Key_Escape);
    EXPECT_FALSE(part<QLabel>("weight", "refusal")->isVisible());
    EXPECT_EQ(typed("weight"), session.built("fc1", "weight"));
    EXPECT_THAT(session.edits, IsEmpty());
}

TEST_F(InspectorTest, AnEvaluationKeepsWidgetsFocusAndTyping) {
    select({"fc1"});
    enter(part<QLineEdit>("weight", "value"), "<4,1>");
    const QPointer<QLineEdit> line = part<QLineEdit>("accum", "value");
    line->setFocus();
    line->selectAll();
    QTest::keyClicks(line, "<20,");
    const QList<QWidget*> widgets = editor.findChildren<QWidget*>();
    evaluate();
    EXPECT_EQ(editor.findChildren<QWidget*>(), widgets);
    EXPECT_TRUE(line->hasFocus());
    EXPECT_EQ(typed("accum"), "<20,");
}

TEST_F(InspectorTest, TypingNeverLandsInTheNextSelection) {
    for (const char* next : {"fc2", "x"}) {
        select({"fc1"});
        auto* line = part<QLineEdit>("bias", "value");
        line->setFocus();
        line->selectAll();
        QTest::keyClicks(line, "<5,1>");
        select({next});
        line->clearFocus();
        select({"fc1"});
        auto* bits = part<QSpinBox>("result", "width");
        bits->setFocus();
        bits->selectAll();
        QTest::keyClicks(bits, "5");
        select({next});
        bits->clearFocus();
    }
    EXPECT_THAT(session.edits, IsEmpty());
}

TEST_F(InspectorTest, MixedValuesSaySoAndStepTogether) {
    select({"fc1"});
    enter(part<QLineEdit>("result", "value"), "ap_fixed<8,6,AP_RND>");
    select({"fc1", "fc2"});
    EXPECT_EQ(typed("result"), "");
    EXPECT_EQ(part<QLineEdit>("result", "value")->placeholderText(), "mixed");
    EXPECT_EQ(part<QSpinBox>("result", "width")->text(), "mixed");
    EXPECT_EQ(part<QSpinBox>("result", "integer")->text(), "6");
    EXPECT_EQ(part<QComboBox>("result", "rounding")->currentIndex(), -1);
    QTest::keyClick(part<QSpinBox>("result", "width"), Qt::Key_Down);
    EXPECT_EQ(session.built("fc1", "result"), "ap_fixed<7,6,AP_RND,AP_WRAP>");
    EXPECT_EQ(session.built("fc2", "result"), "ap_fixed<15,6,AP_TRN,AP_SAT>");
}

TEST_F(InspectorTest, OffersOnlyLegalReuseFactors) {
    select({"out"});
    EXPECT_THAT(itemsOf(part<QComboBox>("reuse", "value")), ElementsAre("1", "2", "4", "8", "16", "80"));
    part<QComboBox>("reuse", "value")->setCurrentText("80");
    part<QComboBox>("strategy", "value")->setCurrentText("resource");
    EXPECT_EQ(session.built("out", "reuse"), "80");
    EXPECT_EQ(session.built("out", "strategy"), "resource");
    EXPECT_EQ(session.built("fc1", "strategy"), "latency");
}

TEST_F(InspectorTest, EditsAKindAndOffersToOverrideItsExceptions) {
    select({"fc2"});
    enter(part<QLineEdit>("bias", "value"), "<4,1>");
    editor.findChild<QComboBox*>("subject")->setCurrentIndex(1);
    EXPECT_EQ(editor.subject().level, Scope::Level::Kind);
    enter(part<QLineEdit>("bias", "value"), "<9,1>");
    EXPECT_EQ(session.built("fc1", "bias"), "ap_fixed<9,1>");
    EXPECT_EQ(label("bias", "caveat"), "1 closer setting overrides this.");
    part<QToolButton>("bias", "applyToAll")->click();
    EXPECT_EQ(session.built("fc2", "bias"), "ap_fixed<9,1>");
}

TEST_F(InspectorTest, TheDecoratorFollowsTheLayerAndEditsItsType) {
    std::vector<std::string> made;
    std::function<void(const FixedType&)> editLast;
    editor.setTypeDecorator([&](int layer, const std::string& knob, std::function<void(const FixedType&)> edit) {
        made.push_back(fmt::format("{} {}", layer, knob));
        editLast = std::move(edit);
        auto* decoration = new QWidget;
        decoration->setObjectName("decoration");
        return decoration;
    });
    select({"fc2"});
    editLast({.width = 5, .integer = 1});
    evaluate();
    EXPECT_THAT(made, ElementsAre("2 result", "2 weight"));
    EXPECT_EQ(session.built("fc2", "weight"), "ap_fixed<5,1>");
    select({"fc1", "fc2"});
    EXPECT_EQ(editor.findChild<QWidget*>("decoration"), nullptr);
}

TEST_F(InspectorTest, EveryRowExplainsItselfAndFitsTheWidth) {
    editor.resize(330, 400);
    for (const Model& model : {testing::smallCnn(), testing::smallLstm()}) {
        const testing::EditingSession other(model);
        editor.setSheet(other.sheet);
        for (LayerId layer = noLayer; layer < static_cast<int>(model.layers.size()); ++layer) {
            editor.setSelection(layer == noLayer ? std::vector<LayerId>() : std::vector{layer});
            for (const std::string& knob : other.sheet->knobsOf(editor.subject())) {
                EXPECT_THAT(editor.findChild<SettingRow*>(knob.c_str())->toolTip().toStdString(),
                            HasSubstr(knobOf(knob).help.substr(0, 15)));
            }
            QApplication::processEvents();
            const auto* scroller = editor.findChild<QScrollArea*>();
            EXPECT_LE(scroller->widget()->width(), scroller->viewport()->width());
        }
    }
}

class LayerTableTest : public EditorTest<LayerTable> {
protected:
    LayerTableTest() {
        editor.resize(1300, 300);
        QObject::connect(&editor, &LayerTable::selectionEdited,
                         [this](const std::vector<LayerId>& layers) { selection = layers; });
    }

    QModelIndex cell(int row, const QString& heading) const {
        int column = 0;
        while (column < view->model()->columnCount() && view->model()->headerData(column, Qt::Horizontal) != heading) {
            ++column;
        }
        return view->model()->index(row, column);
    }

    void click(const QModelIndex& index, Qt::KeyboardModifiers keys = {}) const {
        QTest::mouseClick(view->viewport(), Qt::LeftButton, keys, view->visualRect(index).center());
    }

    QWidget* open(const QModelIndex& index) const {
        click(index);
        QTest::mouseDClick(view->viewport(), Qt::LeftButton, {}, view->visualRect(index).center());
        return view->indexWidget(index);
    }

    QTableView* view = editor.findChild<QTableView*>();
    std::vector<LayerId> selection;
};

TEST_F(LayerTableTest, ItsModelPassesQtsChecks) {
    auto* model = editor.findChild<LayerTableModel*>();
    const QAbstractItemModelTester tester(model, QAbstractItemModelTester::FailureReportingMode::Fatal);
    EXPECT_EQ(cell(1, "Result").data(), "<16,6> SAT");
    EXPECT_FALSE(cell(0, "Weights").flags().testFlag(Qt::ItemIsEditable));
    editor.setSheet(testing::EditingSession(testing::smallLstm()).sheet);
    EXPECT_TRUE(cell(1, "Recurrent weights").isValid());
    editor.setSheet(nullptr);
    EXPECT_EQ(model->rowCount(), 0);
}

TEST_F(LayerTableTest, AnEditOfOneCellIsOneEditOfAllSelectedRows) {
    click(cell(1, "Layer"));
    click(cell(2, "Layer"), Qt::ShiftModifier);
    EXPECT_THAT(selection, ElementsAre(1, 2));
    enter(open(cell(2, "Weights")), "<6,1>");
    QApplication::processEvents();
    EXPECT_THAT(session.edits, ElementsAre("Set weights of 2 layers to ap_fixed<6,1>"));
    EXPECT_EQ(cell(1, "Weights").data(), "<6,1>");
    EXPECT_NE(cell(3, "Weights").data(), "<6,1>");
    QTest::keyClick(view, Qt::Key_Delete);
    EXPECT_EQ(session.design, Design());

    QTest::keyClick(open(cell(1, "Reuse factor")), Qt::Key_Down);
    EXPECT_EQ(session.built("fc2", "reuse"), "2");
}

TEST_F(LayerTableTest, AnEditedCellShowsAPadlockThatAClickOpens) {
    editor.resize(1200, 300);
    enter(open(cell(1, "Weights")), "<6,1>");
    QApplication::processEvents();
    click(cell(1, "Weights"));
    ASSERT_FALSE(cell(1, "Weights").data(Qt::DecorationRole).isNull());
    const QRect area = view->visualRect(cell(1, "Weights"));
    QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, {area.left() + 8, area.center().y()});
    EXPECT_EQ(session.edits.back(), "Unlock weights of fc1");
    EXPECT_TRUE(cell(1, "Weights").data(Qt::DecorationRole).isNull());
    EXPECT_EQ(session.built("fc1", "weight"), "ap_fixed<6,1>");
}

TEST_F(LayerTableTest, AnUntouchedOrMalformedCellChangesNothing) {
    QTest::keyClick(open(cell(1, "Accumulator")), Qt::Key_Return);
    QApplication::processEvents();
    enter(open(cell(2, "Bias")), "<6;1>");
    QApplication::processEvents();
    EXPECT_THAT(editor.findChild<QLabel*>("hint")->text().toStdString(), HasSubstr("not a fixed-point type"));
    EXPECT_THAT(session.edits, IsEmpty());
}

TEST_F(LayerTableTest, FilteringKeepsTheSelectionAndEditsOnlyWhatIsShown) {
    editor.setSelection({1, 3});
    editor.findChild<QLineEdit*>("filter")->setText("OUT");
    ASSERT_EQ(view->model()->rowCount(), 1);
    enter(open(cell(0, "Bias")), "<6,1>");
    QApplication::processEvents();
    EXPECT_THAT(session.edits, ElementsAre("Set bias of out to ap_fixed<6,1>"));
    editor.findChild<QLineEdit*>("filter")->clear();
    EXPECT_EQ(view->selectionModel()->selectedRows().size(), 2);
    EXPECT_THAT(selection, IsEmpty());
}

TEST_F(LayerTableTest, SortsByNumberAndStillEditsTheRowsOwnLayer) {
    session.design.set(Scope::layer("fc1"), knobs::reuse, 16);
    session.design.set(Scope::layer("out"), knobs::reuse, 2);
    evaluate();
    view->sortByColumn(cell(0, "Reuse factor").column(), Qt::DescendingOrder);
    EXPECT_EQ(cell(0, "Layer").data(), "fc1");
    enter(open(cell(1, "Bias")), "<6,1>");
    QApplication::processEvents();
    EXPECT_THAT(session.edits, ElementsAre("Set bias of out to ap_fixed<6,1>"));
}

TEST_F(LayerTableTest, KeepsItsPlaceWhenAnEditChangesTheColumns) {
    click(cell(3, "Result"));
    const int columns = view->model()->columnCount();
    session.design.set(Scope::layer("out"), "activation.softmax_form", "skip");
    evaluate();
    ASSERT_LT(view->model()->columnCount(), columns);
    EXPECT_EQ(view->currentIndex(), cell(3, "Result"));
    EXPECT_TRUE(view->selectionModel()->isRowSelected(3));
}

TEST(TargetBar, EmitsWhatTheUserChangesAndNothingElse) {
    TargetBar bar;
    std::vector<std::string> edits;
    Design design;
    QObject::connect(&bar, &TargetBar::edited, [&](const std::string& knob, const Setting& value) {
        edits.push_back(knob + " " + toString(value));
        design.set(Scope::model(), knob, value);
        bar.setDesign(design);
    });
    bar.setParts(allParts());
    design.set(Scope::model(), knobs::clock, 25.0 / 9);
    bar.setDesign(design);
    auto* clock = bar.findChild<QDoubleSpinBox*>();
    auto* part = bar.findChild<QComboBox*>(knobs::part);
    QTest::keyClick(clock, Qt::Key_Return);
    EXPECT_EQ(part->currentText(), "xcvu13p-flga2577-2-e");

    enter(clock, "3.125");
    enter(clock, "200 MHz");
    enter(clock, "fast");
    EXPECT_EQ(clock->text(), "5 ns");
    enter(part, " ");
    EXPECT_EQ(part->currentText(), "xcvu13p-flga2577-2-e");
    enter(part, "xcvu9p-flga2104-3-e");
    part->setCurrentIndex(part->findText("PYNQ-Z2", Qt::MatchContains));
    emit part->activated(part->currentIndex());
    bar.findChild<QComboBox*>(knobs::ioType)->setCurrentText("io_stream");
    EXPECT_THAT(edits, ElementsAre("clock 3.125", "clock 5", "part xcvu9p-flga2104-3-e", "part xc7z020clg400-1",
                                   "io_type stream"));
}

} // namespace
} // namespace lutra
