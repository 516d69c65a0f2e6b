#include "core/project/store/folder_lock.hpp"

#include "core/base/error.hpp"
#include "core/project/store/holder.hpp"

#include <random>
#include <sys/vfs.h>
#include <thread>

namespace lutra {
namespace fs = std::filesystem;
namespace {

/// The name of another entry whose process may be running, or nothing.
std::string rivalOf(const fs::path& own) {
    std::error_code error;
    for (fs::directory_iterator entry(own.parent_path(), error); entry != fs::directory_iterator();
         entry.increment(error)) {
        std::string name = entry->path().filename().string();
        if (holderOf(name) == Holder::Ended) {
            fs::remove(entry->path(), error);
        } else if (entry->path() != own) {
            return name;
        }
    }
    return {};
}

} // namespace

bool hasLocalLocks(const fs::path& folder) {
    constexpr long openAfs = 0x5346414f;
    constexpr long kernelAfs = 0x6b414653;
    struct statfs system{};
    return statfs(folder.c_str(), &system) == 0 && (system.f_type == openAfs || system.f_type == kernelAfs);
}

FolderLock::FolderLock(const fs::path& file, Purpose purpose, std::chrono::milliseconds patience)
    : entry_((fs::path(file) += "-lock") / holderName()) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (true) {
        // Each enters before it looks, so of two that come together at least one sees the other.
        std::error_code error;
        fs::create_directories(entry_, error);
        const std::string rival = rivalOf(entry_);
        const bool late = std::chrono::steady_clock::now() >= deadline;
        // The last holder may have taken the folder away just now.
        const bool raced = !late && (error == std::errc::no_such_file_or_directory || error == std::errc::file_exists);
        if (rival.empty() && !raced) {
            if (error && purpose == Purpose::Writing) {
                withdraw();
                fail("{}: cannot be written: {}; save the project elsewhere", file.string(), error.message());
            }
            return;
        }
        withdraw();
        if (late) {
            fail("{}: {} keeps the file locked; try again when it has finished. If it no longer runs, delete {}",
                 file.string(), describeHolder(rival), entry_.parent_path().string());
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1 + std::random_device()() % 20));
    }
}

FolderLock::~FolderLock() {
    withdraw();
}

void FolderLock::withdraw() const {
    std::error_code ignored;
    fs::remove(entry_, ignored);
    // This goes only if it is empty.
    fs::remove(entry_.parent_path(), ignored);
}

} // namespace lutra
