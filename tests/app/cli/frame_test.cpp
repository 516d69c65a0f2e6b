#include "app/cli/commands.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/read/data/array_files.hpp"
#include "tests/app/cli/run_cli.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;
using Words = std::vector<std::string>;

std::string exampleFile(const char* name) {
    return (sourceFolder() / "resources/examples/digits-dense" / name).string();
}

CliResult runOnExample(const char* verb, Words words, const std::stop_token& stop = {}) {
    words.insert(words.begin(), {verb, exampleFile("model.keras")});
    return runCli(words, stop);
}

nlohmann::json jsonOf(const char* verb, Words words) {
    words.emplace_back("--json");
    const CliResult result = runOnExample(verb, std::move(words));
    EXPECT_EQ(result.exitCode, 0) << result.err;
    return nlohmann::json::parse(result.out);
}

/// The dense layers, as `inspect` lists them.
std::vector<nlohmann::json> denseLayers(Words words = {}) {
    std::vector<nlohmann::json> layers = jsonOf("inspect", std::move(words))["layers"];
    std::erase_if(layers, [](const nlohmann::json& layer) { return layer["kind"] != "Dense"; });
    return layers;
}

TEST(CommandLine, EveryCommandHasHelp) {
    for (const cli::Command& command : cli::allCommands()) {
        EXPECT_THAT(runCli({"--help"}).out, HasSubstr(command.summary));
        const CliResult help = runCli({command.name, "--help"});
        EXPECT_EQ(help.exitCode, 0) << help.err;
        EXPECT_THAT(help.out, HasSubstr("--threads"));
    }
    EXPECT_THAT(runCli({"--version"}).out, StartsWith("lutra-cli "));
}

TEST(CommandLine, WrongUsageExitsWithTwo) {
    const std::string model = exampleFile("model.keras");
    const std::vector<std::pair<Words, std::string>> cases{
        {{}, "a command is needed"},
        {{"predikt"}, "did you mean 'predict'?"},
        {{"inspect"}, "SOURCE is required"},
        {{"inspect", model, "extra"}, "did not expect 'extra'"},
        {{"predict", model, "--outptu", "y.npy"}, "did you mean '--output'?"},
        {{"inspect", model, "--reuse", "1", "--reuse", "2"}, "--reuse may be given only once"},
        {{"inspect", model, "--reuse", "many"}, "--reuse: "},
        {{"inspect", model, "--strategy", "fast"}, "--strategy: "},
        {{"inspect", model, "--threads", "-1"}, "--threads takes a whole number"},
        {{"inspect", model, "--set", "reuse"}, "[LAYER:]KNOB=VALUE"},
        {{"evaluate", model}, "--input FILE is needed"},
        {{"evaluate", model, "--random", "4", "--labels", "y.npy"}, "need --input"},
        {{"predict", model, "--random", "4", "--output", "a", "--output", "b"}, "once for each of the model's outputs"},
    };
    for (const auto& [words, message] : cases) {
        const CliResult result = runCli(words);
        EXPECT_EQ(result.exitCode, 2) << message;
        EXPECT_THAT(result.err, HasSubstr(message));
        EXPECT_EQ(result.out, "");
    }
}

TEST(CommandLine, ARefusedInputExitsWithOne) {
    const std::vector<std::pair<Words, std::string>> cases{
        {{"--input", "absent.npy"}, "absent.npy: cannot be read"},
        {{"--input", exampleFile("y.npy")}, "y.npy: its shape is"},
        {{"--input", exampleFile("x.npy"), "--labels", fixture("data/jets.npz:y").string()}, "it has 4 rows"},
        {{"--random", "4", "--precision", "ap_fixed<8>x"}, "--precision: "},
        {{"--random", "4", "--set", "nowhere:reuse=2"}, "no layer or kind of layer 'nowhere'"},
        {{"--random", "4", "--metric", "auc"}, "auc needs a class label"},
    };
    for (const auto& [words, message] : cases) {
        const CliResult result = runOnExample("evaluate", words);
        EXPECT_EQ(result.exitCode, 1) << message;
        EXPECT_THAT(result.err, HasSubstr(message));
        EXPECT_EQ(result.out, "");
    }
}

TEST(Inspect, FlagsApplyToAllLayersAndSetToOne) {
    const std::string second = denseLayers().at(1)["name"];
    const auto layers = denseLayers({"--precision", "ap_fixed<10,4>", "--set", "Dense:reuse=2", "--set",
                                     second + ":weight=ap_fixed<6,1>", "--strategy", "resource"});
    EXPECT_EQ(layers[0]["settings"]["weight"]["value"], "ap_fixed<10,4>");
    EXPECT_EQ(layers[0]["settings"]["strategy"]["value"], "resource");
    EXPECT_EQ(layers[0]["settings"]["reuse"]["value"], 2);
    EXPECT_EQ(layers[0]["settings"]["reuse"]["origin"], "kind");
    EXPECT_EQ(layers[1]["settings"]["weight"]["value"], "ap_fixed<6,1>");
    EXPECT_EQ(layers[1]["settings"]["weight"]["origin"], "layer");
}

TEST(Inspect, MapsTheWidthsOfAListAndRefusesAWrongCount) {
    const nlohmann::json last = denseLayers().back();
    const std::string knob = last["name"].get<std::string>() + ":bias=";
    std::vector<std::string> types(last["shape"].back().get<int>(), "<20,4>");
    types.front() = "none";
    const std::string assignment = knob + '[' + join(types, ",") + ']';
    const nlohmann::json bias = denseLayers({"--set", assignment, "--widths"}).back()["widths"].at(1);
    EXPECT_EQ(bias["of"], "bias");
    EXPECT_EQ(bias["bits"].at(0), 0);
    EXPECT_DOUBLE_EQ(bias["zeros"], 1.0 / static_cast<double>(types.size()));
    EXPECT_THAT(runOnExample("inspect", {"--set", assignment, "--widths"}).out, HasSubstr("have none\n    ."));
    EXPECT_THAT(runOnExample("inspect", {"--set", knob + "[none, none]"}).err,
                HasSubstr(fmt::format("bias: the list has 2 types; give {}", types.size())));
}

TEST(Inspect, NoticesGoToStandardError) {
    const std::string first = denseLayers().at(0)["name"];
    const CliResult moved = runOnExample("inspect", {"--strategy", "resource", "--reuse", "7", "--json"});
    EXPECT_THAT(moved.err, StartsWith("notice: "));
    EXPECT_TRUE(nlohmann::json::accept(moved.out));
    EXPECT_THAT(runOnExample("inspect", {"--set", first + ":recurrent_reuse=2"}).err, HasSubstr("has no effect"));
    EXPECT_THAT(runOnExample("inspect", {"--set", "bogus.weight=<3,1>"}).err, HasSubstr("has no effect"));
    const CliResult dotted = runOnExample("inspect", {"--set", first + ".reuse=2"});
    EXPECT_EQ(dotted.exitCode, 2);
    EXPECT_THAT(dotted.err, HasSubstr(first + ":reuse"));
}

TEST(Predict, FixedPointIsOnItsGridAndNearFloat) {
    const ScratchFolder folder;
    const auto predict = [&](const char* name, Words words) {
        words.insert(words.end(), {"--input", exampleFile("x.npy"), "--output", (folder / name).string()});
        EXPECT_EQ(runOnExample("predict", std::move(words)).exitCode, 0);
        return readArray(folder / name).toVector();
    };
    const std::vector<double> exact = predict("float.npy", {"--float"});
    const std::vector<double> fixed = predict("fixed.npy", {});
    ASSERT_EQ(fixed.size(), 10 * readArray(exampleFile("x.npy")).samples());
    EXPECT_THAT(fixed, ::testing::Pointwise(::testing::DoubleNear(0.05), exact));
    EXPECT_TRUE(std::all_of(fixed.begin(), fixed.end(), [](double value) { return std::fmod(value, 0x1p-10) == 0; }));
    EXPECT_NE(fixed, exact);
    EXPECT_EQ(predict("fixed.csv", {"--threads", "1", "--io", "stream"}), fixed);
}

TEST(Predict, NeverReplacesItsInput) {
    const ScratchFolder folder;
    const std::string bytes = readFile(exampleFile("x.npy"));
    const std::string path = folder.write("x.npy", bytes).string();
    EXPECT_EQ(runOnExample("predict", {"--input", path, "--output", (folder / "./x.npy").string()}).exitCode, 2);
    EXPECT_EQ(readFile(path), bytes);
}

TEST(Predict, AStoppedRunFailsAndWritesNothing) {
    const ScratchFolder folder;
    const std::stop_source stop;
    stop.request_stop();
    const CliResult result =
        runOnExample("predict", {"--random", "100", "--output", (folder / "y.npy").string()}, stop.get_token());
    EXPECT_EQ(result.exitCode, 1);
    EXPECT_EQ(result.err, "error: cancelled\n");
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Evaluate, TellsDamageFromNoise) {
    const Words data{"--input", exampleFile("x.npy"), "--labels", exampleFile("y.npy")};
    const nlohmann::json fine = jsonOf("evaluate", data);
    EXPECT_GT(fine["float"]["accuracy"], 0.9);
    EXPECT_NEAR(fine["fixed"]["auc"].get<double>(), fine["float"]["auc"].get<double>(), 0.002);
    EXPECT_EQ(fine["fixed"]["auc_per_class"].size(), 10);
    EXPECT_EQ(fine["loss"]["accuracy"]["significant"], false);

    Words words = data;
    words.insert(words.end(), {"--precision", "ap_fixed<4,2>", "--metric", "accuracy"});
    const nlohmann::json coarse = jsonOf("evaluate", words);
    EXPECT_EQ(coarse["fixed"].size(), 1);
    EXPECT_EQ(coarse["float"]["accuracy"], fine["float"]["accuracy"]);
    EXPECT_GT(coarse["loss"]["accuracy"]["low"], 0);
    EXPECT_THAT(runOnExample("evaluate", words).out, HasSubstr("beyond noise"));
}

TEST(Evaluate, WithoutDataScoresAgreementOnRandomInputs) {
    const nlohmann::json result = jsonOf("evaluate", {"--random", "200"});
    EXPECT_EQ(result["samples"], 200);
    EXPECT_GT(result["fixed"]["agreement"], 0.9);
    EXPECT_EQ(result, jsonOf("evaluate", {"--random", "200", "--seed", "1"}));
    EXPECT_NE(result, jsonOf("evaluate", {"--random", "200", "--seed", "2"}));
}

} // namespace
} // namespace lutra::testing
