// A release saved this project, with all that it could store. It must always open whole, and keep its bits.

#include "tests/app/cli/run_cli.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace lutra::testing {
namespace {

class ReleasedProject : public ::testing::Test {
protected:
    ReleasedProject() { std::filesystem::copy_file(fixture("projects/every-feature-0.2.0.lutra"), path); }

    nlohmann::json answerTo(const std::string& command, std::vector<std::string> options = {}) const {
        options.insert(options.begin(), {command, path, "--json"});
        const CliResult result = runCli(options);
        EXPECT_EQ(result.exitCode, 0) << result.err;
        return nlohmann::json::parse(result.out);
    }

    void expectStoredScores(const nlohmann::json& row) const {
        SCOPED_TRACE(row.dump());
        const CliResult design = runCli({"results", path, "--design", row["design"]});
        ASSERT_EQ(design.exitCode, 0) << design.err;
        const nlohmann::json scores = answerTo("evaluate", {"--config", folder.write("design.json", design.out)});
        EXPECT_EQ(scores["retrained"], row["weights"] == "retrained");
        for (const char* metric : {"auc", "efficiency", "relative_error", "max_error"}) {
            EXPECT_NEAR(scores["fixed"][metric], row[metric], 1e-12) << metric;
        }
    }

    ScratchFolder folder;
    std::string path = folder / "released.lutra";
};

TEST_F(ReleasedProject, HasItsModelsWorkingPointAndReport) {
    EXPECT_EQ(answerTo("models").size(), 2U);
    EXPECT_EQ(answerTo("evaluate")["background_rate"], 0.05);
    const nlohmann::json report = answerTo("reports").at(0);
    EXPECT_EQ(report["stage"], "yosys");
    EXPECT_EQ(report["reported"]["dsp"], 7);
}

TEST_F(ReleasedProject, EveryDesignOfBothModelsScoresAsItDid) {
    std::map<std::string, std::vector<nlohmann::json>> rowsOfModels;
    for (const nlohmann::json& row : answerTo("results")) {
        rowsOfModels[row["model"]].push_back(row);
    }
    const std::vector<nlohmann::json>& first = rowsOfModels["1: model.keras"];
    const std::vector<nlohmann::json>& second = rowsOfModels["2: retrained.keras"];
    ASSERT_EQ(first.size(), 38U);
    ASSERT_EQ(second.size(), 3U);
    std::ranges::for_each(second, [&](const nlohmann::json& row) { expectStoredScores(row); });
    answerTo("replace-model", {"--bring-back", "1"});
    std::ranges::for_each(first, [&](const nlohmann::json& row) { expectStoredScores(row); });
}

} // namespace
} // namespace lutra::testing
