#pragma once

#include <chrono>
#include <filesystem>

namespace lutra {

/// Whether the folder is on AFS, which grants every lock but shows it on one machine only.
bool hasLocalLocks(const std::filesystem::path& folder);

/// Keeps programs on any machine apart without the file system's locks. The holder is the one entry of the folder
/// FILE-lock. The entry of a process that has ended on this machine is cleared away.
class FolderLock {
public:
    /// One who only reads goes ahead, once nobody holds the lock, even if the entry cannot be made.
    enum class Purpose { Reading, Writing };

    /// Throws an Error that names the holder if the lock is not free in time.
    FolderLock(const std::filesystem::path& file, Purpose purpose, std::chrono::milliseconds patience);
    ~FolderLock();
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;

private:
    void withdraw() const;

    std::filesystem::path entry_;
};

} // namespace lutra
