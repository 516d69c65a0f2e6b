#include "core/compile/lower/lower.hpp"
#include "core/project/store/project.hpp"
#include "core/read/containers/json.hpp"
#include "tests/app/cli/run_cli.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace lutra {
namespace {

using testing::CliResult;
using ::testing::HasSubstr;
using testing::runCli;

std::string exampleModel() {
    return (testing::sourceFolder() / "resources/examples/digits-dense/model.keras").string();
}

TEST(EstimateCommand, UnderVerilogCountsAndHasTheCyclesAskedFor) {
    const auto estimateWith = [](std::vector<std::string> options) {
        options.insert(options.begin(), {"estimate", exampleModel(), "--backend", "verilog", "--precision", "<5,3>"});
        return runCli(options);
    };
    const CliResult result = estimateWith({"--set", "cycles=2", "--json"});
    ASSERT_EQ(result.exitCode, 0) << result.err;
    const Json json = parseJson(result.out);
    EXPECT_EQ(json["basis"], "counted");
    EXPECT_EQ(json["latency"], 2);
    EXPECT_EQ(json["ii"], 1);
    EXPECT_GT(json["adders"], 0);
    for (const char* figure : {"lut", "adders"}) {
        int sum = 0;
        for (const Json& layer : json["layers"]) {
            sum += layer[figure].get<int>();
        }
        EXPECT_EQ(json[figure], sum);
    }
    EXPECT_THAT(result.err, HasSubstr("raise cycles"));
    EXPECT_THAT(estimateWith({}).out, HasSubstr("Count of the netlist"));

    EXPECT_THAT(estimateWith({"--io", "stream", "--set", "cycles=2"}).err, HasSubstr("cycles has no effect"));
}

TEST(EstimateCommand, GivesTotalsThatItsLayersAddUpTo) {
    const CliResult result = runCli({"estimate", exampleModel(), "--json", "--strategy", "resource", "--reuse", "8"});
    ASSERT_EQ(result.exitCode, 0) << result.err;
    const Json json = parseJson(result.out);
    EXPECT_EQ(json["ii"], 8);
    EXPECT_GT(json["latency"], 8);
    EXPECT_LT(json["synthesis"]["lut"], json["lut"]);
    for (const char* figure : {"lut", "ff", "dsp", "bram18"}) {
        int sum = 0;
        for (const Json& layer : json["layers"]) {
            sum += layer[figure].get<int>();
        }
        EXPECT_EQ(json[figure], sum) << figure;
    }
}

TEST(EstimateCommand, SaysWhatItIsAndWhatExceedsTheBudget) {
    const CliResult result =
        runCli({"estimate", exampleModel(), "--budget", "latency=5ns", "--strategy", "resource", "--reuse", "7"});
    EXPECT_EQ(result.exitCode, 0);
    EXPECT_THAT(result.out, HasSubstr("exceeds the budget"));
    EXPECT_THAT(result.out, HasSubstr("sets the II"));
    EXPECT_THAT(result.out, HasSubstr("not been through Vitis"));
    EXPECT_THAT(result.err, HasSubstr("reuse factor 7 is not legal"));
    EXPECT_EQ(runCli({"estimate", exampleModel(), "--budget", "lut=soon"}).exitCode, 2);
}

TEST(EstimateCommand, UsesAProjectsReportsAndBudget) {
    const testing::ScratchFolder folder;
    const std::string path = (folder / "digits.lutra").string();
    const ModelSource source = readModelSource(exampleModel());
    const auto model = std::make_shared<const Model>(importModel(source));
    const Plan plan = compile(*model, {});
    Project::create(path, source, model, {.budget = parseBudget("lut=1000")})
        ->addReport("csynth.xml",
                    "<profile><AreaEstimates><Resources><LUT>4321</LUT></Resources></AreaEstimates></profile>", {},
                    estimate(*model, plan, schedule(*model, plan, {})));

    const Json json = parseJson(runCli({"estimate", path, "--json"}).out);
    EXPECT_EQ(json["lut"], 4321);
    EXPECT_EQ(json["corrected_by_reports"], 1);
    EXPECT_EQ(json["over_budget"], Json::array({"lut"}));
    EXPECT_LT(parseJson(runCli({"estimate", path, "--json", "--reuse", "2"}).out)["lut"],
              parseJson(runCli({"estimate", exampleModel(), "--json", "--reuse", "2"}).out)["lut"]);
}

} // namespace
} // namespace lutra
