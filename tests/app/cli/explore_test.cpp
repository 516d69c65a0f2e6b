#include "core/base/files.hpp"
#include "tests/app/cli/run_cli.hpp"
#include "tests/support/digits_project.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace lutra::testing {
namespace {

using Words = std::vector<std::string>;
using ::testing::HasSubstr;

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

class ExploreCli : public ::testing::Test, public DigitsProject {
protected:
    static nlohmann::json jsonOf(const Words& words) {
        const CliResult result = runCli(words + Words{"--json"});
        EXPECT_EQ(result.exitCode, 0) << result.err;
        return nlohmann::json::parse(result.out);
    }

    Words onData(const std::string& command) const {
        return {command, example("model.keras"), "--input", folder / "data/x.npy", "--labels", folder / "data/y.npy"};
    }

    Words sweep = onData("sweep") + Words{"--vary", "bits=4:6", "--vary", "reuse=1,2", "--project", path};
};

TEST_F(ExploreCli, SweepsResumesAndListsWhatEvaluateAndEstimateGive) {
    EXPECT_EQ(jsonOf(sweep + Words{"--dry-run"})["points"], 6);
    EXPECT_FALSE(exists(path));
    EXPECT_EQ(jsonOf(sweep)["added"], 6);
    EXPECT_EQ(jsonOf(sweep)["added"], 0);
    const nlohmann::json results = jsonOf({"results", path});
    ASSERT_EQ(results.size(), 6U);
    EXPECT_EQ(results[3]["bits"], 5);
    EXPECT_EQ(results[3]["reuse"], 2);

    const std::string config = folder / "design.json";
    ASSERT_EQ(runCli({"results", path, "--design", results[3]["design"], "--output", config}).exitCode, 0);
    EXPECT_EQ(jsonOf({"evaluate", path, "--config", config})["fixed"]["auc"], results[3]["auc"]);
    EXPECT_EQ(jsonOf({"estimate", path, "--config", config})["lut"], results[3]["lut"]);
    EXPECT_EQ(jsonOf({"results", path, "--where", "reuse=1", "--sort", "auc"})[2]["bits"], 4);
    EXPECT_THAT(runCli({"results", path, "--csv"}).out, ::testing::StartsWith("name,bits,reuse,auc,"));
    EXPECT_EQ(jsonOf({"sweep", path, "--vary", "bits=7"})["added"], 1);
}

TEST_F(ExploreCli, ChangedDataMakesResultsStale) {
    jsonOf(sweep);
    std::string labels = readFile(folder / "data/y.npy");
    labels.back() = static_cast<char>((labels.back() + 1) % 10);
    writeFileAtomically(folder / "data/y.npy", labels);
    EXPECT_EQ(jsonOf({"results", path})[0]["status"], "stale");
    EXPECT_EQ(jsonOf(sweep)["added"], 6);
    EXPECT_EQ(jsonOf({"results", path, "--where", "status=ok"}).size(), 6U);
}

TEST_F(ExploreCli, RefusesWithoutTouchingAnything) {
    for (const Words& wrong : {Words{"--vary", "bitz=4"}, Words{"--reuse", "2"}, Words{"--partition", "long"}}) {
        EXPECT_EQ(runCli(sweep + wrong).exitCode, 2) << wrong[0];
        EXPECT_FALSE(exists(path));
    }
    jsonOf(sweep);
    const std::string before = readFile(path);
    const CliResult other = runCli(
        {"sweep", example("../digits-lstm/model.keras"), "--random", "8", "--vary", "bits=8", "--project", path});
    EXPECT_EQ(other.exitCode, 1);
    EXPECT_THAT(other.err, HasSubstr("another model"));
    EXPECT_EQ(readFile(path), before);
}

TEST_F(ExploreCli, ResultsOfDataGivenForOneRunAreListedWithThatData) {
    jsonOf(sweep);
    jsonOf({"sweep", path, "--random", "50", "--vary", "bits=9"});
    EXPECT_EQ(jsonOf({"results", path, "--where", "status=ok"}).size(), 6U);
    const nlohmann::json front = jsonOf({"results", path, "--random", "50", "--front", "relative_error,area"});
    ASSERT_EQ(front.size(), 1U);
    EXPECT_EQ(front[0]["bits"], 9);
}

TEST_F(ExploreCli, SearchWritesADesignThatKeepsItsWord) {
    const std::string config = folder / "best.json";
    const Words search = onData("search") + Words{"--max-loss", "auc=0.003", "--effort", "0", "--output", config};
    const CliResult impossible = runCli(search + Words{"--budget", "lut=10", "--project", path});
    EXPECT_EQ(impossible.exitCode, 1);
    EXPECT_THAT(impossible.err, HasSubstr("LUT"));
    EXPECT_FALSE(std::filesystem::exists(config));
    EXPECT_FALSE(exists(path));

    const nlohmann::json best = jsonOf(search);
    const nlohmann::json scores = jsonOf(onData("evaluate") + Words{"--config", config});
    EXPECT_EQ(scores["fixed"]["auc"], best["auc"]);
    EXPECT_LE(scores["float"]["auc"].get<double>() - best["auc"].get<double>(), 0.003);
    EXPECT_EQ(best["ii"], 1);
    EXPECT_LT(best["area"], best["uniform"]["area"]);
}

TEST_F(ExploreCli, PrintsTablesForATalkComparesAndSaysWhatMattered) {
    ASSERT_EQ(runCli(sweep).exitCode, 0);
    const std::string markdown = runCli({"results", path, "--markdown", "--where", "reuse=2"}).out;
    EXPECT_THAT(markdown, ::testing::AllOf(HasSubstr("\n| Float | 0.9990"), HasSubstr("\n| bits 5, reuse 2 | 0.9")));
    EXPECT_THAT(runCli({"results", path, "--latex"}).out, HasSubstr("\\begin{tabular}{lrrr"));
    EXPECT_EQ(runCli({"results", path, "--latex", "--csv"}).exitCode, 2);

    const nlohmann::json shares = jsonOf({"results", path, "--influence"})[0]["shares"];
    EXPECT_NEAR(shares["auc"]["bits"], 1, 1e-9);
    EXPECT_NEAR(shares["ii"]["reuse"], 1, 1e-9);

    const Words compare{"results",         path,        "--compare",
                        "bits 4, reuse 1", "--compare", jsonOf({"results", path})[3]["design"]};
    const nlohmann::json compared = jsonOf(compare);
    EXPECT_EQ(compared[1]["settings"]["fc1:reuse"], "2");
    const std::string config = folder / "design.json";
    runCli({"results", path, "--design", compared[0]["design"], "--output", config});
    const nlohmann::json loss = jsonOf({"evaluate", path, "--config", config})["loss"]["auc"];
    EXPECT_NEAR(compared[0]["margins"]["auc"], loss["high"].get<double>() - loss["value"].get<double>(), 1e-9);
    EXPECT_THAT(runCli(compare).out, ::testing::ContainsRegex("Float +bits 4, reuse 1 +bits 5, reuse 2"));
    EXPECT_THAT(runCli({"results", path, "--compare", "bits 4, reuse 3"}).err,
                HasSubstr("did you mean 'bits 4, reuse 1'"));
}

TEST_F(ExploreCli, ResultsLabelWhatADesignsOwnReportGave) {
    ASSERT_EQ(runCli(sweep).exitCode, 0);
    const std::string config = folder / "design.json";
    runCli({"results", path, "--design", jsonOf({"results", path})[0]["design"], "--output", config});
    const std::string report = folder / "csynth.xml";
    writeFileAtomically(report,
                        "<profile><AreaEstimates><Resources><LUT>4321</LUT></Resources></AreaEstimates></profile>");
    ASSERT_EQ(runCli({"import-report", path, report, "--config", config}).exitCode, 0);
    const nlohmann::json results = jsonOf({"results", path});
    EXPECT_EQ(results[0]["lut"], 4321);
    EXPECT_EQ(results[0]["basis"], "partly reported");
    EXPECT_EQ(results[3]["basis"], "estimated");
    EXPECT_EQ(jsonOf({"estimate", path, "--config", config})["reported"], nlohmann::json{"lut"});
    EXPECT_EQ(jsonOf({"estimate", path, "--clock", "400 MHz"})["clock_ns"], 2.5);
}

} // namespace
} // namespace lutra::testing
