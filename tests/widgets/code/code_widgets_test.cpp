#include "core/compile/lower/lower.hpp"
#include "core/hardware/hls/project.hpp"
#include "tests/support/networks.hpp"
#include "widgets/code/code_tokens.hpp"
#include "widgets/code/code_view.hpp"
#include "widgets/code/reports_panel.hpp"
#include "widgets/code/run_panel.hpp"

#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QTest>
#include <QTreeWidget>
#include <gmock/gmock.h>

#include <thread>

namespace lutra::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using Search = SourceView::Search;

std::vector<std::string> wordsOfKind(const QString& line, CodeToken::Kind kind,
                                     CodeLanguage language = CodeLanguage::Cpp) {
    std::vector<std::string> words;
    for (const CodeToken& token : codeTokensOf(line, language)) {
        if (token.kind == kind) {
            words.push_back(line.mid(token.start, token.length).toStdString());
        }
    }
    return words;
}

TEST(CodeTokens, TellCodeFromCommentsAndTexts) {
    using enum CodeToken::Kind;
    const QString line = R"(static const fc1_t for_2[16] = f("int // 3", AP_RND); // for "x" 4)";
    EXPECT_THAT(wordsOfKind(line, Keyword), ElementsAre("static", "const"));
    EXPECT_THAT(wordsOfKind(line, Type), ElementsAre("fc1_t", "AP_RND"));
    EXPECT_THAT(wordsOfKind(line, Number), ElementsAre("16"));
    EXPECT_THAT(wordsOfKind(line, Text), ElementsAre("\"int // 3\""));
    EXPECT_THAT(wordsOfKind(line, Comment), ElementsAre("// for \"x\" 4"));
    EXPECT_THAT(wordsOfKind("#pragma HLS unroll", Directive), ElementsAre("#pragma HLS unroll"));
    EXPECT_THAT(wordsOfKind("a \"open", Text), ElementsAre("\"open"));
}

TEST(CodeTokens, KnowVerilogsWordsAndNumbers) {
    using enum CodeToken::Kind;
    const QString line = "output wire [7:0] const_t = 8'hff; // reg";
    EXPECT_THAT(wordsOfKind(line, Keyword, CodeLanguage::Verilog), ElementsAre("output"));
    EXPECT_THAT(wordsOfKind(line, Type, CodeLanguage::Verilog), ElementsAre("wire"));
    EXPECT_THAT(wordsOfKind(line, Number, CodeLanguage::Verilog), ElementsAre("7", "0", "8'hff"));
}

TEST(SourceView, SearchesAndCopiesAnywhereInAHugeFile) {
    std::string text = "// größe first\n";
    for (int line = 0; line < 500000; ++line) {
        text += "1, -2, 3,\n";
    }
    SourceView view;
    view.resize(400, 200);
    view.show();
    view.setListing(std::make_shared<const Listing>(ProjectFile{"weights.h", text + "// größe last\n"}));

    EXPECT_TRUE(view.find("größe", Search::FromSelection));
    EXPECT_EQ(view.topLine(), 0);
    EXPECT_TRUE(view.find("größe", Search::Next));
    EXPECT_GT(view.topLine(), 499950);
    EXPECT_FALSE(view.grab().isNull());
    QTest::keySequence(&view, QKeySequence::Copy);
    EXPECT_EQ(QGuiApplication::clipboard()->text(), "größe");
    EXPECT_TRUE(view.find("größe", Search::Next));
    EXPECT_EQ(view.topLine(), 0);
    EXPECT_TRUE(view.find("größe", Search::Previous));
    EXPECT_GT(view.topLine(), 499950);
    EXPECT_FALSE(view.find("absent", Search::Next));
    EXPECT_EQ(view.selectedText(), "");

    QTest::keyClick(&view, Qt::Key_Home);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, {1, 2});
    QTest::mouseClick(view.viewport(), Qt::LeftButton, Qt::ShiftModifier, {350, 2});
    EXPECT_EQ(view.selectedText(), "// größe first");
    QTest::mouseDClick(view.viewport(), Qt::LeftButton, {}, {350, 2});
    EXPECT_EQ(view.selectedText(), "first");
}

class CodeTab : public ::testing::Test {
protected:
    CodeTab() {
        view.resize(700, 220);
        view.show();
        showDesign({});
    }

    void showDesign(const Design& design) {
        const Plan plan = compile(model, design);
        view.setFirmware(
            std::make_shared<const FirmwareListing>(listFirmware(model, plan, schedule(model, plan, design))));
    }
    std::string secondLine() const { return std::string(source.listing()->line(source.topLine() + 1)); }
    std::string status() const { return view.findChild<QLabel*>("codeStatus")->text().toStdString(); }

    const Model model = smallMlp();
    CodeView view{QList<QAction*>()};
    SourceView& source = *view.findChild<SourceView*>();
    QComboBox& files = *view.findChild<QComboBox*>("codeFile");
};

TEST_F(CodeTab, FollowsTheSelectionInFunctionsAndWeights) {
    view.setSelection({model.find("fc2")});
    EXPECT_THAT(secondLine(), StartsWith("// Layer \"fc2\""));
    EXPECT_EQ(status(), "fc2 is the function layer_fc2.");
    files.setCurrentText("firmware/weights.h");
    EXPECT_THAT(secondLine(), StartsWith("// \"fc2\", "));

    files.setCurrentText("firmware/lutra/fixed.h");
    view.setSelection({model.find("out")});
    EXPECT_THAT(secondLine(), StartsWith("// Layer \"out\""));
    view.setSelection({model.find("x")});
    EXPECT_EQ(status(), "x has no function of its own.");
}

TEST_F(CodeTab, KeepsItsPlaceWhenTheCodeAboveGrows) {
    view.setSelection({model.find("out")});
    const int before = source.topLine();
    Design design;
    design.set(Scope::model(), knobs::ioType, std::string("stream"));
    view.setOutdated();
    EXPECT_THAT(status(), HasSubstr("Generating"));
    showDesign(design);
    EXPECT_GT(source.topLine(), before);
    EXPECT_THAT(secondLine(), StartsWith("// Layer \"out\""));
}

TEST_F(CodeTab, AClickChoosesTheLayerAndDoesNotScroll) {
    std::vector<int> chosen;
    QObject::connect(&view, &CodeView::layerChosen, [&](int layer) {
        chosen.push_back(layer);
        view.setSelection({layer});
    });
    const int top = source.listing()->sectionOf(model.find("fc2"))->first + 5;
    source.verticalScrollBar()->setValue(top);
    QTest::mouseClick(source.viewport(), Qt::LeftButton, {}, {200, 5});
    EXPECT_THAT(chosen, ElementsAre(model.find("fc2")));
    EXPECT_EQ(source.topLine(), top);
}

TEST_F(CodeTab, FindsAsOneTypes) {
    auto* search = view.findChild<QLineEdit*>("codeSearch");
    QTest::keyClicks(search, "chain_top");
    EXPECT_EQ(source.selectedText(), "chain_top");
    QTest::keyClicks(search, "?");
    EXPECT_THAT(status(), HasSubstr("no match"));
}

TEST(RunPanel, ShowsTheNewestLinesOfAFloodAndIgnoresAnEndedRun) {
    RunPanel panel("Verification", "Verify");
    const auto* log = panel.findChild<QPlainTextEdit*>();
    const auto sink = panel.begin("Running");
    sink("<b>first</b>");
    EXPECT_TRUE(QTest::qWaitFor([&] { return log->toPlainText() == "<b>first</b>"; }, 60000));
    std::thread([&] {
        for (int line = 0; line < 20000; ++line) {
            sink(std::to_string(line));
        }
    }).join();
    panel.end(RunPanel::State::Passed, "Done");
    EXPECT_EQ(log->blockCount(), 5000);
    EXPECT_TRUE(log->toPlainText().endsWith("\n19999"));
    EXPECT_EQ(panel.windowTitle(), "Verification ✓");
    panel.setOutdated(true);
    EXPECT_EQ(panel.windowTitle(), "Verification");

    panel.begin("Again");
    sink("late");
    panel.end(RunPanel::State::Failed, "No");
    EXPECT_EQ(log->toPlainText(), "");
}

TEST(ReportsPanel, SetsLayersBesideTheEstimateOfTheSameStageOnly) {
    const std::vector<ComparedLayer> layers{{2, "fc2", {.lut = 40}, {.lut = 50}}};
    ReportsPanel panel;
    panel.setReports({{1, {}, {"a.xml", ReportStage::Hls, {.lut = 90}, {.lut = 100}}, layers},
                      {2, {}, {"b.rpt", ReportStage::Synthesis, {.lut = 45}, {.lut = 60}}, layers}});
    auto* tree = panel.findChild<QTreeWidget*>();
    constexpr int lutColumn = 5;
    EXPECT_EQ(tree->topLevelItem(0)->text(1), "Vivado synthesis");
    EXPECT_EQ(tree->topLevelItem(0)->text(lutColumn), "60 (45)");
    EXPECT_EQ(tree->topLevelItem(0)->text(lutColumn + 1), "–");
    EXPECT_EQ(tree->topLevelItem(0)->child(0)->text(lutColumn), "50");
    EXPECT_EQ(tree->topLevelItem(1)->child(0)->text(lutColumn), "50 (40)");

    int chosen = noLayer;
    QObject::connect(&panel, &ReportsPanel::layerChosen, [&](int layer) { chosen = layer; });
    tree->setCurrentItem(tree->topLevelItem(1)->child(0));
    EXPECT_EQ(chosen, 2);
}

} // namespace
} // namespace lutra::testing
