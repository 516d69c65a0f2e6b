// The main job, step by step as in docs/tutorial.md. With LUTRA_SCREENSHOTS set, it leaves the manual's pictures there.

#include "core/explore/results/result_view.hpp"
#include "core/hardware/export/listing.hpp"
#include "core/hardware/hls/vendor_tools.hpp"
#include "core/project/config/config_file.hpp"
#include "core/project/store/project.hpp"
#include "tests/app/window/support/window_fixture.hpp"
#include "widgets/design/inspector.hpp"
#include "widgets/design/setting_row.hpp"
#include "widgets/diagnose/findings_panel.hpp"
#include "widgets/explore/explore_view.hpp"
#include "widgets/explore/sweep_dialog.hpp"
#include "widgets/frame/banner_stack.hpp"
#include "widgets/graph/graph_view.hpp"
#include "widgets/plot/plot.hpp"

#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QTest>

namespace lutra::testing {
namespace {

class Tutorial : public WindowTest {
protected:
    double auc() const { return document().evaluation().fixedScores.at("auc").value; }
    double floatAuc() const { return document().evaluation().floatScores.at("auc").value; }
    double area() const { return outcomeOf(document().evaluation()).area; }
    const ResultView& results() const { return *find<ExploreView>().view(); }

    void photograph(const QString& name) {
        const QString folder = qEnvironmentVariable("LUTRA_SCREENSHOTS");
        if (!folder.isEmpty()) {
            QTest::qWait(500);
            settle();
            EXPECT_TRUE(window->grab().save(folder + "/" + name + ".png"));
        }
    }

    void press(QPushButton& button) {
        ASSERT_TRUE(waitUntil([&] { return button.isEnabled(); }));
        button.click();
        settle();
    }

    void openModelAndData() {
        prompts.paths = {exampleFile("digits-dense/model.keras")};
        trigger("open");
        settle();
        ASSERT_TRUE(document().isOpen()) << errors();
        openFiles({exampleFile("digits-dense/x.npy"), exampleFile("digits-dense/y.npy")});
        press(*find<QDialogButtonBox>().button(QDialogButtonBox::Ok));
        ASSERT_TRUE(document().hasData());
        EXPECT_NEAR(auc(), floatAuc(), 0.002);
        find<BannerStack>().clear();
    }

    void narrowTooFar() {
        auto* line = find<Inspector>("inspector").findChild<SettingRow*>("precision")->findChild<QLineEdit*>("value");
        line->setFocus();
        line->selectAll();
        QTest::keyClicks(line, "ap_fixed<10,5>");
        QTest::keyClick(line, Qt::Key_Return);
        settle();
        EXPECT_NEAR(auc(), 0.975, 0.0005);

        auto& graph = find<GraphView>();
        graph.fit();
        const LayerId last = document().model().find("digit");
        QTest::mouseClick(&graph, Qt::LeftButton, {}, graph.areaOf(last).center());
        EXPECT_EQ(document().selection(), std::vector{last});
        window->showPanel(&find<FindingsPanel>());
        photograph("design");
    }

    void diagnoseAndFix() {
        trigger("showDiagnose");
        settle();
        EXPECT_THAT(find<QLabel>("diagnoseSummary").text().toStdString(), ::testing::HasSubstr("digit does most harm"));
        EXPECT_EQ(find<Plot>("errorPlot").plot().series.back().points.front().x(), document().model().find("digit"));
        photograph("diagnose");
        trigger("showDesign");
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        press(find<QPushButton>("fix0"));
        EXPECT_NEAR(auc(), 0.996, 0.0005);
        trigger("fitPrecision");
        EXPECT_EQ(find<QSpinBox>("weightBits").value(), 10);
        EXPECT_EQ(find<QSpinBox>("valueBits").value(), 10);
        find<QSpinBox>("valueBits").window()->close();
    }

    void sweepAndAdopt() {
        const double before = area();
        trigger("sweep");
        const QList<QLineEdit*> values = find<SweepDialog>().findChildren<QLineEdit*>("values");
        values.at(0)->setText("4:12");
        values.at(1)->setText("1,2,4");
        values.at(2)->setText("latency,resource");
        press(find<QPushButton>("startSweep"));
        ASSERT_TRUE(waitUntil([&] { return find<ExploreView>().view() && results().table().rowCount() == points; }));

        std::optional<Outcome> cheapest;
        for (const int row : results().front) {
            const Outcome& outcome = results().table().row(row).outcome;
            if (*findValue(outcome.metrics, "auc") > floatAuc() - 0.002 &&
                (!cheapest || outcome.area < cheapest->area)) {
                cheapest = outcome;
            }
        }
        ASSERT_TRUE(cheapest);
        const Plot& scatter = *find<ExploreView>().findChild<Plot*>();
        QTest::mouseDClick(scatter.viewport(), Qt::LeftButton, {},
                           scatter.positionOf({cheapest->area, *findValue(cheapest->metrics, "auc")}));
        ASSERT_TRUE(
            waitUntil([&] { return document().freshness() == Document::Freshness::Current && area() < before; }));
        EXPECT_NEAR(auc(), floatAuc(), 0.002);
        photograph("explore");
    }

    void saveAndReopen() {
        const ProjectState state = document().state();
        const Outcome outcome = outcomeOf(document().evaluation());
        prompts.paths = {scratch / "digits.lutra"};
        trigger("save");
        restart();
        openFiles({scratch / "digits.lutra"});
        EXPECT_EQ(document().state(), state);
        EXPECT_EQ(outcomeOf(document().evaluation()), outcome);
        EXPECT_TRUE(waitUntil([&] { return find<ExploreView>().view() && results().table().rowCount() == points; }));
    }

    void exportAndSimulate() {
        document().select({document().model().find("fc2")});
        trigger("showCode");
        settle();
        photograph("code");
        prompts.paths = {scratch / "hls"};
        trigger("exportFirmware");
        settle();
        EXPECT_EQ(readConfig(scratch / "hls" / designFilePath, document().model()).design, document().design());
        EXPECT_NO_THROW(verifyProject(scratch / "hls", apTypesFolder(), {}));
    }

    static constexpr int points = 9 * 3 * 2;
};

TEST_F(Tutorial, LeadsFromAModelToASimulatedProject) {
    ASSERT_NO_FATAL_FAILURE(openModelAndData());
    ASSERT_NO_FATAL_FAILURE(narrowTooFar());
    ASSERT_NO_FATAL_FAILURE(diagnoseAndFix());
    ASSERT_NO_FATAL_FAILURE(sweepAndAdopt());
    ASSERT_NO_FATAL_FAILURE(saveAndReopen());
    ASSERT_NO_FATAL_FAILURE(exportAndSimulate());
    EXPECT_EQ(errors(), "");
}

} // namespace
} // namespace lutra::testing
