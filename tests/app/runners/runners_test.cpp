// The window's two kinds of background work. They need no widget, so that this can run under ThreadSanitizer.

#include "app/window/job_runner.hpp"
#include "app/window/store_queue.hpp"
#include "tests/support/digits_project.hpp"

#include <QCoreApplication>
#include <gmock/gmock.h>

#include <latch>

namespace lutra::testing {
namespace {

using ::testing::ElementsAre;

template <typename Runner>
void finish(const Runner& runner) {
    while (runner.isBusy()) {
        QCoreApplication::processEvents();
        std::this_thread::yield();
    }
}

TEST(JobRunners, OfManyQuickRequestsOnlyTheNewestIsDelivered) {
    JobRunner runner;
    std::vector<int> delivered;
    for (int round = 0; round < 50; ++round) {
        for (int request = 0; request <= round; ++request) {
            runner.start(
                [request](const Job& job) {
                    std::vector<int> parts(16);
                    parallelFor(parts.size(), job, [&](std::size_t part, int) { parts[part] = request; });
                    return parts;
                },
                [&](const std::vector<int>& parts) { delivered.push_back(parts.back()); });
        }
        finish(runner);
        ASSERT_THAT(std::exchange(delivered, {}), ElementsAre(round));
    }
}

TEST(JobRunners, WorkIsStoppedByCancellingFinishingEarlyAndDestruction) {
    auto runner = std::make_unique<JobRunner>();
    int delivered = 0;
    const auto startEndless = [&] {
        const auto started = std::make_shared<std::latch>(1);
        runner->start(
            [started](const Job& job) {
                started->count_down();
                while (!job.stop.stop_requested()) {
                    job.report(0.5);
                    std::this_thread::yield();
                }
                return 1;
            },
            [&](int one) { delivered += one; });
        started->wait();
    };
    startEndless();
    runner->cancel();
    startEndless();
    runner->finishEarly();
    finish(*runner);
    startEndless();
    runner.reset();
    QCoreApplication::processEvents();
    EXPECT_EQ(delivered, 1);
}

TEST(StoreQueue, DoesAllItsWorkInOrderAndGoesOnAfterAFailure) {
    StoreQueue queue;
    std::vector<std::string> events;
    QObject::connect(&queue, &StoreQueue::failed, [&](const QString& text) { events.push_back(text.toStdString()); });
    for (const std::string word : {"first", "", "last"}) {
        queue.post([word] { return word.empty() ? throw Error("refused") : word; },
                   [&](const std::string& result) { events.push_back(result); });
    }
    finish(queue);
    EXPECT_THAT(events, ElementsAre("first", "refused", "last"));
}

TEST(StoreQueue, SharesAProjectWithAJobAndFinishesWritingBeforeItGoes) {
    const DigitsProject digits;
    std::filesystem::path draftPath;
    {
        StoreQueue queue;
        JobRunner runner;
        const auto project = queue.closingHere(digits.create());
        draftPath = queue.closingHere(Project::createDraft(digits.source, digits.model))->path();
        for (int i = 0; i < 20; ++i) {
            ProjectState edited = digits.state;
            edited.dataHash = i;
            runner.start([project, edited](const Job&) { return project->save(edited); }, [](const Notices&) {});
            queue.post(
                [project, edited, i] {
                    project->addSweep({.definition = std::to_string(i)});
                    return project->keepUnsaved(edited);
                },
                [](bool) {});
            EXPECT_EQ(project->savedState().data, digits.state.data);
        }
    }
    EXPECT_EQ(Project::open(digits.path)->sweeps().size(), 20U);
    EXPECT_FALSE(std::filesystem::exists(draftPath));
}

} // namespace
} // namespace lutra::testing

/// Qt is not built with the sanitiser, which therefore sees its allocations but not its locks.
extern "C" const char* __tsan_default_suppressions() {
    return "called_from_lib:libQt6Core.so\n";
}

int main(int argc, char** argv) {
    ::testing::InitGoogleTest(&argc, argv);
    const QCoreApplication application(argc, argv);
    return RUN_ALL_TESTS();
}
