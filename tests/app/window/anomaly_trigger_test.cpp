// An anomaly trigger's whole job, step by step as in docs/anomaly-trigger.md. With LUTRA_SCREENSHOTS set, it leaves the
// manual's picture there.

#include "core/explore/results/outcome.hpp"
#include "core/hardware/export/listing.hpp"
#include "core/hardware/hls/vendor_tools.hpp"
#include "core/project/config/config_file.hpp"
#include "tests/app/window/support/window_fixture.hpp"
#include "widgets/explore/search_dialog.hpp"
#include "widgets/explore/text_table_view.hpp"
#include "widgets/frame/banner_stack.hpp"
#include "widgets/plot/plot.hpp"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QTest>
#include <QUndoStack>

namespace lutra::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class AnomalyTrigger : public WindowTest {
protected:
    const Evaluation& evaluation() const { return document().evaluation(); }
    const Score& efficiency() const { return evaluation().fixedScores.at("anomaly_efficiency"); }
    double floatEfficiency() const { return evaluation().floatScores.at("anomaly_efficiency").value; }

    void run(const char* action) {
        trigger(action);
        settle();
    }

    void type(const char* field, const char* text) {
        auto& edit = find<QLineEdit>(field);
        edit.selectAll();
        QTest::keyClicks(&edit, text);
        QTest::keyClick(&edit, Qt::Key_Return);
        settle();
    }

    const TextTable& thresholds() const { return find<TextTableView>("triggerTable").table(); }

    /// Empty until it shows.
    std::string card() const {
        std::string text;
        if (const auto* cells = window->findChild<QWidget*>("jobCells")) {
            for (const QLabel* label : cells->findChildren<QLabel*>()) {
                text += label->text().toStdString() + '|';
            }
        }
        return text;
    }

    void openAtTheWorkingPoint() {
        openExample("anomaly-trigger");
        run("showTrigger");
        type("workingPoint", "10 kHz of 40");
        EXPECT_THAT(errors(), HasSubstr("is no background rate"));
        window->findChild<BannerStack*>()->clear();
        type("workingPoint", "10 kHz of 40 MHz");
        EXPECT_EQ(document().state().workingPoint, (WorkingPoint{0.00025, 40e6}));
        EXPECT_EQ(thresholds().rows.at(3).at(6).text, "0.5270");
        // As scikit-learn has it, with the event weights.
        EXPECT_NEAR(floatEfficiency(), (0.982 + 0.527) / 2, 1e-6);
    }

    void buildTheScore() {
        const double plain = floatEfficiency();
        const std::int64_t latency = evaluation().estimate->hls.total.latency;
        run("score_mse");
        ASSERT_EQ(document().model().outputShapes(), std::vector<Shape>(1, Shape{1}));
        EXPECT_NEAR(floatEfficiency(), plain, 1e-6);
        EXPECT_GT(evaluation().estimate->hls.total.latency, latency);

        document().undoStack().undo();
        settle();
        EXPECT_EQ(evaluation().estimate->hls.total.latency, latency);
        document().undoStack().redo();
        settle();
    }

    void searchAndAdopt() {
        const double area = outcomeOf(evaluation()).area;
        trigger("search");
        auto& dialog = find<SearchDialog>();
        dialog.findChild<QPushButton*>("addLimit")->click();
        dialog.findChildren<QComboBox*>("metric").at(1)->setCurrentText("Anomaly efficiency");
        dialog.findChildren<QLineEdit*>("maxLoss").at(0)->setText("0.002");
        dialog.findChildren<QLineEdit*>("maxLoss").at(1)->setText("5%");
        dialog.findChild<QLineEdit*>("latency")->setText("125 ns");
        dialog.findChild<QLineEdit*>("ii")->setText("1");
        dialog.findChild<QSpinBox*>("effort")->setValue(0);
        dialog.findChild<QPushButton*>("startSearch")->click();
        settle();
        ASSERT_THAT(card(), AllOf(HasSubstr("Anomaly efficiency loss"), HasSubstr("limit 0.05|"), HasSubstr("LUT|"),
                                  HasSubstr("limit 25 (125 ns)")))
            << find<QLabel>("jobStatus").text().toStdString();
        EXPECT_EQ(toString(document().state().budget), "latency=125ns,ii=1");

        find<QPushButton>("adoptBest").click();
        settle();
        EXPECT_LE(evaluation().losses.at("anomaly_auc").value, 0.002);
        EXPECT_LE(evaluation().losses.at("anomaly_efficiency").value, 0.05);
        EXPECT_LE(evaluation().estimate->hls.total.latency, 25);
        EXPECT_LT(outcomeOf(evaluation()).area, area / 2);
    }

    void cut() {
        const ScoreCut atPoint = efficiency().cuts.front().own;
        run("setCut");
        ASSERT_EQ(document().model().outputs.size(), 2U);
        const DataSet& data = *document().bench().data();
        const std::vector<double> passes = document().evaluator()->fixedOutputs(document().design())[1].toVector();
        double background = 0;
        double passing = 0;
        for (std::size_t row = 0; row < passes.size(); ++row) {
            const double weight = data.labels->indices()[row] == 0 ? data.weights()[row] : 0;
            background += weight;
            passing += weight * passes[row];
        }
        EXPECT_NEAR(passing / background, atPoint.background.value, 1e-9);
        EXPECT_LE(passing / background, 10e3 / 40e6);
        run("showTrigger");
        type("turnOnBins", "0,40,80,400");
        ASSERT_EQ(thresholds().rows.size(), 8U);
        EXPECT_EQ(thresholds().rows[3][1].text, "design at its built-in cut");
        EXPECT_EQ(thresholds().rows[3][4].text, thresholds().rows[1][4].text);
        EXPECT_EQ(find<Plot>("turnOnPlot").plot().x.high, 400);
        EXPECT_EQ(find<Plot>("ratePlot").plot().rules.front().level, 10e3);
        type("turnOnBins", "12");
        if (const QString folder = qEnvironmentVariable("LUTRA_SCREENSHOTS"); !folder.isEmpty()) {
            QTest::qWait(500);
            settle();
            EXPECT_TRUE(window->grab().save(folder + "/anomaly-trigger.png"));
        }
    }

    void saveAndReopen() {
        const Design design = document().design();
        const Outcome outcome = outcomeOf(evaluation());
        ASSERT_TRUE(waitUntil([&] { return !card().empty(); }));
        const std::string before = card();
        prompts.paths = {scratch / "trigger.lutra"};
        trigger("save");
        restart();
        openFiles({scratch / "trigger.lutra"});
        EXPECT_EQ(document().design(), design);
        EXPECT_EQ(outcomeOf(evaluation()), outcome);
        ASSERT_TRUE(waitUntil([&] { return !card().empty(); }));
        EXPECT_EQ(card(), before);
        EXPECT_EQ(find<QLineEdit>("workingPoint").text(), "10 kHz of 40 MHz");
        EXPECT_TRUE(waitUntil([&] { return find<QLineEdit>("turnOnBins").text() == "12"; }));
    }

    void exportAndSimulate() {
        prompts.paths = {scratch / "hls"};
        run("exportFirmware");
        EXPECT_EQ(readConfig(scratch / "hls" / designFilePath, *document().model().unscored).design,
                  document().design());
        EXPECT_NO_THROW(verifyProject(scratch / "hls", apTypesFolder(), {}));
    }
};

TEST_F(AnomalyTrigger, LeadsFromAnAutoencoderToASimulatedTriggerBit) {
    ASSERT_NO_FATAL_FAILURE(openAtTheWorkingPoint());
    ASSERT_NO_FATAL_FAILURE(buildTheScore());
    ASSERT_NO_FATAL_FAILURE(searchAndAdopt());
    ASSERT_NO_FATAL_FAILURE(cut());
    ASSERT_NO_FATAL_FAILURE(saveAndReopen());
    ASSERT_NO_FATAL_FAILURE(exportAndSimulate());
    EXPECT_EQ(errors(), "");
}

} // namespace
} // namespace lutra::testing
