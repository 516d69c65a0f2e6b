#include "core/base/files.hpp"
#include "core/explore/cluster/cluster_job.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/loopback_slurm.hpp"

#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Slurm, ReadsTheArrayLimitAndWritesIndices) {
    EXPECT_EQ(arrayLimitIn({"MaxArraySize            = 101"}), 101);
    EXPECT_EQ(arrayLimitIn({"MaxArraySize = 100001", "SchedulerParameters = bf_window=9,max_array_tasks=50,defer"}),
              50);
    EXPECT_EQ(arrayIndices({0, 1, 2, 5, 7, 8}), "0-2,5,7-8");
}

TEST(Slurm, TakesATaskForLostOnlyInAFinalState) {
    for (const char* state : {"TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "PREEMPTED", "CANCELLED", "FAILED"}) {
        EXPECT_EQ(phaseOf(state), QueuedTask::Phase::Ended) << state;
    }
    for (const char* state : {"COMPLETING", "SUSPENDED", "STAGE_OUT", "REQUEUE_HOLD", "OF_A_LATER_VERSION"}) {
        EXPECT_LE(phaseOf(state), QueuedTask::Phase::Running) << state;
    }
}

TEST(Slurm, ChecksTimesAndSizes) {
    for (const char* time : {"30", "5:30", "4:00:00", "2-12", "2-12:30", "2-12:30:00"}) {
        EXPECT_NO_THROW(checkRequest({.time = time, .memory = "32G"})) << time;
    }
    EXPECT_THAT(errorOf([] { checkRequest({.time = "2h"}); }), HasSubstr("HOURS"));
    EXPECT_THAT(errorOf([] { checkRequest({.memory = "lots"}); }), HasSubstr("32G"));
    EXPECT_THAT(errorOf([] { checkRequest({.options = {"script.sh"}}); }), HasSubstr("long option"));
}

class ClusterTest : public ::testing::Test, public DigitsProject {
protected:
    static void SetUpTestSuite() {
        if (LoopbackSlurm::obstacle().empty()) {
            slurm.emplace();
        }
    }
    static void TearDownTestSuite() { slurm.reset(); }

    void SetUp() override {
        if (!slurm) {
            GTEST_SKIP() << LoopbackSlurm::obstacle();
        }
    }

    /// A program that runs `prologue`, in the job's folder and with the task's number in $task, and then lutra-cli.
    fs::path wrapped(const std::string& prologue) const {
        const std::string cli = (buildFolder() / "app" / "lutra-cli").string();
        return script("wrapper",
                      fmt::format("cli='{}'\nfor task; do :; done\n{}\nexec \"$cli\" \"$@\"\n", cli, prologue));
    }

    fs::path script(std::string_view name, const std::string& body) const {
        fs::path file = scratch.write(name, "#!/bin/sh\n" + body);
        fs::permissions(file, fs::perms::owner_all);
        return file;
    }

    ClusterStatus finish(ClusterJob& job) {
        ClusterStatus status;
        LoopbackSlurm::await([&] {
            status = job.poll();
            notices.insert(notices.end(), status.notices.begin(), status.notices.end());
            merged += status.results.size();
            return status.isOver();
        });
        return status;
    }

    static inline std::optional<LoopbackSlurm> slurm;
    SweepSpec spec{.axes = {parseAxis("bits=4:13", *model), parseAxis("reuse=1,2,4", *model)}};
    Notices notices;
    std::size_t merged = 0;
};

TEST_F(ClusterTest, ASweepWithKilledTasksIsPickedUpAgainAndEndsWithTheRowsOfALocalOne) {
    // Task 1 is killed at work, and task 4 with half a line written, which the limit on its file's size brings about.
    const ClusterSettings settings{.request = {.partition = "test", .time = "5", .memory = "500M"},
                                   .tasks = 5,
                                   .program = wrapped(R"(if mkdir tried-$task; then case $task in
    1) timeout -s KILL 0.02 "$cli" "$@"; kill -KILL $$;;
    4) (ulimit -f 10; "$cli" "$@"); rm task-4.error; kill -KILL $$;;
esac; fi)")};
    const char* name = "it's 100%a $(odd).lutra";
    state.embedData = true;
    auto project = create(name);
    fs::remove_all(folder / "data");
    const fs::path jobFolder = ClusterJob::submitSweep(*project, *evaluator, state, spec, settings)->folder();
    EXPECT_EQ(ClusterJob::submitSweep(*project, *evaluator, state, spec, settings)->folder(), jobFolder);

    project = Project::open(folder / name);
    std::vector<ClusterJob> jobs = ClusterJob::pending(*project);
    ASSERT_EQ(jobs.size(), 1U);
    EXPECT_EQ(finish(jobs[0]).done, 5);
    EXPECT_THAT(notices, ::testing::UnorderedElementsAre(HasSubstr("task 1 was lost"), HasSubstr("task 4 was lost")));
    EXPECT_EQ(merged, 30U);
    EXPECT_THAT(project->clusterJobs(), IsEmpty());
    EXPECT_FALSE(fs::exists(jobFolder));
    EXPECT_FALSE(ClusterJob::submitSweep(*project, *evaluator, state, spec, settings));

    const auto local = Project::create(path, source, model);
    runSweep(*local, *evaluator, spec);
    std::vector<Result> expected = local->results();
    const std::vector<Result> found = project->results();
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
        expected[i].id = found[i].id;
    }
    EXPECT_EQ(found, expected);
}

TEST_F(ClusterTest, GivesUpATaskThatKeepsDyingAndTellsWhyAnotherFailed) {
    const auto project = create();
    fs::remove(folder / "data" / "y.npy");
    scratch.write("work/data/y.npy", "no longer an array");
    const ClusterSettings settings{.tasks = 2, .attempts = 2, .program = wrapped("[ $task = 0 ] && exit 9")};
    ClusterJob job = ClusterJob::submitSweep(*project, *evaluator, state, spec, settings).value();
    EXPECT_EQ(finish(job).failed, 2);
    EXPECT_THAT(notices, Contains(HasSubstr("task 0 was given up after 2 attempts")));
    EXPECT_THAT(notices, Contains(::testing::ContainsRegex("task 1 failed.*y.npy")));
    EXPECT_TRUE(fs::exists(job.folder() / "log-0-1.txt"));
}

TEST_F(ClusterTest, CancellingKeepsWhatHasFinished) {
    const auto project = create();
    const ClusterSettings settings{.tasks = 5, .program = wrapped("[ $task = 0 ] || exec sleep 600")};
    ClusterJob job = ClusterJob::submitSweep(*project, *evaluator, state, spec, settings).value();
    LoopbackSlurm::await([&] { return job.poll().done == 1; });
    EXPECT_EQ(job.cancel().done, 1);
    LoopbackSlurm::await([] { return LoopbackSlurm::outputOf({"squeue", "--noheader"}).empty(); });
    EXPECT_EQ(project->results().size(), 6U);
    EXPECT_THAT(ClusterJob::pending(*project), IsEmpty());
}

TEST_F(ClusterTest, ARefusedSubmissionLeavesNothingBehind) {
    const auto project = create();
    const ClusterSettings settings{.request = {.partition = "nowhere"}, .program = wrapped("")};
    EXPECT_THAT(errorOf([&] { ClusterJob::submitSweep(*project, *evaluator, state, spec, settings); }),
                HasSubstr("partition"));
    EXPECT_THAT(project->clusterJobs(), IsEmpty());
    EXPECT_FALSE(fs::exists(folder / "digits.lutra.jobs"));
    EXPECT_THAT(errorOf([&] { ClusterJob::submitSynthesis(*Project::createDraft(source, model), {{}}, settings); }),
                HasSubstr("save the project first"));
}

TEST_F(ClusterTest, StoresTheReportOfEachSynthesisOnce) {
    // It stands in for Vitis, and only leaves a report where Vitis would.
    const fs::path tool =
        script("vitis-run", fmt::format("out=vitis/solution/syn/report\nmkdir -p $out\n"
                                        "echo '{}' > $out/$(sed -n 's/^set_top //p' build.tcl)_csynth.xml\n",
                                        smallReport));
    const auto project = create();
    Design reused;
    reused.set(Scope::model(), knobs::reuse, 4);
    const ClusterSettings settings{
        .request = {.time = synthesisTime, .memory = synthesisMemory}, .program = wrapped(""), .tool = tool};
    ClusterJob job = ClusterJob::submitSynthesis(*project, {{{}, "plain"}, {reused, "reused"}}, settings);
    std::vector<ClusterJob> elsewhere = ClusterJob::pending(*project);
    EXPECT_EQ(finish(job).done, 2);
    EXPECT_EQ(elsewhere.at(0).poll().done, 2);
    ASSERT_EQ(project->reports().size(), 2U);
    for (const StoredReport& report : project->reports()) {
        EXPECT_EQ(report.design, report.comparison.label == "reused" ? reused : Design());
        EXPECT_EQ(report.comparison.reported.lut, 950);
        EXPECT_EQ(report.comparison.estimated, evaluator->estimateOnly(report.design).estimate->hls.total);
    }
}

} // namespace
} // namespace lutra::testing
