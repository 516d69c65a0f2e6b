#include "core/read/data/array_files.hpp"
#include "tests/app/cli/run_cli.hpp"
#include "tests/support/digits_project.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

class ModelsAndFiles : public ::testing::Test, public DigitsProject {
protected:
    static nlohmann::json answerTo(std::vector<std::string> words) {
        words.emplace_back("--json");
        const CliResult result = runCli(words);
        EXPECT_EQ(result.exitCode, 0) << result.err;
        return nlohmann::json::parse(result.out);
    }

    std::string retrained = fixture("projects/retrained.keras");
};

TEST_F(ModelsAndFiles, OneDesignOfTwoModelsIsComparedByItsTitles) {
    create();
    answerTo({"sweep", path, "--vary", "reuse=2"});
    answerTo({"replace-model", path, retrained, "--classes", "a,b,c,d,e,f,g,h,i,j"});
    EXPECT_EQ(answerTo({"evaluate", path})["classes"][0], "a");
    answerTo({"sweep", path, "--vary", "reuse=2"});
    const nlohmann::json rows =
        answerTo({"results", path, "--compare", "reuse 2, model 1", "--compare", "reuse 2, model 2"});
    EXPECT_EQ(rows[0]["model"], "1: model.keras");
    EXPECT_EQ(rows[1]["model"], "2: retrained.keras");
}

TEST_F(ModelsAndFiles, AScoreOfALayerThatIsGoneStaysBehind) {
    const std::string example = sourceFolder() / "resources/examples/digits-dense/";
    answerTo({"pack", example + "model.keras", "--input", example + "x.npy", "--score", "squares", "--set",
              "score_of=fc2", "--output", path});
    const CliResult result = runCli({"replace-model", path, retrained});
    EXPECT_EQ(result.exitCode, 0) << result.err;
    EXPECT_THAT(result.err, HasSubstr("the anomaly score stays behind"));
    answerTo({"replace-model", path, "--bring-back", "1"});
    EXPECT_EQ(answerTo({"inspect", path})["settings"]["score"], "squares");
}

TEST_F(ModelsAndFiles, TheSameSweepRunsAgainForAReplacementAndTheFirstModelComesBack) {
    create();
    const nlohmann::json first = answerTo({"evaluate", path});
    answerTo({"sweep", path, "--vary", "bits=12"});
    const nlohmann::json done = answerTo({"replace-model", path, retrained});
    EXPECT_EQ(done["designs"][0]["before"]["auc"], first["fixed"]["auc"]);
    EXPECT_EQ(done["designs"][0]["after"]["auc"], answerTo({"evaluate", path})["fixed"]["auc"]);
    answerTo({"sweep", path, "--vary", "bits=12"});

    const nlohmann::json rows = answerTo({"results", path});
    ASSERT_EQ(rows.size(), 2U);
    for (const auto& [row, half] : {std::pair(rows[0], "before"), std::pair(rows[1], "after")}) {
        EXPECT_DOUBLE_EQ(row["loss"], done["float"][half]["auc"].get<double>() - row["auc"].get<double>());
    }

    EXPECT_THAT(runCli({"replace-model", path, "--bring-back", "3"}).err, HasSubstr("has no model 3"));
    EXPECT_THAT(runCli({"replace-model", path, "--bring-back", "1"}).out, HasSubstr("--bring-back 2"));
    EXPECT_EQ(answerTo({"evaluate", path}), first);
    EXPECT_EQ(answerTo({"models", path}), R"([{"model": 1, "name": "model.keras", "current": true},
        {"model": 2, "name": "retrained.keras", "current": false}])"_json);
}

TEST_F(ModelsAndFiles, SeveralFilesScoreAsOneAndTravelWithTheProject) {
    const Array x = readArray(example("x.npy"));
    const Array y = readArray(example("y.npy"));
    std::vector<double> weights(x.samples(), 0.5);
    std::fill_n(weights.begin(), 100, 3);
    writeNpy(folder / "w.npy", Array({}, weights));
    writeNpz(folder / "a.npz", {{"x", x.slice(0, 100)}, {"y", y.slice(0, 100)}});
    writeNpz(folder / "b.npz", {{"x", x.slice(100, x.samples())}, {"y", y.slice(100, x.samples())}});
    answerTo({"pack", example("model.keras"), "--input", folder / "a.npz:x", "--input", folder / "b.npz", "--labels",
              folder / "a.npz:y", "--file-weight", "3,0.5", "--output", path});
    std::filesystem::remove(folder / "b.npz");

    EXPECT_EQ(answerTo({"evaluate", path})["fixed"],
              answerTo({"evaluate", example("model.keras"), "--input", example("x.npy"), "--labels", example("y.npy"),
                        "--event-weights", folder / "w.npy"})["fixed"]);
}

} // namespace
} // namespace lutra::testing
