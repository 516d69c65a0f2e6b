#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/base/job.hpp"
#include "core/base/text.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <thread>

namespace lutra {
namespace {

namespace fs = std::filesystem;
using testing::errorOf;
using ::testing::HasSubstr;

TEST(Text, ANumberIsTheWholeText) {
    EXPECT_EQ(parseInteger(" +12\r\n"), 12);
    EXPECT_EQ(parseReal("-1.5e-3"), -0.0015);
    for (const char* text : {"", "+", "+-1", "1 2", "1.0", "12x", "99999999999999999999"}) {
        EXPECT_EQ(parseInteger(text), std::nullopt) << text;
    }
    EXPECT_EQ(parseReal("1,5"), std::nullopt);
}

TEST(Text, SplittingAndJoiningKeepEmptyParts) {
    EXPECT_THAT(split(",a,", ','), ::testing::ElementsAre("", "a", ""));
    EXPECT_EQ(join({"", "a", ""}, ", "), ", a, ");
}

TEST(Text, OnlyANearNameIsSuggested) {
    EXPECT_EQ(didYouMean("reusefator", {"Strategy", "ReuseFactor"}), "; did you mean 'ReuseFactor'?");
    EXPECT_EQ(didYouMean("colour", {"Strategy", "ReuseFactor"}), "");
}

TEST(Hashes, KeepTheValuesThatProjectFilesHold) {
    EXPECT_EQ(toHex(Hasher().add(1).value()), "64b0b34b2565d755");
    EXPECT_EQ(toHex(Hasher().add("more than one word").value()), "22968303e6b686b0");
}

TEST(Hashes, TellWherePartsEnd) {
    EXPECT_NE(Hasher().add("ab").add("c").value(), Hasher().add("a").add("bc").value());
    EXPECT_NE(Hasher().add("a").value(), Hasher().add(std::string_view("a\0", 2)).value());
}

TEST(Files, ReplacingKeepsLinksAndPermissionsAndLeavesNoDraft) {
    const testing::ScratchFolder folder;
    const fs::path file = folder.write("design.json", "old");
    const fs::perms ownerOnly = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(file, ownerOnly);
    fs::create_symlink(file, folder / "link");

    writeFileAtomically(folder / "link", "new");
    EXPECT_EQ(readFile(file), "new");
    EXPECT_TRUE(fs::is_symlink(folder / "link"));
    EXPECT_EQ(fs::status(file).permissions(), ownerOnly);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator()), 2);
}

TEST(Files, FailuresNameTheFileAndTheCause) {
    const testing::ScratchFolder folder;
    EXPECT_THAT(errorOf([&] { readFile(folder / "gone.h5"); }), HasSubstr("gone.h5: cannot be read: No such file"));
    EXPECT_THAT(errorOf([&] { readFile(folder.write("big", "12345"), 4); }), HasSubstr("5 bytes, and the limit is 4"));
    EXPECT_THAT(errorOf([&] { writeFileAtomically(folder / "no/file", ""); }), HasSubstr("file: cannot be written"));
}

TEST(ParallelFor, RunsEachIndexOnceAndNeverSharesAWorker) {
    for (const int threads : {1, 2, 7}) {
        const Job job{.threads = threads};
        std::vector<std::atomic<int>> runs(500);
        std::vector<std::atomic<int>> busy(job.workers());
        parallelFor(runs.size() / 10, job, [&](std::size_t outer, int worker) {
            EXPECT_EQ(++busy.at(worker), 1);
            parallelFor(10, job, [&](std::size_t inner, int) { ++runs[outer * 10 + inner]; });
            --busy.at(worker);
        });
        EXPECT_TRUE(std::ranges::all_of(runs, [](const std::atomic<int>& count) { return count == 1; }));
    }
}

TEST(ParallelFor, RethrowsAndStops) {
    for (const int threads : {1, 3}) {
        const auto failing = [](std::size_t index, int) { index == 5 ? fail("index {}", index) : void(); };
        EXPECT_EQ(errorOf([&] { parallelFor(100, {.threads = threads}, failing); }), "index 5");

        const std::stop_source source;
        std::atomic<int> runs = 0;
        const auto stopping = [&](std::size_t, int) {
            source.request_stop();
            ++runs;
        };
        EXPECT_THROW(parallelFor(100, {.stop = source.get_token(), .threads = threads}, stopping), Cancelled);
        EXPECT_LE(runs, threads);
    }
}

TEST(ParallelFor, ReportsItsPartOfTheProgressOnTheCallingThread) {
    std::vector<double> shares;
    const auto record = [&, caller = std::this_thread::get_id()](double share) {
        EXPECT_EQ(std::this_thread::get_id(), caller);
        shares.push_back(share);
    };
    parallelFor(50, Job{.progress = record, .threads = 3}.part(0.25, 0.5), [](std::size_t, int) {});
    ASSERT_FALSE(shares.empty());
    EXPECT_TRUE(std::ranges::is_sorted(shares));
    EXPECT_GT(shares.front(), 0.25);
    EXPECT_EQ(shares.back(), 0.5);
}

} // namespace
} // namespace lutra
