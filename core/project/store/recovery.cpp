#include "core/project/store/recovery.hpp"

#include "core/project/store/holder.hpp"
#include "core/project/store/schema.hpp"
#include "core/project/store/state_folder.hpp"
#include "core/project/store/state_table.hpp"

#include <algorithm>

namespace lutra {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view noteSuffix = ".unsaved";

struct AbandonedNote {
    fs::path path;
    fs::file_time_type written;
    AbandonedWork work;
    std::string identity;
};

fs::path noteFolder() {
    return stateFolder() / "recovery";
}

/// Nothing if its program is alive, or died before the note was whole.
std::optional<AbandonedNote> readNote(const fs::path& path) {
    std::error_code ignored;
    // Only silence shows the end of a program on another machine, or of one whose number has been given out again.
    const bool silent = fs::last_write_time(path, ignored) < fs::file_time_type::clock::now() - 15 * keepingInterval;
    if (!silent && holderOf(path.stem().string()) != Holder::Ended) {
        return std::nullopt;
    }
    try {
        std::optional<AbandonedNote> note;
        Database database(path, Database::Mode::Open);
        database.setPatience(0);
        database.query("SELECT project, draft, title, identity FROM note", {}, [&](const SqlRow& row) {
            note = {
                path, fs::last_write_time(path, ignored), {row.text(0), row.integer(1) != 0, row.text(2)}, row.text(3)};
        });
        return note;
    } catch (const Error&) {
        return std::nullopt;
    }
}

ProjectState stateOf(const AbandonedNote& note, const ModelLookup& models, const fs::path& project,
                     const ProjectState& saved) {
    Database database(note.path, Database::Mode::Open);
    ProjectState state = readState(database, models, project);
    state.embedData |= database.integer("SELECT 1 FROM state WHERE key = 'will_embed_data'").has_value();
    if (saved.embedData && state.dataHash == saved.dataHash) {
        // The project has these files, and no longer knows where they came from.
        state.data = saved.data;
    }
    return state;
}

/// The newest first.
std::vector<AbandonedNote> abandonedNotes() {
    std::vector<AbandonedNote> notes;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(noteFolder(), ignored)) {
        if (const auto note = entry.path().extension() == noteSuffix ? readNote(entry.path()) : std::nullopt) {
            notes.push_back(*note);
        }
    }
    std::sort(notes.begin(), notes.end(), [](const auto& a, const auto& b) { return a.written > b.written; });
    return notes;
}

} // namespace

void removeDatabase(const fs::path& path) {
    std::error_code ignored;
    fs::remove(path, ignored);
    fs::remove(fs::path(path) += "-journal", ignored);
}

RecoveryNote::RecoveryNote(AbandonedWork work, std::string identity)
    : work_(std::move(work)), identity_(std::move(identity)), path_((noteFolder() / holderName()) += noteSuffix) {}

RecoveryNote::~RecoveryNote() {
    database_.reset();
    removeDatabase(path_);
}

void RecoveryNote::keep(const ProjectState& state) {
    if (!database_) {
        makeFolder(noteFolder());
        database_ = std::make_unique<Database>(path_, Database::Mode::Create);
        database_->script("PRAGMA locking_mode = EXCLUSIVE");
    }
    database_->write([&] {
        database_->script("CREATE TABLE IF NOT EXISTS note (project, draft, title, identity);"
                          "CREATE TABLE IF NOT EXISTS state (key, value);"
                          "DELETE FROM note");
        database_->run("INSERT INTO note VALUES (?, ?, ?, ?)",
                       {work_.project.string(), std::int64_t{work_.isDraft}, work_.title, identity_});
        database_->script(fmt::format("PRAGMA user_version = {}", projectFormatVersion));
        // Data that is yet to be embedded can be found only by its links.
        ProjectState linked = state;
        linked.embedData = false;
        writeState(*database_, linked, work_.project);
        if (state.embedData) {
            database_->run("INSERT INTO state VALUES ('will_embed_data', 1)");
        }
    });
}

std::optional<ProjectState> RecoveryNote::adoptAbandoned(const ModelLookup& models, const ProjectState& saved) {
    for (const AbandonedNote& note : abandonedNotes()) {
        // Going by identity finds a project that was moved after the crash, but a copy must not take the edits.
        std::error_code ignored;
        const bool here = note.work.project == work_.project;
        if (note.identity == identity_ && (here || !fs::exists(note.work.project, ignored))) {
            std::optional<ProjectState> state;
            try {
                state = stateOf(note, models, work_.project, saved);
                keep(*state);
                removeDatabase(note.path);
            } catch (const Error&) { // NOLINT(bugprone-empty-catch)
                // Neither a full disk nor a newer Lutra's note may keep the project from opening. The note stays.
            }
            if (state) {
                return state;
            }
        } else if (here) {
            removeDatabase(note.path);
        }
    }
    return std::nullopt;
}

std::vector<AbandonedWork> abandonedWork() {
    std::vector<AbandonedWork> found;
    std::error_code ignored;
    for (const AbandonedNote& note : abandonedNotes()) {
        if (fs::exists(note.work.project, ignored)) {
            found.push_back(note.work);
        } else if (note.work.isDraft) {
            removeDatabase(note.path);
        }
    }
    return found;
}

void discard(const AbandonedWork& work) {
    for (const AbandonedNote& note : abandonedNotes()) {
        if (note.work.project == work.project) {
            if (note.work.isDraft) {
                removeDatabase(work.project);
            }
            removeDatabase(note.path);
        }
    }
}

} // namespace lutra
