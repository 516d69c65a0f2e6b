#include "core/base/files.hpp"
#include "core/base/number/fixed_type.hpp"
#include "core/read/data/array_files.hpp"
#include "tests/app/cli/run_cli.hpp"
#include "tests/support/files.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

class TriggerCommand : public ::testing::Test {
protected:
    static std::string fileOf(const char* name) { return sourceFolder() / "resources/examples/anomaly-trigger" / name; }

    static CliResult run(std::vector<std::string> words) {
        words.insert(words.begin(),
                     {"trigger", fileOf("model.keras"), "--input", fileOf("x.npy"), "--labels", fileOf("y.npy"),
                      "--event-weights", fileOf("weights.npy"), "--background-rate", "10 kHz of 40 MHz"});
        return runCli(words);
    }

    static nlohmann::json answerTo(std::vector<std::string> words) {
        words.emplace_back("--json");
        const CliResult result = run(words);
        EXPECT_EQ(result.exitCode, 0) << result.err;
        return nlohmann::json::parse(result.out);
    }

    std::vector<double> scoresAt(const std::string& precision) const {
        const std::string path = folder / "scores.npy";
        const CliResult result = runCli({"predict", fileOf("model.keras"), "--input", fileOf("x.npy"), "--score", "mse",
                                         "--precision", precision, "--output", path});
        EXPECT_EQ(result.exitCode, 0) << result.err;
        return readArray(path).toVector();
    }

    /// By weight, among the samples of this label that `counts` takes.
    double shareAbove(const std::vector<double>& scores, double threshold, int label,
                      const std::function<bool(std::size_t)>& counts = {}) const {
        double all = 0;
        double passing = 0;
        for (std::size_t row = 0; row < scores.size(); ++row) {
            const double weight = labels[row] == label && (!counts || counts(row)) ? weights[row] : 0;
            all += weight;
            passing += scores[row] > threshold ? weight : 0;
        }
        return passing / all;
    }

    ScratchFolder folder;
    std::vector<double> labels = readArray(fileOf("y.npy")).toVector();
    std::vector<double> weights = readArray(fileOf("weights.npy")).toVector();
    std::string coarse = "ap_fixed<13,9,AP_RND,AP_SAT>";
};

TEST_F(TriggerCommand, GivesEachSignalTheEfficiencyOfScikitLearn) {
    const nlohmann::json answer = answerTo({});
    EXPECT_EQ(answer["score_type"], nullptr);
    EXPECT_EQ(answer["event_rate_hz"], 40e6);
    ASSERT_EQ(answer["signals"].size(), 2U);
    EXPECT_NEAR(answer["signals"][0]["float"]["efficiency"]["value"], 0.982, 1e-6);
    EXPECT_NEAR(answer["signals"][1]["float"]["efficiency"]["value"], 0.527, 1e-6);
    EXPECT_LE(answer["signals"][1]["fixed"]["rate_hz"]["value"], 10e3);
}

TEST_F(TriggerCommand, ThresholdsAreCodesOfTheOutputAndPassWhatTheyClaim) {
    const std::vector<double> scores = scoresAt(coarse);
    const nlohmann::json answer = answerTo({"--score", "mse", "--precision", coarse, "--cut", "90.3"});
    const FixedType type = parseFixedType(answer["score_type"].get<std::string>());
    for (const int signal : {1, 2}) {
        const nlohmann::json& cuts = answer["signals"][signal - 1];
        for (const char* kind : {"fixed", "fixed_at_float_threshold", "built_in_cut"}) {
            const double threshold = cuts[kind]["threshold"];
            EXPECT_EQ(threshold, cuts[kind]["code"].get<double>() * type.step()) << kind;
            EXPECT_NEAR(cuts[kind]["background"]["value"], shareAbove(scores, threshold, 0), 1e-12) << kind;
            EXPECT_NEAR(cuts[kind]["efficiency"]["value"], shareAbove(scores, threshold, signal), 1e-12) << kind;
        }
        EXPECT_LE(cuts["fixed"]["background"]["value"], 0.00025);
        EXPECT_GT(shareAbove(scores, cuts["fixed"]["threshold"].get<double>() - type.step(), 0), 0.00025);
        EXPECT_EQ(cuts["fixed_at_float_threshold"]["code"],
                  std::floor(cuts["float"]["threshold"].get<double>() / type.step()));
        EXPECT_EQ(cuts["built_in_cut"]["code"], std::floor(90.3 / type.step()));
    }
}

TEST_F(TriggerCommand, ATurnOnCurveCountsEachBinAtTheDesignsThreshold) {
    const std::vector<double> scores = scoresAt(coarse);
    const Array x = readArray(fileOf("x.npy"));
    const std::vector<double> inputs = x.toVector();
    std::vector<double> first;
    for (std::size_t row = 0; row < x.samples(); ++row) {
        first.push_back(inputs[row * x.sampleSize()]);
    }
    writeNpy(folder / "first.npy", Array({}, first));
    const auto turnOn = [&](const std::string& column) {
        return answerTo({"--score", "mse", "--precision", coarse, "--turn-on", column, "--bins", "0,60,120,2k"});
    };
    const nlohmann::json answer = turnOn("input 1");
    EXPECT_EQ(turnOn(folder / "first.npy"), answer);
    const nlohmann::json& signal = answer["signals"][1];
    ASSERT_EQ(signal["turn_on"].size(), 3U);
    int filled = 0;
    for (const nlohmann::json& bin : signal["turn_on"]) {
        const auto isInside = [&](std::size_t row) { return first[row] >= bin["low"] && first[row] < bin["high"]; };
        if (bin["samples"] > 0) {
            ++filled;
            EXPECT_NEAR(bin["fixed"]["value"], shareAbove(scores, signal["fixed"]["threshold"], 2, isInside), 1e-12);
        }
    }
    EXPECT_GE(filled, 2);
}

TEST_F(TriggerCommand, AColumnIsFoundByNameInEachFileWhereverItLies) {
    const Array x = readArray(fileOf("x.npy"));
    const std::vector<double> inputs = x.toVector();
    std::array<std::string, 2> texts;
    std::string header;
    for (int column = 0; column < x.sampleSize(); ++column) {
        header += fmt::format("f{},", column);
    }
    texts = {header + "label,truth pt\n", header + "truth pt,label\n"};
    for (std::size_t row = 0; row < 2000; ++row) {
        for (int column = 0; column < x.sampleSize(); ++column) {
            texts.at(row % 2) += fmt::format("{},", inputs[row * x.sampleSize() + column]);
        }
        const double tenths = labels[row] == 1 ? 0.3 : 0.7;
        texts.at(row % 2) +=
            row % 2 == 0 ? fmt::format("{},{}\n", labels[row], tenths) : fmt::format("{},{}\n", tenths, labels[row]);
    }
    const std::string a = folder / "a.csv";
    const std::string b = folder / "b.csv";
    writeFileAtomically(a, texts[0]);
    writeFileAtomically(b, texts[1]);
    const auto along = [&](const char* column) {
        return runCli({"trigger", fileOf("model.keras"), "--input", a + ":f0-f23", "--input", b, "--labels",
                       a + ":label", "--turn-on", column, "--bins", "4", "--json"});
    };
    const CliResult result = along("Truth pT");
    ASSERT_EQ(result.exitCode, 0) << result.err;
    const nlohmann::json signals = nlohmann::json::parse(result.out)["signals"];
    EXPECT_EQ(signals[0]["turn_on"].front()["low"], 0.2);
    EXPECT_EQ(signals[0]["turn_on"][1]["low"], 0.3);
    EXPECT_EQ(signals[0]["turn_on"][1]["samples"], std::count(labels.begin(), labels.begin() + 2000, 1));
    EXPECT_THAT(along("truth_pt").err, HasSubstr("did you mean 'truth pt'?"));
}

TEST_F(TriggerCommand, ACutThatPassesTooMuchIsNamedWhereverTheDesignIsUsed) {
    const std::string project = folder / "p.lutra";
    const auto pack = [&](const char* cut) {
        std::filesystem::remove(project);
        return runCli({"pack", fileOf("model.keras"), "--input", fileOf("x.npy"), "--labels", fileOf("y.npy"),
                       "--background-rate", "1%", "--score", "mse", "--cut", cut, "--output", project});
    };
    pack("50");
    EXPECT_THAT(runCli({"trigger", project}).err, HasSubstr("design's cut passes"));
    EXPECT_THAT(runCli({"export", project, "--output", folder / "hls", "--json"}).out,
                HasSubstr("design's cut passes"));
    EXPECT_THAT(readFile(folder / "hls/README.md"), HasSubstr("efficiency at 1%"));
    pack("5000");
    EXPECT_THAT(runCli({"trigger", project}).err, ::testing::Not(HasSubstr("design's cut passes")));
}

TEST_F(TriggerCommand, ResultsAreCurrentForTheOptionsThatMadeThem) {
    const std::string project = folder / "p.lutra";
    runCli(
        {"pack", fileOf("model.keras"), "--input", fileOf("x.npy"), "--labels", fileOf("y.npy"), "--output", project});
    const std::vector<std::vector<std::string>> choices{
        {"--background-rate", "5%"}, {"--event-weights", fileOf("weights.npy")}, {"--score", "mae"}};
    const auto with = [](std::vector<std::string> words, const std::vector<std::string>& more) {
        words.insert(words.end(), more.begin(), more.end());
        return runCli(words);
    };
    for (const std::vector<std::string>& choice : choices) {
        EXPECT_THAT(with({"sweep", project, "--vary", "bits=12"}, choice).err, HasSubstr("give `results` the same"));
    }
    for (std::size_t made = 0; made < choices.size(); ++made) {
        const nlohmann::json rows = nlohmann::json::parse(with({"results", project, "--json"}, choices[made]).out);
        for (std::size_t row = 0; row < choices.size(); ++row) {
            EXPECT_EQ(rows.at(row)["status"], row == made ? "ok" : "stale") << choices[made].front();
        }
    }
    EXPECT_THAT(with({"results", project, "--markdown"}, choices[0]).out, HasSubstr("background rate of 5%"));
    EXPECT_EQ(runCli({"results", project, "--background-rate", "banana"}).exitCode, 2);
}

TEST_F(TriggerCommand, TwoNamesOfBackgroundsAreNotGuessedAt) {
    EXPECT_THAT(runCli({"evaluate", fileOf("model.keras"), "--input", fileOf("x.npy"), "--input", fileOf("x.npy"),
                        "--file-label", "qcd,minbias"})
                    .err,
                HasSubstr("both 'qcd' and 'minbias'"));
}

TEST(TriggerOfAClassifier, GivesLogitsNoThresholdOfProbabilities) {
    const std::string example = sourceFolder() / "resources/examples/digits-dense/";
    const CliResult result = runCli({"trigger", example + "model.keras", "--input", example + "x.npy", "--labels",
                                     example + "y.npy", "--set", "softmax_form=skip"});
    EXPECT_THAT(result.out, ::testing::AllOf(HasSubstr("design"), ::testing::Not(HasSubstr("float's threshold"))));
    EXPECT_THAT(result.err, HasSubstr("no true softmax"));
}

TEST_F(TriggerCommand, PrintsTablesAndRatesAndNamesWhatIsWrong) {
    EXPECT_THAT(run({"--markdown"}).out, HasSubstr("design at float's threshold"));
    EXPECT_THAT(run({"--rates"}).out,
                ::testing::StartsWith("signal,arithmetic,threshold,background,rate_hz,efficiency\n"));
    EXPECT_THAT(run({"--turn-on", "input 25"}).err, HasSubstr("the model gets 24 values"));
    EXPECT_THAT(run({"--turn-on", fileOf("x.npy")}).err, HasSubstr("not one number for each sample"));
    writeNpy(folder / "short.npy", Array({}, {1, 2, 3}));
    EXPECT_THAT(run({"--turn-on", folder / "short.npy"}).err, HasSubstr("it has 3 values, but the data has 8000"));
    for (const char* bins : {"0", "5,5", "1,x", "-3"}) {
        EXPECT_EQ(run({"--turn-on", "input 1", fmt::format("--bins={}", bins)}).exitCode, 2) << bins;
    }
    EXPECT_THAT(runCli({"trigger", fileOf("model.keras"), "--input", fileOf("x.npy")}).err, HasSubstr("needs labels"));
}

} // namespace
} // namespace lutra::testing
