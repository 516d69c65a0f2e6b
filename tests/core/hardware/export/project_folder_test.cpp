#include "core/base/files.hpp"
#include "core/hardware/export/project_folder.hpp"
#include "core/project/exported_project.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/networks.hpp"

#include <gmock/gmock.h>

#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace lutra::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::map<std::string, std::string> filesIn(const fs::path& folder) {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        files[entry.path().lexically_relative(folder).string()] = entry.is_regular_file() ? readFile(entry) : "";
    }
    return files;
}

class ProjectFolder : public ::testing::Test {
protected:
    const FirmwareProject first{.files = {{"Makefile", "1"}, {"firmware/a.h", "1"}, {"firmware/old.h", "1"}}};
    const FirmwareProject second{.files = {{"Makefile", "2"}, {"firmware/a.h", "2"}, {"data/new.txt", "2"}}};
    const ScratchFolder folder;

    void expectRefusal(const FirmwareProject& project, const std::string& cause) const {
        const auto before = filesIn(folder.path());
        EXPECT_THAT(errorOf([&] { writeProject(project, folder.path()); }), HasSubstr(cause));
        EXPECT_EQ(filesIn(folder.path()), before);
    }
};

TEST_F(ProjectFolder, ReplacesItsOwnFilesAndKeepsTheUsers) {
    folder.write("notes.txt", "mine");
    writeProject(first, folder.path());
    writeProject(second, folder.path());
    auto files = filesIn(folder.path());
    files.erase(".lutra-export");
    const decltype(files) expected{{"Makefile", "2"}, {"data", ""},          {"data/new.txt", "2"},
                                   {"firmware", ""},  {"firmware/a.h", "2"}, {"notes.txt", "mine"}};
    EXPECT_EQ(files, expected);
}

TEST_F(ProjectFolder, LeavesNoEmptyFolderOfAnEarlierExport) {
    writeProject({.files = {{"firmware/weights/w.h", "1"}, {"scripts/run.tcl", "1"}}}, folder.path());
    folder.write("scripts/mine.tcl", "mine");
    writeProject({.files = {{"rtl/top.v", "2"}}}, folder.path());
    EXPECT_FALSE(fs::exists(folder / "firmware"));
    EXPECT_EQ(readFile(folder / "scripts/mine.tcl"), "mine");
}

TEST_F(ProjectFolder, GoesBesideOtherFilesInAFolderOfItsOwnAndIsFoundFromWithin) {
    const Model model = smallMlp();
    EXPECT_EQ(exportFolderIn(folder.path(), "own"), folder.path());
    EXPECT_EQ(exportFolderIn(folder / "new", "own"), folder / "new");
    EXPECT_EQ(exportAround(folder.write("notes.txt", "mine")), std::nullopt);
    const fs::path own = folder / "own";
    EXPECT_EQ(exportFolderIn(folder.path(), "own"), own);
    writeProject(first, own);
    EXPECT_EQ(exportFolderIn(own, "own"), own);
    writeProject(generateProject(model, {}), own);
    EXPECT_EQ(exportAround(own / "tb_data/inputs.txt").value().folder, fs::canonical(own));
}

TEST_F(ProjectFolder, RefusesToReplaceAForeignFile) {
    folder.write("Makefile", "mine");
    expectRefusal(first, "Makefile");
}

TEST_F(ProjectFolder, RefusesToReplaceAnEditAndKeepsOneThatIsNotInTheWay) {
    writeProject(first, folder.path());
    folder.write("firmware/old.h", "edited");
    folder.write("firmware/a.h", "edited");
    expectRefusal(second, "firmware/a.h.");
    fs::remove(folder / "firmware/a.h");
    writeProject(second, folder.path());
    EXPECT_EQ(readFile(folder / "firmware/old.h"), "edited");
}

TEST_F(ProjectFolder, NeverWritesThroughALinkOrOutsideItself) {
    const ScratchFolder elsewhere;
    fs::create_directory_symlink(elsewhere.path(), folder / "firmware");
    expectRefusal(first, "firmware");
    fs::remove(folder / "firmware");

    writeProject(first, folder / "inner");
    folder.write("outside", "1");
    const std::string manifest = readFile(folder / "inner/.lutra-export");
    folder.write("inner/.lutra-export", manifest + toHex(Hasher().add("1").value()) + " ../outside\n");
    writeProject(second, folder / "inner");
    EXPECT_TRUE(fs::exists(folder / "outside"));
}

TEST_F(ProjectFolder, AFailureHalfwayLeavesEverythingAsItWas) {
    FirmwareProject broken = second;
    broken.files.push_back({"data/new.txt/inside a file", "3"});
    EXPECT_THAT(errorOf([&] { writeProject(broken, folder / "new/deeper"); }), HasSubstr("nothing was exported"));
    EXPECT_THAT(filesIn(folder.path()), IsEmpty());
    writeProject(first, folder.path());
    expectRefusal(broken, "nothing was exported");
    EXPECT_THAT(errorOf([&] { writeProject(first, folder / "Makefile"); }), HasSubstr("needs a folder"));
}

TEST_F(ProjectFolder, WhatWouldBeRefusedIsFoundBeforeAnyProjectIsGenerated) {
    EXPECT_NO_THROW(checkExportFolder(folder / "new/deeper", constantProjectPaths()));
    EXPECT_FALSE(fs::exists(folder / "new"));
    writeProject(first, folder.path());
    EXPECT_NO_THROW(checkExportFolder(folder.path(), constantProjectPaths()));
    folder.write("Makefile", "edited");
    folder.write("README.md", "mine");
    EXPECT_THAT(errorOf([&] { checkExportFolder(folder.path(), constantProjectPaths()); }),
                HasSubstr("Makefile, README.md."));
    EXPECT_THAT(errorOf([&] { checkExportFolder(folder / "Makefile/hls", constantProjectPaths()); }),
                HasSubstr("needs a folder"));
}

/// Runs `work` in a process of its own, which is killed before the system call of this number. False if it ends first.
bool isKilledAt(int call, const std::function<void()>& work) {
    const pid_t child = fork();
    if (child == 0) {
        ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
        raise(SIGSTOP);
        work();
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    // A call stops the process as it begins, and again as it ends.
    for (int stop = 0; stop <= 2 * call && WIFSTOPPED(status); ++stop) {
        ptrace(PTRACE_SYSCALL, child, nullptr, nullptr);
        waitpid(child, &status, 0);
    }
    if (!WIFSTOPPED(status)) {
        return false;
    }
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    return true;
}

TEST_F(ProjectFolder, AnExportKilledAtAnyPointMixesNoDesignsAndIsRepairedByTheNext) {
    const FirmwareProject third{.files = {{"Makefile", "3"}, {"firmware/a.h", "3"}, {"data/new.txt", "3"}}};
    writeProject(third, folder / "undisturbed");
    const fs::path disturbed = folder / "disturbed";
    int incomplete = 0;
    for (int call = 0;; ++call) {
        fs::remove_all(disturbed);
        writeProject(first, disturbed);
        if (!isKilledAt(call, [&] { writeProject(second, disturbed); })) {
            break;
        }
        std::set<std::string> designs;
        for (const auto& [path, content] : filesIn(disturbed)) {
            if (!path.starts_with('.') && !content.empty()) {
                designs.insert(content);
            }
        }
        ASSERT_LE(designs.size(), 1U) << call;
        incomplete += fs::exists(disturbed / "Makefile") ? 0 : 1;
        checkExportFolder(disturbed, constantProjectPaths());
        writeProject(third, disturbed);
        ASSERT_EQ(filesIn(disturbed), filesIn(folder / "undisturbed")) << call;
    }
    EXPECT_GT(incomplete, 0);
}

} // namespace
} // namespace lutra::testing
