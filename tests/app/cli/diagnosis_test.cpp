#include "core/base/files.hpp"
#include "core/read/data/array_files.hpp"
#include "tests/app/cli/run_cli.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

CliResult runOnPool(const char* verb, std::vector<std::string> words) {
    const std::filesystem::path folder = fixture("diagnosis/average_pool");
    words.insert(words.begin(), {verb, folder / "model.h5", "--input", folder / "x.npy"});
    return runCli(words);
}

nlohmann::json jsonOnPool(const char* verb, std::vector<std::string> words) {
    words.emplace_back("--json");
    const CliResult result = runOnPool(verb, std::move(words));
    EXPECT_EQ(result.exitCode, 0) << result.err;
    return nlohmann::json::parse(result.out);
}

std::string wrappingConfig() {
    return fixture("diagnosis/average_pool/wrapping_accum.json");
}

TEST(TraceCommand, NamesTheOverflowInTextAndJson) {
    const CliResult text = runOnPool("trace", {"--config", wrappingConfig()});
    EXPECT_THAT(text.out, HasSubstr("first to diverge"));
    EXPECT_THAT(text.out, HasSubstr("critical pool: Accumulator"));
    const nlohmann::json json = jsonOnPool("trace", {"--config", wrappingConfig(), "--samples", "5"});
    EXPECT_EQ(json["samples"], 5);
    EXPECT_EQ(json["first_diverging_layer"], "pool");
    EXPECT_EQ(json["findings"][0]["kind"], "overflow");
    EXPECT_EQ(json["findings"][0]["layer"], "pool");
    EXPECT_EQ(json["findings"][0]["fix"]["edits"][0]["knob"], "accum");
    EXPECT_GT(json["layers"][1]["types"][0]["wrapped"], 0);
}

TEST(TraceCommand, WritesWhatPredictGivesAndReadsAReference) {
    const ScratchFolder folder;
    const nlohmann::json own = jsonOnPool("trace", {"--output", folder / "t.npz"});
    runOnPool("predict", {"--output", folder / "y.npy"});
    EXPECT_EQ(readArray(folder / "t.npz", "fixed/pool").toVector(), readArray(folder / "y.npy").toVector());

    writeNpz(folder / "r.npz", {{"pool", readArray(folder / "y.npy")}});
    EXPECT_GT(own["layers"][1]["error"]["largest"], 0);
    EXPECT_EQ(jsonOnPool("trace", {"--reference", folder / "r.npz"})["layers"][1]["error"]["largest"], 0);
    EXPECT_EQ(runOnPool("trace", {"--reference", folder / "y.npy"}).exitCode, 1);
}

TEST(FitCommand, WritesADesignThatRepairsTheOldOneAndKeepsFlags) {
    const ScratchFolder folder;
    const nlohmann::json fit = jsonOnPool(
        "fit", {"--config", wrappingConfig(), "--bits", "12", "--io", "stream", "--output", folder / "d.yml"});
    EXPECT_THAT(fit["changes"][0]["after"].get<std::string>(), HasSubstr("fixed<12,"));
    const nlohmann::json trace = jsonOnPool("trace", {"--config", folder / "d.yml"});
    EXPECT_LT(trace["output_error"], 0.005);
    EXPECT_EQ(trace["output_error"], fit["output_error"]);
    EXPECT_THAT(readFile(folder / "d.yml"), HasSubstr("stream"));
}

TEST(FitCommand, SaysWhenTheWidthIsTooNarrowOrMakesNoSense) {
    const ScratchFolder folder;
    EXPECT_THAT(runOnPool("fit", {"--bits", "2", "--output", folder / "d.json"}).err, HasSubstr("loses most"));
    EXPECT_EQ(runOnPool("fit", {"--bits", "1", "--output", folder / "e.json"}).exitCode, 2);
    EXPECT_EQ(runOnPool("fit", {"--precision", "<8,2>", "--output", folder / "e.json"}).exitCode, 2);
    EXPECT_FALSE(std::filesystem::exists(folder / "e.json"));
}

} // namespace
} // namespace lutra::testing
