#pragma once

#include "core/project/store/recovery.hpp"

#include <mutex>

namespace lutra {

/// The inside of a Project, shared by the files that implement it.
struct Project::Connection {
    Connection() = default;
    ~Connection();
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    /// Guards `database`, `revision` and `models`. It is taken before the other two.
    std::recursive_mutex fileMutex;
    std::unique_ptr<Database> database;
    std::int64_t revision = 0;
    /// Those that have been imported.
    std::map<ModelNumber, std::shared_ptr<const Model>> models;

    /// Guards `note`. It is taken before `factsMutex`.
    std::mutex noteMutex;
    std::unique_ptr<RecoveryNote> note;

    /// Guards the rest, so that asking for it never waits for a file. Changing `path`, `identity` or
    /// `saved` takes both mutexes, and so either is enough to read them.
    std::mutex factsMutex;
    std::filesystem::path path;
    std::string identity;
    ProjectState saved;
    bool draft = false;
    bool readOnly = false;
    bool holdsResults = false;
    std::string modelFileName;

    /// Opens the file, and takes its identity and revision.
    void attach(const std::filesystem::path& file);
    /// Made when it is first needed. The caller holds `noteMutex`.
    RecoveryNote& recoveryNote();

    /// Both run one transaction, and refuse it if another program has replaced the file by another project.
    void read(const std::function<void(Database&)>& body);
    void write(const std::function<void(Database&)>& body);
    /// Fills an empty database with all that this one holds, in the present format and under an identity of its own.
    void copyInto(Database& copy, const std::function<void()>& change);

    /// The rest are for use within a transaction.
    const std::shared_ptr<const Model>& modelAt(ModelNumber number);
    ModelLookup modelLookup();
    Design designAt(const std::string& key);
};

} // namespace lutra
