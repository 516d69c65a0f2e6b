#include "core/base/files.hpp"
#include "tests/app/cli/run_cli.hpp"
#include "tests/support/digits_project.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

class Pack : public ::testing::Test, public DigitsProject {
protected:
    void expectWholeWithoutTheSender() {
        const CliResult before = runCli({"evaluate", path, "--json"});
        std::filesystem::remove_all(folder);
        EXPECT_EQ(readFile(sent).find(scratch.path().filename().string()), std::string::npos);
        const CliResult after = runCli({"evaluate", sent, "--json"});
        EXPECT_THAT(after.out, ::testing::HasSubstr("accuracy")) << after.err;
        EXPECT_EQ(after.out, before.out);
        EXPECT_THAT(after.err, ::testing::Not(::testing::HasSubstr("stale")));
    }

    std::filesystem::path sent = scratch / "sent.lutra";
};

TEST_F(Pack, AProjectTravelsWithItsDataAndResults) {
    create();
    ASSERT_EQ(runCli({"sweep", path, "--vary", "bits=8"}).exitCode, 0);
    const std::string results = runCli({"results", path, "--csv"}).out;
    ASSERT_EQ(runCli({"pack", path, "--output", sent}).exitCode, 0);
    expectWholeWithoutTheSender();
    EXPECT_EQ(runCli({"results", sent, "--csv"}).out, results);
}

TEST_F(Pack, AModelAndItsDataBecomeAProject) {
    create();
    const CliResult packed = runCli({"pack", example("model.keras"), "--input", folder / "data/x.npy", "--labels",
                                     folder / "data/y.npy", "--output", sent});
    ASSERT_EQ(packed.exitCode, 0) << packed.err;
    expectWholeWithoutTheSender();
}

} // namespace
} // namespace lutra::testing
