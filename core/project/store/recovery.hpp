#pragma once

#include "core/project/store/database.hpp"
#include "core/project/store/project.hpp"
#include "core/project/store/state_table.hpp"

namespace lutra {

/// A project's unsaved state, in a small database of the user's state folder. Its program deletes it in the end, so
/// one whose program has ended was left by a crash. Locks alone cannot tell that, so the file's name says whose it is.
class RecoveryNote {
public:
    /// `identity` is that of the project's file.
    RecoveryNote(AbandonedWork work, std::string identity);
    ~RecoveryNote();
    RecoveryNote(const RecoveryNote&) = delete;
    RecoveryNote& operator=(const RecoveryNote&) = delete;

    void keep(const ProjectState& state);
    /// Moves the state of the newest note that a crash left for the same project into this one.
    std::optional<ProjectState> adoptAbandoned(const ModelLookup& models, const ProjectState& saved);

private:
    AbandonedWork work_;
    std::string identity_;
    std::filesystem::path path_;
    std::unique_ptr<Database> database_;
};

/// Deletes a database and its journal.
void removeDatabase(const std::filesystem::path& path);

} // namespace lutra
