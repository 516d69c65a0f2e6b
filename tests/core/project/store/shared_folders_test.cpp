// Projects on file systems whose locks do not keep programs apart. The system calls are stood in for.

#include "core/project/store/database.hpp"
#include "tests/support/child_process.hpp"
#include "tests/support/digits_project.hpp"
#include "tests/support/errors.hpp"

#include <gmock/gmock.h>
#include <sqlite3.h>

#include <cstdarg>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

namespace {

/// The errno of every lock, where 0 grants each as AFS does between machines. Nothing leaves the system as it is.
std::optional<int> lockAnswer;

int answerLock(int /*file*/, int command, ...) {
    if (command == F_GETLK) {
        va_list arguments;
        va_start(arguments, command);
        va_arg(arguments, struct flock*)->l_type = F_UNLCK;
        va_end(arguments);
    }
    errno = *lockAnswer;
    return errno == 0 ? 0 : -1;
}

} // namespace

extern "C" int statfs(const char* path, struct statfs* system) noexcept {
    const long status = syscall(SYS_statfs, path, system);
    system->f_type = lockAnswer == 0 ? 0x5346414f : system->f_type;
    return static_cast<int>(status);
}

namespace lutra::testing {
namespace {

class SharedFolder : public ::testing::TestWithParam<int>, public DigitsProject {
protected:
    SharedFolder() {
        lockAnswer = GetParam();
        system_->xSetSystemCall(system_, "fcntl", reinterpret_cast<sqlite3_syscall_ptr>(answerLock));
    }
    ~SharedFolder() override {
        system_->xSetSystemCall(system_, "fcntl", nullptr);
        lockAnswer.reset();
    }

private:
    sqlite3_vfs* system_ = sqlite3_vfs_find(nullptr);
};

TEST_P(SharedFolder, WritersThatRunTogetherLoseNothing) {
    create();
    constexpr int each = 25;
    const auto count = [&] {
        Database database(path, Database::Mode::Open);
        for (int i = 0; i < each; ++i) {
            database.write([&] { database.run("UPDATE file SET revision = revision + 1"); });
        }
    };
    ChildProcess first(count);
    ChildProcess second(count);
    count();
    EXPECT_EQ(first.end() + second.end(), 0);
    EXPECT_EQ(Database(path, Database::Mode::Open).integer("SELECT revision FROM file"), 3 * each);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 2) << "the project and its data";
}

TEST_P(SharedFolder, ALockOfAnotherMachineIsRespectedAndNamed) {
    create();
    Database database(path, Database::Mode::Open);
    database.setPatience(0);
    std::filesystem::create_directories(folder / "digits.lutra-lock" / "77@login3.example@0123");
    EXPECT_THAT(errorOf([&] { database.integer("SELECT revision FROM file"); }),
                ::testing::ContainsRegex("process 77 on login3.example.*digits.lutra-lock"));
}

TEST_P(SharedFolder, ACrashInMidWriteLeavesNeitherALockNorHalfAChange) {
    create();
    ChildProcess([&] {
        Database database(path, Database::Mode::Open);
        database.script("PRAGMA cache_size = 1");
        database.write([&] {
            database.run("UPDATE embedded SET bytes = zeroblob(1000000)");
            raise(SIGKILL);
        });
    }).end();
    ASSERT_TRUE(std::filesystem::exists(folder / "digits.lutra-journal"));
    EXPECT_EQ(Project::open(path)->model()->hash, model->hash);
}

TEST_P(SharedFolder, ARunningProgramKeepsItsUnsavedEdits) {
    const auto draft = Project::createDraft(source, model, state);
    EXPECT_EQ(ChildProcess([] { _exit(static_cast<int>(abandonedWork().size())); }).end(), 0);
}

INSTANTIATE_TEST_SUITE_P(AfsLustreAndNfs, SharedFolder, ::testing::Values(0, ENOSYS, ENOLCK));

} // namespace
} // namespace lutra::testing
