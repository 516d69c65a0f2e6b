#include "core/base/files.hpp"
#include "core/read/data/array_files.hpp"
#include "tests/app/cli/run_cli.hpp"
#include "tests/support/digits_project.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

/// The dense digits example, with its own data and with that data a hundred times as large.
class Settling : public ::testing::Test, public DigitsProject {
protected:
    Settling() {
        const Array x = readArray(usual);
        std::vector<double> values = x.toVector();
        for (double& value : values) {
            value *= 100;
        }
        writeNpy(large, Array(x.sampleShape(), std::move(values)));
    }

    static CliResult run(const char* verb, Words words) {
        words.insert(words.begin(), {verb, example("model.keras")});
        CliResult result = runCli(words);
        EXPECT_EQ(result.exitCode, 0) << result.err;
        return result;
    }

    std::string noticesOfPredict(Words words) const {
        words.insert(words.end(), {"--output", folder / "y.npy"});
        return run("predict", words).err;
    }

    std::vector<double> predicted(const Words& words) const {
        noticesOfPredict(words);
        return readArray(folder / "y.npy").toVector();
    }

    std::string exportedDesign(const std::string& data) const {
        run("export", {"--input", data, "--output", folder / "hls"});
        return folder / "hls" / "lutra_design.json";
    }

    std::string usual = example("x.npy");
    std::string large = folder / "large.npy";
};

TEST_F(Settling, IsSaidInOneLineAndOnlyIfATypeMoves) {
    EXPECT_EQ(noticesOfPredict({"--input", usual}), "");
    const std::string said = noticesOfPredict({"--input", large});
    EXPECT_THAT(said, HasSubstr("settled on its"));
    EXPECT_EQ(std::ranges::count(said, '\n'), 1);
    const auto scores = nlohmann::json::parse(run("evaluate", {"--input", large, "--json"}).out);
    EXPECT_LT(scores["fixed"]["relative_error"], 0.03);
}

TEST_F(Settling, TheExportedDesignGivesTheScoredBitsOnAnyData) {
    const std::vector<double> scored = predicted({"--input", large});
    const std::string design = exportedDesign(large);
    EXPECT_EQ(predicted({"--input", large, "--config", design}), scored);
    EXPECT_NE(predicted({"--input", usual, "--config", design}), predicted({"--input", usual}));
    EXPECT_THAT(run("inspect", {"--config", design}).out, HasSubstr("settled from the data"));
    EXPECT_THAT(run("inspect", {}).out, Not(HasSubstr("settled")));
}

TEST_F(Settling, ASettledDesignSaturatesOnLargerDataUntilItIsSettledAgain) {
    const std::string design = exportedDesign(usual);
    EXPECT_THAT(noticesOfPredict({"--input", large, "--config", design}), HasSubstr("overflow and saturate in"));
    EXPECT_EQ(predicted({"--input", large, "--config", design, "--settle"}), predicted({"--input", large}));
}

TEST_F(Settling, AChosenTypeThatWrapsIsNamedByEachCommand) {
    const Words words{"--input", usual, "--set", "fc1:result=<12,1>"};
    const auto namesTheLayer = HasSubstr("overflow and wrap in fc1:result <12,1>");
    EXPECT_THAT(noticesOfPredict(words), namesTheLayer);
    EXPECT_THAT(run("evaluate", words).err, namesTheLayer);
}

TEST_F(Settling, AConfigForHls4mlKeepsItsWrappingType) {
    const std::string config = scratch.write("hls4ml.json", R"({"Model": {"ReuseFactor": 1}})");
    const std::string said = noticesOfPredict({"--input", large, "--config", config});
    EXPECT_THAT(said, HasSubstr("overflow and wrap in"));
    EXPECT_THAT(said, Not(HasSubstr("settled")));
}

TEST_F(Settling, WhatCannotHaveBeenSettledIsRefused) {
    for (const auto& [section, cause] :
         {std::pair{R"({"LayerName": {"nobody": {"result": "<8,2>"}}})", "no layer 'nobody'"},
          {R"({"LayerName": {"fc1": {"weight": "<8,2>"}}})", "'weight' is never settled"},
          {R"({"Model": {"result": "auto"}})", "never settled to 'auto'"},
          {R"({"LayerType": {}})", "not 'LayerType'"}}) {
        const auto config = scratch.write("bad.json", fmt::format(R"({{"Lutra": 1, "Settled": {}}})", section));
        const CliResult result = runCli({"inspect", example("model.keras"), "--config", config});
        EXPECT_EQ(result.exitCode, 1);
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
}

TEST_F(Settling, AFitLeavesWhatIsLockedAndSaysSo) {
    const std::string design = folder / "fitted.json";
    const CliResult first = run("fit", {"--input", usual, "--set", "Dense:weight=<7,2>", "--output", design});
    EXPECT_THAT(first.err, HasSubstr("left as they are: Dense:weight"));
    run("fit", {"--input", usual, "--config", design, "--bits", "9", "--output", folder / "again.json"});
    const auto layers =
        nlohmann::json::parse(run("inspect", {"--config", folder / "again.json", "--json"}).out)["layers"];
    EXPECT_EQ(layers[1]["settings"]["weight"]["value"], "ap_fixed<7,2>");
    EXPECT_THAT(layers[1]["settings"]["result"]["value"].get<std::string>(), HasSubstr("fixed<9,"));
}

} // namespace
} // namespace lutra::testing
