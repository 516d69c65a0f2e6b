#include "core/base/files.hpp"
#include "core/project/store/project.hpp"
#include "tests/app/cli/run_cli.hpp"
#include "tests/support/files.hpp"
#include "tests/support/stand_in_vitis.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cstdlib>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

class VerilogCommands : public ::testing::Test {
protected:
    ~VerilogCommands() override { setenv("PATH", searchPath.c_str(), 1); }

    static nlohmann::json answerTo(std::vector<std::string> words) {
        words.emplace_back("--json");
        const CliResult result = runCli(words);
        EXPECT_EQ(result.exitCode, 0) << result.err;
        return nlohmann::json::parse(result.out);
    }

    const std::string searchPath = std::getenv("PATH");
    const ScratchFolder folder;
    const std::string model = (sourceFolder() / "tests/fixtures/onnx/saved-qonnx-mlp.onnx").string();
    const std::string output = (folder / "out").string();
};

TEST_F(VerilogCommands, VerifyCountsTheCyclesThatEstimateGives) {
    const nlohmann::json estimated = answerTo({"estimate", model, "--backend", "verilog", "--clock", "3"});
    const nlohmann::json counted = answerTo({"verify", model, "--backend", "verilog", "--clock", "3"});
    EXPECT_GT(counted["latency"], 1);
    EXPECT_EQ(counted["latency"], estimated["latency"]);
    EXPECT_EQ(counted["ii"], estimated["ii"]);
}

TEST_F(VerilogCommands, OneBackEndReplacesTheOtherInAFolderAndBothTakeAName) {
    EXPECT_EQ(answerTo({"export", model, "--name", "tagger", "--output", output})["top"], "tagger");
    EXPECT_THAT(readFile(folder / "out/firmware/network.h"),
                ::testing::AllOf(HasSubstr("namespace tagger_hls"), HasSubstr("void tagger(")));
    EXPECT_EQ(answerTo({"export", model, "--backend", "verilog", "--name", "tagger", "--output", output})["top"],
              "tagger");
    EXPECT_THAT(readFile(folder / "out/rtl/tagger.v"), HasSubstr("module tagger ("));
    EXPECT_FALSE(std::filesystem::exists(folder / "out/firmware/network.h"));
}

TEST_F(VerilogCommands, ABadNameWritesNothing) {
    const std::vector<std::array<std::string, 3>> refusals{
        {"--name", "a-b", "as in a_b"}, {"--name", "wire", "is taken"}, {"--name", "Entity", "is taken"}};
    for (const auto& [flag, value, cause] : refusals) {
        const CliResult result = runCli({"export", model, "--backend", "verilog", flag, value, "--output", output});
        EXPECT_EQ(result.exitCode, 1);
        EXPECT_THAT(result.err, HasSubstr(cause));
        EXPECT_FALSE(std::filesystem::exists(output));
    }
}

TEST_F(VerilogCommands, TooFewCyclesForTheClockAreAWarningWithAFix) {
    const nlohmann::json exported =
        answerTo({"export", model, "--backend", "verilog", "--set", "cycles=1", "--clock", "3", "--output", output});
    EXPECT_THAT(exported["warnings"].dump(),
                ::testing::AllOf(HasSubstr("unlikely to meet its clock of 3 ns"), HasSubstr("--set cycles=auto")));
}

TEST_F(VerilogCommands, AMissingProgramIsNamedBeforeAnythingIsWritten) {
    setenv("PATH", standInProgram(folder, "bin/make", "").parent_path().c_str(), 1);
    EXPECT_THAT(runCli({"verify", model, "--backend", "verilog", "--output", output}).err,
                HasSubstr("sudo apt install verilator g++`"));
    EXPECT_THAT(runCli({"synthesise", model, "--backend", "verilog", "--output", output}).err,
                HasSubstr("sudo apt install yosys python3`"));
    EXPECT_FALSE(std::filesystem::exists(output));
}

TEST_F(VerilogCommands, YosyssCountIsStoredUnderItsOwnNameAndCorrectsNothing) {
    const ModelSource source = readModelSource(model);
    const std::string project = (folder / "mlp.lutra").string();
    Project::create(project, source, std::make_shared<const Model>(importModel(source)));
    const auto estimates = [&] {
        return nlohmann::json{answerTo({"estimate", project}), answerTo({"estimate", project, "--backend", "verilog"})};
    };
    const nlohmann::json before = estimates();

    const nlohmann::json report = answerTo({"synthesise", project, "--backend", "verilog", "--output", output});
    EXPECT_EQ(report["stage"], "yosys");
    EXPECT_EQ(report["stored"], true);
    EXPECT_EQ(report["estimated"]["lut"], before[1]["lut"]);
    EXPECT_NEAR(report["reported"]["lut"].get<double>() / before[1]["lut"].get<double>(), 1, 0.1);
    EXPECT_EQ(answerTo({"reports", project})[0]["corrects"], false);
    EXPECT_EQ(estimates(), before);

    EXPECT_EQ(answerTo({"import-report", project, report["report"]})["estimated"], report["estimated"]);
    const std::string stray = folder.write("stray.rpt", readFile(report["report"].get<std::string>())).string();
    EXPECT_THAT(runCli({"import-report", project, stray}).err, HasSubstr("this design is for HLS"));
}

TEST_F(VerilogCommands, AReportOfANamedHlsExportIsKnownAsItsOwn) {
    const std::string tool = standInProgram(folder, "vitis-run", successfulSynthesis).string();
    const nlohmann::json report =
        answerTo({"synthesise", model, "--name", "tagger", "--output", output, "--vitis", tool});
    EXPECT_EQ(answerTo({"import-report", model, report["report"]})["reported"]["lut"], 1234);
}

} // namespace
} // namespace lutra::testing
