#include "app/window/adoption.hpp"
#include "app/window/design_controller.hpp"
#include "app/window/job_runner.hpp"
#include "tests/app/window/support/window_fixture.hpp"
#include "widgets/design/inspector.hpp"
#include "widgets/design/inspector_popup.hpp"
#include "widgets/design/layer_table.hpp"
#include "widgets/design/score_cell.hpp"
#include "widgets/design/scoreboard.hpp"
#include "widgets/design/setting_row.hpp"
#include "widgets/design/target_bar.hpp"
#include "widgets/diagnose/type_histogram.hpp"

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPointer>
#include <QScreen>
#include <QSpinBox>
#include <QTableView>
#include <QTest>
#include <QUndoStack>

namespace lutra {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class DesignTest : public testing::WindowTest {
protected:
    DesignTest() {
        openExample();
        window->activateWindow();
        EXPECT_TRUE(QTest::qWaitForWindowActive(window.get()));
        for (const EffectiveSetting& setting : document().evaluation().schedule->settings) {
            if (setting.knob == knobs::strategy) {
                dense.push_back(setting.layer);
            }
        }
        document().undoStack().clear();
    }

    template <typename T>
    T* input(const char* knob, const char* name = "value", const char* inspector = "inspector") const {
        return find<Inspector>(inspector).findChild<SettingRow*>(knob)->findChild<T*>(name);
    }

    template <typename T>
    T& onBoard(const char* name) const {
        return *find<Scoreboard>().findChild<T*>(name);
    }

    const Reading& reading(const char* name) const { return onBoard<ScoreCell>(name).reading(); }

    static void enter(QWidget* line, const QString& text) {
        line->setFocus();
        QTest::keyClick(line, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(line, text);
        QTest::keyClick(line, Qt::Key_Return);
    }

    std::string setting(LayerId layer, const char* knob) const {
        return toString(document().design().resolve(document().model().layers[layer], knob).value);
    }

    std::vector<LayerId> dense;
};

TEST_F(DesignTest, TheScoreboardFollowsAnEditAndItsUndo) {
    const Reading score = reading("headline");
    const Reading lut = reading("lut");
    EXPECT_EQ(score.value, QString::number(document().evaluation().fixedScores.at("auc").value, 'f', 4));
    enter(input<QLineEdit>("precision"), "ap_fixed<4,2>");
    EXPECT_TRUE(reading("headline").isStale);
    EXPECT_TRUE(reading("lut").isStale);
    settle();
    EXPECT_FALSE(reading("headline").isStale);
    EXPECT_LT(reading("headline").value.toDouble(), score.value.toDouble());
    EXPECT_NE(reading("lut").value, lut.value);
    EXPECT_EQ(document().undoStack().count(), 1);

    // The field has the focus, and must leave Undo to the window.
    ASSERT_TRUE(input<QLineEdit>("precision")->hasFocus());
    QTest::keyClick(input<QLineEdit>("precision"), Qt::Key_Z, Qt::ControlModifier);
    settle();
    EXPECT_EQ(document().undoStack().index(), 0);
    EXPECT_EQ(reading("headline").value, score.value);
    EXPECT_EQ(reading("lut").value, lut.value);
}

TEST_F(DesignTest, ACancelledEvaluationStaysStaleUntilItIsRetried) {
    enter(input<QLineEdit>("precision"), "<9,4>");
    EXPECT_FALSE(onBoard<QLabel>("problem").isVisible());
    document().evaluationRunner().cancel();
    EXPECT_THAT(onBoard<QLabel>("problem").text().toStdString(), HasSubstr("cancelled"));
    EXPECT_TRUE(reading("headline").isStale);
    onBoard<QAbstractButton>("retry").click();
    settle();
    EXPECT_FALSE(reading("headline").isStale);
    EXPECT_FALSE(onBoard<QLabel>("problem").isVisible());
}

TEST_F(DesignTest, ADesignThatCannotBeBuiltSaysWhyAndCanBeMended) {
    document().select({dense[0]});
    enter(input<QLineEdit>("weight"), "<126,1>");
    settle();
    EXPECT_THAT(onBoard<QLabel>("problem").text().toStdString(), HasSubstr(document().model().layers[dense[0]].name));
    EXPECT_TRUE(reading("lut").isStale);
    EXPECT_EQ(input<QLineEdit>("weight")->text(), "ap_fixed<126,1>");
    input<QAbstractButton>("weight", "reset")->click();
    settle();
    EXPECT_FALSE(reading("lut").isStale);
}

TEST_F(DesignTest, TableAndInspectorShareTheSelection) {
    auto* table = find<LayerTable>().findChild<QTableView*>();
    table->selectRow(dense[1]);
    EXPECT_THAT(document().selection(), ElementsAre(dense[1]));
    EXPECT_EQ(find<Inspector>("inspector").subject(), Subject::of({dense[1]}));
    EXPECT_THAT(find<Inspector>("inspector").findChild<QLabel*>("figures")->text().toStdString(), HasSubstr("LUT"));
    EXPECT_NE(find<Inspector>("inspector").findChild<TypeHistogram*>(), nullptr);
    document().select(dense);
    EXPECT_EQ(table->selectionModel()->selectedRows().size(), dense.size());
}

TEST_F(DesignTest, CopiesPastesAndResetsSettings) {
    document().select({dense[0]});
    enter(input<QLineEdit>("weight"), "<7,2>");
    settle();
    trigger("copySettings");
    document().select({dense[1]});
    QTest::keyClick(find<LayerTable>().findChild<QTableView*>(), Qt::Key_V, Qt::ControlModifier);
    EXPECT_EQ(setting(dense[1], "weight"), "ap_fixed<7,2>");
    trigger("resetSettings");
    EXPECT_EQ(setting(dense[1], "weight"), "auto");
    EXPECT_EQ(setting(dense[0], "weight"), "ap_fixed<7,2>");

    QApplication::clipboard()->setText("a shopping list");
    trigger("pasteSettings");
    EXPECT_THAT(errors(), HasSubstr("holds no settings"));
    EXPECT_EQ(document().undoStack().count(), 3);
}

TEST_F(DesignTest, ALockOutlastsAnAdoptionAndTheProjectsClosing) {
    document().select({dense[0]});
    enter(input<QLineEdit>("weight"), "<7,2>");
    const std::set<Design::Key> locks = document().design().locks();
    ASSERT_EQ(locks.size(), 1U);
    Design other;
    other.set(locks.begin()->scope, knobs::weight, FixedType{5, 2});
    other.setByHand(Scope::model(), knobs::reuse, 2);
    adoptDesign(*window, other, "Adopt");
    settle();
    EXPECT_EQ(setting(dense[0], "weight"), "ap_fixed<5,2>");
    EXPECT_THAT(notices(), HasSubstr("that you locked: " + toString(*locks.begin())));

    prompts.paths = {scratch / "locked.lutra"};
    trigger("saveAs");
    restart();
    openFiles({scratch / "locked.lutra"});
    EXPECT_EQ(document().design().locks(), locks);
}

TEST_F(DesignTest, ThePopupEditsOneLayerAndStaysOnTheScreen) {
    const QRect room = window->screen()->availableGeometry();
    find<DesignController>().editAt(dense[1], room.bottomRight());
    const QPointer<InspectorPopup> popup = &find<InspectorPopup>();
    EXPECT_TRUE(room.contains(popup->geometry()));
    input<QComboBox>("reuse", "value", "popupInspector")->setCurrentText("2");
    settle();
    EXPECT_EQ(setting(dense[1], "reuse"), "2");
    EXPECT_EQ(setting(dense[0], "reuse"), "1");
    EXPECT_EQ(input<QComboBox>("reuse")->currentText(), "2");
    QTest::keyClick(popup, Qt::Key_Escape);
    EXPECT_FALSE(popup && popup->isVisible());
}

TEST_F(DesignTest, TargetAndMetricReachTheScoreboard) {
    enter(find<TargetBar>().findChild<QDoubleSpinBox*>(), "10");
    find<TargetBar>().findChild<QComboBox*>(knobs::part)->setFocus();
    enter(find<TargetBar>().findChild<QComboBox*>(knobs::part), "xc7z010clg400-1");
    onBoard<QComboBox>("metric").setCurrentText("Worst AUC");
    settle();
    EXPECT_EQ(document().undoStack().count(), 3);
    EXPECT_EQ(document().state().headlineMetric, "worst_auc");
    EXPECT_THAT(reading("lut").toolTip.toStdString(), HasSubstr("xc7z010clg400-1 at 10 ns"));
    EXPECT_EQ(reading("dsp").tone, Reading::Tone::Danger);
}

TEST_F(DesignTest, AnotherModelReplacesAllThatWasShown) {
    find<DesignController>().editAt(dense.back(), {});
    openFiles({exampleFile("digits-dense/model.keras")});
    EXPECT_EQ(QApplication::activePopupWidget(), nullptr);
    EXPECT_EQ(find<Inspector>("inspector").subject(), Subject());
    EXPECT_TRUE(onBoard<QAbstractButton>("attachData").isVisible());
    EXPECT_FALSE(reading("lut").isStale);
}

TEST_F(DesignTest, TheInspectorShowsALayersAttributesParametersAndZeros) {
    openExample("digits-conv");
    Design design = document().design();
    design.set(Scope::layer("stem"), knobs::weight, FixedType{2, 20, true, Rounding::Rnd});
    document().setDesign(design, "Edit");
    document().select({document().model().find("stem")});
    const auto textOf = [&](const char* name) { return find<Inspector>("inspector").findChild<QLabel*>(name)->text(); };
    EXPECT_THAT(textOf("subtitle").toStdString(), HasSubstr("kernel 3×3, stride 1×1, padding none, filters 8"));
    EXPECT_TRUE(waitUntil(
        [&] { return textOf("parameters") == "72 parameters; 0% are zero in the model, 100% in this design"; }));
}

} // namespace
} // namespace lutra
