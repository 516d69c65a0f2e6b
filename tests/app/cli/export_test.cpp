#include "core/base/files.hpp"
#include "core/project/store/project.hpp"
#include "tests/app/cli/run_cli.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/stand_in_vitis.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

std::string example(const char* file) {
    return (sourceFolder() / "resources/examples/digits-dense" / file).string();
}

class ExportCommands : public ::testing::Test {
protected:
    const ScratchFolder folder;
    const std::string model = example("model.keras");
    const std::string output = (folder / "hls").string();
};

TEST_F(ExportCommands, AWarningGivesItsFlagsAndNeverStopsTheExport) {
    const CliResult result = runCli({"export", model, "--part", "xc7z020clg400-1", "--output", output, "--json"});
    ASSERT_EQ(result.exitCode, 0) << result.err;
    EXPECT_THAT(result.err, HasSubstr("unlikely to fit xc7z020clg400-1"));
    EXPECT_THAT(result.err, HasSubstr("--set strategy=resource --set reuse="));
    const auto json = nlohmann::json::parse(result.out);
    EXPECT_FALSE(json["warnings"].empty());
    for (const auto& file : json["files"]) {
        EXPECT_TRUE(std::filesystem::exists(folder / "hls" / file.get<std::string>())) << file;
    }
}

TEST_F(ExportCommands, ADesignThatIsBrokenOnTheDataIsSaidToBe) {
    const CliResult result = runCli({"export", model, "--input", example("x.npy"), "--labels", example("y.npy"),
                                     "--precision", "ap_fixed<8,1>", "--output", output, "--json"});
    ASSERT_EQ(result.exitCode, 0) << result.err;
    EXPECT_THAT(result.err, ::testing::AllOf(HasSubstr("wrap"), HasSubstr("fc1")));
    const auto json = nlohmann::json::parse(result.out);
    EXPECT_THAT(json["warnings"].dump(), HasSubstr("fc1"));
    EXPECT_LT(json["fixed"]["accuracy"], 0.2);
    EXPECT_EQ(json["float"]["accuracy"], 0.965);
}

TEST_F(ExportCommands, AnEditedFileStopsTheNextExport) {
    ASSERT_EQ(runCli({"export", model, "--output", output}).exitCode, 0);
    folder.write("hls/build.tcl", "mine");
    const CliResult result = runCli({"export", model, "--reuse", "2", "--output", output});
    EXPECT_EQ(result.exitCode, 1);
    EXPECT_THAT(result.err, HasSubstr("build.tcl"));
    EXPECT_EQ(readFile(folder / "hls/build.tcl"), "mine");
}

TEST_F(ExportCommands, ARefusedFolderIsNamedBeforeTheDataIsRead) {
    folder.write("Makefile", "mine");
    for (const char* verb : {"export", "verify"}) {
        const CliResult result = runCli({verb, model, "--input", folder / "absent.npy", "--output", folder.path()});
        EXPECT_EQ(result.exitCode, 1);
        EXPECT_THAT(result.err, HasSubstr("Makefile"));
    }
}

TEST_F(ExportCommands, AProjectWithoutItsDataIsExportedOnRandomSamples) {
    const DigitsProject digits;
    digits.create();
    std::filesystem::remove_all(digits.folder / "data");
    const CliResult result = runCli({"export", digits.path, "--output", output});
    ASSERT_EQ(result.exitCode, 0) << result.err;
    EXPECT_THAT(result.err, HasSubstr("x.npy is missing"));
    EXPECT_THAT(readFile(folder / "hls/README.md"), HasSubstr("seeded random samples"));
}

TEST_F(ExportCommands, ReportsAreListedAndRemovedAndAFailedCosimulationIsAnError) {
    const DigitsProject digits;
    digits.create();
    const CliResult failed =
        runCli({"import-report", digits.path, folder.write("cosim.rpt", cosimulationReport("Fail")), "--json"});
    EXPECT_EQ(failed.exitCode, 1);
    EXPECT_EQ(nlohmann::json::parse(failed.out)["status"], "Fail");
    runCli({"import-report", digits.path, folder.write("a.xml", smallReport), "--reuse", "4"});
    runCli({"import-report", digits.path, folder.write("cosim.rpt", cosimulationReport("Pass"))});

    const auto listed = nlohmann::json::parse(runCli({"reports", digits.path, "--json"}).out);
    ASSERT_EQ(listed.size(), 2U);
    EXPECT_EQ(listed[0]["reported"]["lut"], 950);
    EXPECT_EQ(listed[0]["current"], false);
    EXPECT_EQ(listed[1]["status"], "Pass");
    ASSERT_EQ(runCli({"reports", digits.path, "--design", "1", "--output", folder / "d.json"}).exitCode, 0);
    EXPECT_EQ(
        nlohmann::json::parse(runCli({"estimate", digits.path, "--config", folder / "d.json", "--json"}).out)["lut"],
        950);

    EXPECT_EQ(runCli({"reports", digits.path, "--remove", "9"}).exitCode, 1);
    const CliResult left = runCli({"reports", digits.path, "--remove", "1"});
    EXPECT_THAT(left.out, ::testing::StartsWith("Report 2: cosim.rpt"));
    EXPECT_EQ(Project::open(digits.path)->reports().size(), 1U);
}

TEST_F(ExportCommands, VerifyCompilesAndCompares) {
    const CliResult result = runCli(
        {"verify", model, "--input", example("x.npy"), "--samples", "20", "--ap-types", apTypesFolder().string()});
    EXPECT_EQ(result.exitCode, 0) << result.err;
    EXPECT_THAT(result.err, HasSubstr("PASSED: all 200 outputs of 20 samples"));
}

TEST_F(ExportCommands, SynthesiseSetsTheReportBesideTheEstimateAndAProjectKeepsIt) {
    const std::string tool = standInProgram(folder, "vitis-run", successfulSynthesis).string();
    const CliResult result = runCli({"synthesise", model, "--output", output, "--vitis", tool, "--json"});
    ASSERT_EQ(result.exitCode, 0) << result.err;
    const auto json = nlohmann::json::parse(result.out);
    EXPECT_EQ(json["stage"], "hls");
    EXPECT_EQ(json["reported"]["lut"], 1234);
    EXPECT_EQ(json["estimated"]["lut"], nlohmann::json::parse(runCli({"estimate", model, "--json"}).out)["lut"]);
    EXPECT_EQ(json["stored"], false);

    const ModelSource source = readModelSource(model);
    const std::filesystem::path project = folder / "digits.lutra";
    Project::create(project, source, std::make_shared<const Model>(importModel(source)));
    const CliResult imported = runCli({"import-report", project.string(), json["report"], "--clock", "4"});
    ASSERT_EQ(imported.exitCode, 0) << imported.err;
    EXPECT_THAT(imported.out, HasSubstr("1234"));
    EXPECT_THAT(imported.err, HasSubstr("lutra_design.json, and not of the current design"));
    const std::vector<StoredReport> reports = Project::open(project)->reports();
    ASSERT_EQ(reports.size(), 1U);
    EXPECT_EQ(reports.front().comparison.reported.dsp, 56);
    EXPECT_EQ(targetOf(reports.front().design).clockNs, 5);
}

TEST_F(ExportCommands, AFailedSynthesisOrAForeignReportIsAnError) {
    const std::string tool = standInProgram(folder, "vitis-run", failingSynthesis).string();
    const CliResult failed = runCli({"synthesise", model, "--output", output, "--vitis", tool});
    EXPECT_EQ(failed.exitCode, 1);
    EXPECT_THAT(failed.err, HasSubstr("vitis-run failed: ERROR"));

    const CliResult foreign = runCli({"import-report", model, tool});
    EXPECT_EQ(foreign.exitCode, 1);
    EXPECT_THAT(foreign.err, HasSubstr(tool));
}

} // namespace
} // namespace lutra::testing
