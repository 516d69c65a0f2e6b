#include "core/explore/evaluation/evaluator.hpp"
#include "widgets/design/score_cell.hpp"
#include "widgets/design/scoreboard.hpp"

#include <QAbstractButton>
#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <gmock/gmock.h>

#include <cmath>

namespace lutra {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

Array twoLabels() {
    const auto labels = std::make_shared<std::array<std::int32_t, 2>>(std::array{0, 1});
    return {{}, labels->size(), Array::Element::Int32, labels};
}

class ScoreboardTest : public ::testing::Test {
protected:
    ScoreboardTest() {
        const Part part{.name = "xc7z020", .lut = 100000, .ff = 200000, .dsp = 1000, .bram18 = 50};
        evaluation.estimate = std::make_shared<Estimate>(Estimate{.target = {.part = part},
                                                                  .hls = {.total = {110, 4, 90000, 10400, 1200, 12},
                                                                          .low = {90, 4, 80000, 6000, 1100, 10},
                                                                          .high = {150, 4, 110000, 17000, 1300, 20}},
                                                                  .limitingLayer = 0});
        score("auc", 0.9475, 0.9461, 0.0009);
        score("accuracy", 0.7705, 0.7700, 0.004);
        score("worst_efficiency", 0.41, 0.40, 0.05);
        evaluation.floatScores["auc"].perClass = {0.9, 0.8, NAN};
        evaluation.fixedScores["auc"].perClass = {0.9, 0.7, NAN};
        board.resize(1366, 60);
        board.show();
    }

    void score(const char* id, double exact, double fixed, double margin) {
        evaluation.floatScores[id].value = exact;
        evaluation.fixedScores[id].value = fixed;
        evaluation.losses[id] = {exact - fixed, margin};
    }

    const Reading& reading(const char* name) const { return board.findChild<ScoreCell*>(name)->reading(); }

    std::vector<std::string> words(const char* name) const {
        const auto* cell = board.findChild<ScoreCell*>(name);
        return {cell->accessibleName().toStdString(), cell->accessibleDescription().toStdString()};
    }

    std::string toolTip(const char* name) const { return board.findChild<QWidget*>(name)->toolTip().toStdString(); }

    Model model{.layers = {{.name = "<b>fc1"}}};
    DataSet data{.inputs = {Array({1}, std::vector<double>{0, 1})},
                 .classAxis = 0,
                 .labels = Labels{.classes = twoLabels(), .names = {"<i>g", "q", "top"}}};
    Evaluation evaluation;
    Scoreboard::State state{.model = model, .evaluation = evaluation, .data = &data, .headline = &metricOf("auc")};
    Scoreboard board;
};

TEST_F(ScoreboardTest, EveryFigureSaysWhatItIs) {
    board.setState(state);
    EXPECT_THAT(words("headline"), ElementsAre("0.9461", "emulated; float 0.9475"));
    EXPECT_THAT(words("companion"), ElementsAre("Accuracy 0.7700", "emulated; float 0.7705"));
    EXPECT_THAT(words("latency"), ElementsAre("Latency 110 cycles, 550 ns", "est. 90 to 150"));
    EXPECT_THAT(words("ii"), ElementsAre("II 4", "estimated"));
    EXPECT_THAT(words("lut"), ElementsAre("LUT 90.0k 90%", "est. 80.0k to 110k"));
    EXPECT_THAT(words("dsp"), ElementsAre("DSP 1200 120%", "est. 1100 to 1300"));
    EXPECT_THAT(toolTip("lut"), AllOf(HasSubstr("hls4ml's kernels"), HasSubstr("not been through Vitis")));
    EXPECT_THAT(toolTip("ii"), HasSubstr("&lt;b&gt;fc1"));
}

TEST_F(ScoreboardTest, TellsALossFromNoise) {
    board.setState(state);
    EXPECT_EQ(reading("headline").tone, Reading::Tone::Warning);
    EXPECT_EQ(reading("companion").tone, Reading::Tone::Plain);
    EXPECT_THAT(toolTip("headline"),
                AllOf(HasSubstr("0.0014 ± 0.0009"), HasSubstr("more than noise"), HasSubstr("Worst efficiency"),
                      HasSubstr("&lt;i&gt;g"), HasSubstr("not in the labels"), Not(HasSubstr("nan"))));
    EXPECT_THAT(toolTip("companion"), HasSubstr("cannot tell it from no loss"));
}

TEST_F(ScoreboardTest, PointsOutACollapseThatTheHeadlineHides) {
    board.setState(state);
    EXPECT_FALSE(board.findChild<QWidget*>("notices")->isVisible());
    score("worst_efficiency", 0.41, 0, 0.05);
    board.setState(state);
    EXPECT_TRUE(board.findChild<QWidget*>("notices")->isVisible());
    EXPECT_THAT(toolTip("notices"), HasSubstr("Worst efficiency falls from 0.4100 in float to 0.0000"));
}

TEST_F(ScoreboardTest, MeasuresAgainstPartAndBudget) {
    state.budget = parseBudget("ff=4%,latency=600ns");
    board.setState(state);
    EXPECT_EQ(reading("lut").tone, Reading::Tone::Warning);
    EXPECT_EQ(reading("dsp").tone, Reading::Tone::Danger);
    EXPECT_EQ(reading("bram18").tone, Reading::Tone::Plain);
    EXPECT_EQ(reading("latency").tone, Reading::Tone::Warning);
    EXPECT_THAT(toolTip("ff"), HasSubstr("exceeds the budget"));
    EXPECT_DOUBLE_EQ(reading("lut").bar->value, 0.9);
    EXPECT_DOUBLE_EQ(reading("ff").bar->value / *reading("ff").bar->budget, 10400.0 / 8000);
    EXPECT_FALSE(reading("ii").bar);
}

TEST_F(ScoreboardTest, NeverShowsAStaleFigureAsCurrent) {
    state.areScoresCurrent = false;
    board.setState(state);
    EXPECT_EQ(words("headline").back(), "out of date");
    EXPECT_FALSE(reading("lut").isStale);
    state.isEstimateCurrent = false;
    state.problem = "fc1: too wide";
    board.setState(state);
    EXPECT_EQ(words("lut").back(), "out of date");
    EXPECT_TRUE(board.findChild<QLabel*>("problem")->isVisible());
}

TEST_F(ScoreboardTest, OffersTheMetricsThatTheDataAllowsOrAsksForData) {
    std::vector<std::string> requests;
    QObject::connect(&board, &Scoreboard::metricChosen, [&](const std::string& id) { requests.push_back(id); });
    QObject::connect(&board, &Scoreboard::dataRequested, [&] { requests.emplace_back("data"); });
    board.setState(state);
    auto* list = board.findChild<QComboBox*>("metric");
    EXPECT_EQ(list->findText("MSE"), -1);
    list->setCurrentText("Accuracy");
    state.headline = &metricOf("accuracy");
    board.setState(state);
    EXPECT_EQ(words("companion").front(), "AUC 0.9461");

    board.setState({.model = model, .evaluation = evaluation});
    EXPECT_FALSE(board.findChild<ScoreCell*>("headline")->isVisible());
    ASSERT_TRUE(board.findChild<QAbstractButton*>("attachData")->isVisible());
    board.findChild<QAbstractButton*>("attachData")->click();
    EXPECT_THAT(requests, ElementsAre("accuracy", "data"));
}

TEST_F(ScoreboardTest, FitsALaptopsScreen) {
    evaluation.notices = {"a notice"};
    board.setState(state);
    QApplication::processEvents();
    EXPECT_EQ(board.width(), 1366);
    for (const ScoreCell* cell : board.findChildren<ScoreCell*>()) {
        EXPECT_GE(cell->width(), cell->sizeHint().width()) << cell->objectName().toStdString();
    }
}

} // namespace
} // namespace lutra
