#include "core/project/store/pending_file.hpp"

#include "core/project/store/recovery.hpp"
#include "core/project/store/schema.hpp"
#include "core/project/store/state_folder.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace lutra {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view prefix = ".lutra-";
constexpr std::string_view suffix = ".part";

/// A younger file may be the work of a program that is still writing, perhaps on another machine.
void removeLeftovers(const fs::path& folder) {
    const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error)) {
        const std::string name = entry->path().filename().string();
        if (name.starts_with(prefix) && name.ends_with(suffix) && entry->last_write_time(error) < yesterday && !error) {
            removeDatabase(entry->path());
        }
    }
}

/// The new name must outlast a power cut, since the draft that it replaces is deleted next.
void flushFolder(const fs::path& folder) {
    if (const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC); descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

} // namespace

PendingFile::PendingFile(const fs::path& target)
    : target_(target), path_(target.parent_path() / fmt::format("{}{}{}", prefix, randomName(), suffix)) {
    removeLeftovers(target.parent_path());
    database_ = std::make_unique<Database>(path_, Database::Mode::Create, target);
}

PendingFile::~PendingFile() {
    database_.reset();
    removeDatabase(path_);
}

void PendingFile::publishAsNew() {
    database_.reset();
    std::error_code error;
    if (!fs::exists(target_, error)) {
        // The journal of a deleted project of this name would be played into the new one.
        fs::remove(fs::path(target_) += "-journal", error);
    }
    // Unlike a rename, a link fails if another program got there first. Not every file system has links.
    fs::create_hard_link(path_, target_, error);
    if (!error) {
        flushFolder(target_.parent_path());
    } else if (fs::exists(target_, error)) {
        fail("{}: the file exists already", target_.string());
    } else {
        rename();
    }
}

void PendingFile::publishReplacing() {
    if (!isProjectFile(target_) || !copyIntoProject()) {
        database_.reset();
        std::error_code ignored;
        fs::remove(fs::path(target_) += "-journal", ignored);
        rename();
    }
}

/// Another program may have the old project open, and only going through SQLite respects its locks and journal.
bool PendingFile::copyIntoProject() {
    requireReadableProject(target_);
    try {
        Database old(target_, Database::Mode::Open);
        old.flushEveryCommit();
        old.copyFrom(*database_);
        return true;
    } catch (const DamagedFile&) {
        return false;
    }
}

void PendingFile::rename() {
    std::error_code error;
    fs::rename(path_, target_, error);
    if (error) {
        fail("{}: cannot be written: {}", target_.string(), error.message());
    }
    flushFolder(target_.parent_path());
}

} // namespace lutra
