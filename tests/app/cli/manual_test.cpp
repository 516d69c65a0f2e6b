// docs/command-line.md and the man page must keep up with the program.

#include "app/cli/commands.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/run/metrics/metrics.hpp"
#include "tests/app/cli/run_cli.hpp"
#include "tests/support/digits_project.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace lutra::testing {
namespace {

using Words = std::vector<std::string>;

/// Whether the text has the word as code, alone or with a value after it.
bool mentions(const std::string& text, const std::string& word) {
    return text.find('`' + word + '`') != std::string::npos || text.find('`' + word + ' ') != std::string::npos;
}

/// Leaves out the keys that are data: metrics, knobs and a histogram's bins.
void collectKeys(const nlohmann::json& value, std::set<std::string>& keys) {
    if (!value.is_structured()) {
        return;
    }
    for (const auto& member : value.items()) {
        const std::string& key = member.key();
        if (value.is_object() && !findMetric(key) && !findKnob(key) && !key.ends_with("_per_class") &&
            !parseInteger(key)) {
            keys.insert(key);
        }
        collectKeys(member.value(), keys);
    }
}

class Manual : public ::testing::Test, public DigitsProject {
protected:
    std::string manual = readFile(sourceFolder() / "docs/command-line.md");
};

TEST_F(Manual, HasEveryCommandAndOption) {
    const std::string manPage = readFile(sourceFolder() / "packaging/man/lutra-cli.1");
    for (const cli::Command& command : cli::allCommands()) {
        EXPECT_NE(manual.find("\n### " + command.name + '\n'), std::string::npos) << command.name;
        EXPECT_NE(manPage.find("\n.B " + command.name + ' '), std::string::npos) << command.name;
        for (const cli::Option& option : command.options) {
            EXPECT_TRUE(!option.name.starts_with('-') || mentions(manual, option.name)) << option.name;
        }
    }
}

TEST_F(Manual, HasEveryJsonKey) {
    create();
    const std::vector<Words> lines{{"inspect"},
                                   {"predict", "--output", folder / "y.npy"},
                                   {"evaluate"},
                                   {"estimate"},
                                   {"trace", "--precision", "ap_fixed<6,2>", "--samples", "50"},
                                   {"fit", "--output", folder / "design.json"},
                                   {"export", "--output", folder / "hls"},
                                   {"import-report", scratch.write("csynth.xml", smallReport)},
                                   {"reports"},
                                   {"sweep", "--vary", "bits=8", "--dry-run"},
                                   {"sweep", "--vary", "bits=8"},
                                   {"results"},
                                   {"qonnx", "--output", folder / "design.onnx"},
                                   {"compress", "--max-loss", "auc=0.05", "--effort", "0.02"},
                                   {"search", "--reuse", "1", "--max-loss", "auc=0.01", "--effort", "0"}};
    for (Words words : lines) {
        words.insert(words.begin() + 1, path);
        words.emplace_back("--json");
        const CliResult result = runCli(words);
        ASSERT_EQ(result.exitCode, 0) << result.err;
        std::set<std::string> keys;
        collectKeys(nlohmann::json::parse(result.out), keys);
        EXPECT_FALSE(keys.empty()) << words[0];
        for (const std::string& key : keys) {
            EXPECT_TRUE(mentions(manual, key)) << words[0] << " gives " << key;
        }
    }
}

} // namespace
} // namespace lutra::testing
