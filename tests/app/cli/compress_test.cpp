#include "core/base/files.hpp"
#include "core/project/config/config_file.hpp"
#include "tests/app/cli/run_cli.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/retrained_design.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

class CompressCli : public ::testing::Test, public DigitsProject {
protected:
    void SetUp() override { create(); }

    static nlohmann::json answerTo(std::vector<std::string> words) {
        words.emplace_back("--json");
        const CliResult result = runCli(words);
        EXPECT_EQ(result.exitCode, 0) << result.err;
        return nlohmann::json::parse(result.out);
    }

    std::string config = scratch.write("retrained.json", toConfigText(retrainedDesign(*model)));
};

TEST_F(CompressCli, WritesADesignThatOtherCommandsTake) {
    const std::string output = folder / "small.json";
    const nlohmann::json best =
        answerTo({"compress", path, "--max-loss", "auc=0.02", "--effort", "0.05", "--output", output});
    EXPECT_LE(best["held_out_loss"].get<double>() + best["held_out_loss_margin"].get<double>(), 0.02);
    const nlohmann::json scores = answerTo({"evaluate", path, "--config", output});
    EXPECT_EQ(scores["float"], answerTo({"evaluate", path})["float"]);
    EXPECT_DOUBLE_EQ(scores["float"]["auc"].get<double>() - scores["fixed"]["auc"].get<double>(), best["label_loss"]);
    EXPECT_EQ(answerTo({"estimate", path, "--config", output, "--backend", "verilog"})["lut"], best["lut"]);
    EXPECT_EQ(runCli({"results", path, "--design", "Best of compression 1"}).out, readFile(output));
    EXPECT_EQ(answerTo({"results", path})[0]["weights"], "retrained");
}

TEST_F(CompressCli, RefusesRandomRowsAndAGoalWithoutALimit) {
    EXPECT_THAT(runCli({"compress", path, "--random", "100", "--max-loss", "0.01"}).err, HasSubstr("real rows"));
    EXPECT_EQ(runCli({"compress", path}).exitCode, 2);
    EXPECT_EQ(runCli({"compress", path, "--max-loss", "auk=0.01"}).exitCode, 2);
}

TEST_F(CompressCli, EveryCommandSaysThatTheWeightsWereRetrained) {
    for (const char* command : {"inspect", "evaluate", "estimate", "trace"}) {
        EXPECT_THAT(runCli({command, path, "--config", config}).err, HasSubstr("weights were retrained")) << command;
    }
    for (const char* command : {"evaluate", "estimate", "trace"}) {
        EXPECT_EQ(answerTo({command, path, "--config", config})["retrained"], true) << command;
        EXPECT_EQ(answerTo({command, path})["retrained"], false) << command;
    }
    const CliResult original = runCli({"evaluate", path, "--config", config, "--original-weights"});
    EXPECT_EQ(original.out, runCli({"evaluate", path}).out);
    EXPECT_THAT(original.err, ::testing::Not(HasSubstr("retrained")));
}

TEST_F(CompressCli, PackAndExportsCarryTheWeightsAndNoConfigForHls4ml) {
    const nlohmann::json scores = answerTo({"evaluate", path, "--config", config});
    const std::string sent = scratch / "sent.lutra";
    answerTo({"pack", path, "--config", config, "--output", sent});
    EXPECT_EQ(answerTo({"evaluate", sent}), scores);

    answerTo({"export", path, "--output", scratch / "vitis"});
    for (const char* backend : {"vitis", "verilog"}) {
        const std::filesystem::path project = scratch / backend;
        answerTo({"export", sent, "--backend", backend, "--output", project});
        EXPECT_EQ(answerTo({"evaluate", path, "--config", project / "lutra_design.json"}), scores);
        EXPECT_THAT(readFile(project / "README.md"), HasSubstr("were retrained"));
        EXPECT_FALSE(exists(project / "hls4ml_config.json"));
        EXPECT_THAT(readFile(project / "README.md"), ::testing::Not(HasSubstr("run_hls4ml.py")));
    }
}

TEST_F(CompressCli, TheQonnxFileIsAModelWithTheDesignsOutputs) {
    const std::string onnx = folder / "small.onnx";
    const std::string rows = folder / "data/x.npy";
    answerTo({"qonnx", path, "--config", config, "--output", onnx});
    answerTo({"predict", example("model.keras"), "--config", config, "--input", rows, "--output", folder / "a.npy"});
    answerTo({"predict", onnx, "--input", rows, "--output", folder / "b.npy"});
    EXPECT_TRUE(readFile(folder / "a.npy") == readFile(folder / "b.npy"));
}

} // namespace
} // namespace lutra::testing
