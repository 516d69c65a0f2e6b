#include "tests/app/cli/run_cli.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace lutra::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class LocksOfAConfig : public ::testing::Test {
protected:
    CliResult run(const char* verb, const std::string& config, std::vector<std::string> words = {}) const {
        words.insert(words.begin(), {verb, example / "model.keras", "--config", config});
        const CliResult result = runCli(words);
        EXPECT_EQ(result.exitCode, 0) << result.err;
        return result;
    }

    std::string generate(const char* verb, const std::string& config, std::vector<std::string> words) {
        const std::string output = folder / (std::to_string(++files) + ".json");
        words.insert(words.end(), {"--input", example / "x.npy", "--output", output});
        run(verb, config, std::move(words));
        return output;
    }

    nlohmann::json settingIn(const std::string& config, int layer, const char* knob) const {
        return nlohmann::json::parse(run("inspect", config, {"--json"}).out)["layers"][layer]["settings"][knob];
    }

    std::filesystem::path example = sourceFolder() / "resources/examples/digits-dense";
    ScratchFolder folder;
    int files = 0;
    std::string typed = folder.write("typed.yml", R"(
Model: {Precision: "ap_fixed<16,6>"}
LayerName: {pixels: {Precision: {result: "ap_fixed<16,6>"}}})");
};

TEST_F(LocksOfAConfig, SurviveAFitAndThenASearchThatVaryTheRest) {
    EXPECT_THAT(run("inspect", typed).out, ContainsRegex("result +ap_fixed<16,6> +layer, locked"));
    const std::string fitted = generate("fit", typed, {"--bits", "14"});
    const std::string searched =
        generate("search", fitted, {"--labels", example / "y.npy", "--max-loss", "auc=0.02", "--effort", "0"});
    for (const std::string& config : {fitted, searched}) {
        EXPECT_EQ(settingIn(config, 0, "result")["value"], "ap_fixed<16,6>");
        EXPECT_EQ(settingIn(config, 0, "result")["locked"], true);
        EXPECT_EQ(settingIn(config, 1, "weight")["locked"], false);
    }
    EXPECT_THAT(settingIn(fitted, 1, "weight")["value"].get<std::string>(), HasSubstr("<14,"));
    EXPECT_NE(settingIn(searched, 1, "weight")["value"], settingIn(fitted, 1, "weight")["value"]);
}

TEST_F(LocksOfAConfig, AreLiftedByUnlock) {
    const std::string fitted = generate("fit", typed, {"--bits", "9", "--unlock", "pixels:result"});
    EXPECT_THAT(settingIn(fitted, 0, "result")["value"].get<std::string>(), HasSubstr("<9,"));
    EXPECT_THAT(run("inspect", typed, {"--unlock", "fc1"}).err, HasSubstr("--unlock fc1 has no effect"));
}

} // namespace
} // namespace lutra::testing
