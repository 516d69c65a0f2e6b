// What Lutra says to Slurm, heard by scripts that stand in for its commands.

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/explore/cluster/cluster_job.hpp"
#include "core/explore/cluster/cluster_task.hpp"
#include "core/project/store/format_1.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/errors.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace lutra::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class SlurmCommands : public ::testing::Test, public DigitsProject {
protected:
    SlurmCommands() {
        std::filesystem::create_directory(scratch / "bin");
        for (const std::string name : {"sbatch", "squeue", "scancel", "scontrol"}) {
            const std::string script = "#!/bin/sh\necho \"$* $SQUEUE_PARTITION$SBATCH_CLUSTERS.\" >>\"$0.heard\"\n"
                                       "cat \"$0.says\" 2>/dev/null || true\n";
            std::filesystem::permissions(scratch.write("bin/" + name, script), std::filesystem::perms::owner_all);
        }
        setenv("PATH", fmt::format("{}:{}", (scratch / "bin").string(), searchPath_).c_str(), 1);
    }
    ~SlurmCommands() override {
        setenv("PATH", searchPath_.c_str(), 1);
        unsetenv("SQUEUE_PARTITION");
        unsetenv("SBATCH_CLUSTERS");
    }

    std::vector<std::string> heardBy(const std::string& command) const {
        const std::string text = readFile(scratch / ("bin/" + command + ".heard"));
        const std::vector<std::string_view> lines = split(trimmed(text), '\n');
        return {lines.begin(), lines.end()};
    }
    void queueShows(const ClusterJob& job, std::string_view taskState) const {
        scratch.write("bin/squeue.says", fmt::format("CLUSTER: far\nlutra-{}-0|0|7|{}|None\n",
                                                     job.folder().filename().string(), taskState));
    }

    std::shared_ptr<Project> project = create();
    ClusterSettings settings{.tasks = 1, .program = "lutra-cli"};
    SweepSpec spec{.axes = {parseAxis("reuse=1,2", *model)}};

private:
    std::string searchPath_ = std::getenv("PATH");
};

TEST_F(SlurmCommands, AJobIsFollowedOnItsOwnClusterWhateverTheEnvironmentSays) {
    setenv("SBATCH_CLUSTERS", "far", 1);
    settings.request.atOnce = 4;
    queueShows(*ClusterJob::submitSweep(*project, *evaluator, state, spec, settings), "RUNNING");
    setenv("SBATCH_CLUSTERS", "other", 1);
    setenv("SQUEUE_PARTITION", "short", 1);
    ClusterJob job = ClusterJob::pending(*project).at(0);
    EXPECT_EQ(job.poll().running, 1);
    EXPECT_EQ(job.poll().running, 1);
    job.cancel();
    for (const char* command : {"scontrol", "sbatch", "squeue", "scancel"}) {
        EXPECT_THAT(heardBy(command).back(), AllOf(HasSubstr("--clusters=far "), ::testing::EndsWith(" ."))) << command;
    }
    EXPECT_THAT(heardBy("sbatch"), ElementsAre(HasSubstr("--array=0%4")));
    EXPECT_THAT(heardBy("squeue"), ElementsAre(HasSubstr("--me"))) << "a recent answer serves again";
}

TEST_F(SlurmCommands, ASweepThatRanOutOfTimeIsSentAgainOnceButASynthesisIsNot) {
    ClusterJob synthesis = ClusterJob::submitSynthesis(*project, {{}}, settings);
    queueShows(synthesis, "TIMEOUT");
    EXPECT_THAT(synthesis.poll().notices, ElementsAre(HasSubstr("more time")));
    EXPECT_EQ(heardBy("sbatch").size(), 1U);

    ClusterJob sweep = *ClusterJob::submitSweep(*project, *evaluator, state, spec, settings);
    queueShows(sweep, "TIMEOUT");
    EXPECT_EQ(sweep.poll().waiting, 1);
    EXPECT_EQ(sweep.poll().waiting, 1);
    EXPECT_EQ(heardBy("sbatch").size(), 3U);
}

TEST_F(SlurmCommands, PointsOfAJobOfTheFirstReleaseKeepItsEngine) {
    const std::filesystem::path files = ClusterJob::submitSweep(*project, *evaluator, state, spec, settings)->folder();
    runClusterTask(files, 0, {}, {});
    nlohmann::json order = nlohmann::json::parse(readFile(files / "job.json"));
    order["version"] = 1;
    order.erase("engine");
    order["settings"]["request"].erase("atOnce");
    writeFileAtomically(files / "job.json", order.dump());
    EXPECT_THAT(errorOf([&] { runClusterTask(files, 0, {}, {}); }), HasSubstr("another version"));

    const std::vector<Result> merged = ClusterJob::pending(*project).at(0).poll().results;
    ASSERT_EQ(merged.size(), 2U);
    EXPECT_EQ(merged[0].engine, format1Engine);
    EXPECT_EQ(project->findOutcome(merged[0].design, merged[0].data), std::nullopt);
}

} // namespace
} // namespace lutra::testing
