#include "core/base/text.hpp"
#include "core/read/data/array_files.hpp"
#include "tests/app/cli/run_cli.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace lutra::testing {
namespace {

class NamedLabels : public ::testing::Test {
protected:
    std::string writeNames() const {
        std::string text = "label\n";
        for (const double digit : readArray(example / "y.npy").toVector()) {
            text += std::string(split(digits, ',')[static_cast<int>(digit)]) + '\n';
        }
        return scratch.write("names.csv", text);
    }

    static double accuracyOf(std::vector<std::string> words) {
        words.insert(words.begin(), "evaluate");
        words.insert(words.end(), {"--metric", "accuracy", "--json"});
        const CliResult result = runCli(words);
        EXPECT_EQ(result.exitCode, 0) << result.err;
        return nlohmann::json::parse(result.out)["float"]["accuracy"];
    }

    const std::string digits = "zero,one,two,three,four,five,six,seven,eight,nine";
    const std::string alphabetical = "eight,five,four,nine,one,seven,six,three,two,zero";
    const std::filesystem::path example = sourceFolder() / "resources/examples/digits-dense";
    const std::string model = example / "model.keras";
    const std::string x = example / "x.npy";
    ScratchFolder scratch;
    const std::string names = writeNames();
};

TEST_F(NamedLabels, ScoreAsTheirIndicesDoInFilesAndProjects) {
    const double expected = accuracyOf({model, "--input", x, "--labels", example / "y.npy"});
    ASSERT_GT(expected, 0.9);
    EXPECT_EQ(accuracyOf({model, "--input", x, "--labels", names}), expected);

    const std::string project = scratch / "p.lutra";
    ASSERT_EQ(
        runCli({"sweep", model, "--input", x, "--labels", names, "--vary", "bits=8", "--project", project}).exitCode,
        0);
    EXPECT_EQ(accuracyOf({project}), expected);
    EXPECT_EQ(accuracyOf({project, "--classes", digits}), expected);
    EXPECT_LT(accuracyOf({project, "--classes", alphabetical}), 0.2);
    EXPECT_EQ(accuracyOf({project}), expected);
}

TEST_F(NamedLabels, ASearchOnTheWrongOrderIsRefusedWithTheRightOne) {
    const CliResult result = runCli({"search", model, "--input", x, "--labels", names, "--classes", alphabetical,
                                     "--max-loss", "auc=0.002", "--output", scratch / "best.json"});
    EXPECT_EQ(result.exitCode, 1);
    EXPECT_THAT(
        result.err,
        ::testing::HasSubstr(
            "error: the model's float outputs fit the classes far better in another order: --classes " + digits));
}

} // namespace
} // namespace lutra::testing
