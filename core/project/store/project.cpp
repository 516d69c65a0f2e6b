#include "core/project/store/project.hpp"

#include "core/project/config/config_file.hpp"
#include "core/project/store/connection.hpp"
#include "core/project/store/embedded_files.hpp"
#include "core/project/store/pending_file.hpp"
#include "core/project/store/schema.hpp"
#include "core/project/store/state_folder.hpp"
#include "core/project/store/state_table.hpp"

#include <utility>

#ifndef _WIN32
#include <unistd.h>
#endif

namespace lutra {
namespace fs = std::filesystem;
namespace {

fs::path resolved(const fs::path& path) {
    std::error_code error;
    const fs::path whole = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? path : whole;
}

/// SQLite needs to make a journal beside the file.
bool isWritableFolder([[maybe_unused]] const fs::path& folder) {
#ifdef _WIN32
    return true;
#else
    return access(folder.c_str(), W_OK) == 0;
#endif
}

/// Holds the embedded data while it is read.
class UnpackingFolder {
public:
    UnpackingFolder() : path_(fs::temp_directory_path() / ("lutra-" + randomName())) {
        makeFolder(path_);
        fs::permissions(path_, fs::perms::owner_all);
    }
    ~UnpackingFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }
    const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

std::int64_t revisionOf(Database& database) {
    return database.integer("SELECT revision FROM file").value_or(0);
}

void requireIdentity(Database& database, const std::string& identity, const fs::path& path) {
    requireKnownFormat(database.integer("PRAGMA user_version").value_or(0), path);
    if (database.text("SELECT identity FROM file") != identity) {
        fail("{}: another program has replaced this file by another project; open it again", path.string());
    }
}

void refuseReplacingData(const fs::path& target, const ProjectState& state) {
    for (const fs::path& file : filesOf(state.data.value_or(DataSource()))) {
        if (std::error_code ignored; fs::equivalent(target, file, ignored)) {
            fail("{}: this is one of the project's data files; choose another name", target.string());
        }
    }
}

/// What the embedded data belong to. If another program has saved meanwhile, that is not known here.
ProjectState embeddedState(Database& database, std::int64_t revision, const ProjectState& saved) {
    return revisionOf(database) == revision ? saved : ProjectState();
}

} // namespace

MissingData::MissingData(fs::path file)
    : Error(
          fmt::format("{}: the project's data file is missing; put it back, or choose the data again", file.string())),
      file_(std::move(file)) {}

bool isProjectFile(const fs::path& path) {
    const std::optional<Database::Header> header = Database::peek(path);
    return header && header->applicationId == projectApplicationId;
}

void Project::Connection::attach(const fs::path& file) {
    auto opened = std::make_unique<Database>(file, Database::Mode::Open);
    opened->flushEveryCommit();
    std::string fileIdentity = opened->text("SELECT identity FROM file").value_or("");
    std::string fileName = opened->text("SELECT name FROM embedded WHERE role = 'model' AND position = 0").value_or("");
    revision = revisionOf(*opened);
    database = std::move(opened);
    const std::lock_guard lock(factsMutex);
    path = file;
    identity = std::move(fileIdentity);
    modelFileName = std::move(fileName);
    readOnly = database->isReadOnly() || !isWritableFolder(file.parent_path());
}

RecoveryNote& Project::Connection::recoveryNote() {
    if (!note) {
        note = std::make_unique<RecoveryNote>(
            AbandonedWork{path, draft, draft ? modelFileName : path.filename().string()}, identity);
    }
    return *note;
}

void Project::Connection::read(const std::function<void(Database&)>& body) {
    const std::lock_guard lock(fileMutex);
    database->read([&] {
        requireIdentity(*database, identity, path);
        body(*database);
    });
}

void Project::Connection::write(const std::function<void(Database&)>& body) {
    const std::lock_guard lock(fileMutex);
    database->write([&] {
        requireIdentity(*database, identity, path);
        body(*database);
    });
}

Design Project::Connection::designAt(const std::string& key) {
    const std::optional<std::string> config = database->text("SELECT config FROM designs WHERE design = ?", {key});
    if (!config) {
        fail("{}: the project holds no design {}", path.string(), key);
    }
    return parseConfig(*config, *model).design;
}

Project::Project(std::unique_ptr<Connection> connection) : connection_(std::move(connection)) {}

Project::~Project() {
    connection_->database.reset();
    // A program that has only looked into another's draft has no note, and must leave the draft alone.
    if (connection_->draft && connection_->note) {
        removeDatabase(connection_->path);
    }
}

std::shared_ptr<Project> Project::create(const fs::path& path, const ModelSource& source,
                                         std::shared_ptr<const Model> model, const ProjectState& state) {
    const fs::path file = resolved(path);
    {
        PendingFile pending(file);
        Database& database = pending.database();
        database.write([&] {
            createTables(database);
            embedModel(database, source);
            updateEmbeddedData(database, {}, state);
            writeState(database, state, file.parent_path());
        });
        pending.publishAsNew();
    }
    auto connection = std::make_unique<Connection>();
    connection->model = std::move(model);
    connection->saved = state;
    connection->attach(file);
    return std::shared_ptr<Project>(new Project(std::move(connection)));
}

std::shared_ptr<Project> Project::createDraft(const ModelSource& source, std::shared_ptr<const Model> model,
                                              const ProjectState& state) {
    const std::string name = randomName().append(projectSuffix);
    std::shared_ptr<Project> project;
    try {
        makeFolder(draftFolder());
        project = create(draftFolder() / name, source, model, state);
    } catch (const Error&) {
        // A home folder that is full or read-only must not keep the user from working.
        std::error_code ignored;
        project = create(fs::temp_directory_path(ignored) / name, source, std::move(model), state);
    }
    project->connection_->draft = true;
    project->keepUnsaved(state);
    return project;
}

std::shared_ptr<Project> Project::open(const fs::path& path) {
    requireReadableProject(path);
    auto connection = std::make_unique<Connection>();
    connection->attach(resolved(path));
    const fs::path folder = connection->path.parent_path();
    ModelSource source;
    connection->read([&](Database& database) { source = embeddedModel(database); });
    if (source.files.empty()) {
        fail("{}: the file is damaged (it holds no model); restore it from a copy", path.string());
    }
    try {
        connection->model = std::make_shared<const Model>(importModel(source));
        connection->read([&](Database& database) {
            connection->revision = revisionOf(database);
            connection->saved = readState(database, *connection->model, folder);
        });
    } catch (const Error& error) {
        fail("{}: the project cannot be opened: {}", path.string(), error.what());
    }
    connection->draft = folder == resolved(draftFolder());
    return std::shared_ptr<Project>(new Project(std::move(connection)));
}

fs::path Project::path() const {
    const std::lock_guard lock(connection_->factsMutex);
    return connection_->path;
}

bool Project::isDraft() const {
    const std::lock_guard lock(connection_->factsMutex);
    return connection_->draft;
}

bool Project::isReadOnly() const {
    const std::lock_guard lock(connection_->factsMutex);
    return connection_->readOnly;
}

const std::shared_ptr<const Model>& Project::model() const {
    return connection_->model;
}

ModelSource Project::modelSource() const {
    ModelSource source;
    connection_->read([&](Database& database) { source = embeddedModel(database); });
    return source;
}

ProjectState Project::savedState() const {
    const std::lock_guard lock(connection_->factsMutex);
    return connection_->saved;
}

void Project::save(const ProjectState& state, Overwrite overwrite) {
    Connection& self = *connection_;
    const std::lock_guard fileLock(self.fileMutex);
    std::int64_t revision = 0;
    self.write([&](Database& database) {
        if (revisionOf(database) != self.revision && overwrite == Overwrite::No) {
            throw SavedElsewhere(fmt::format("{}: another program has saved this project since it was opened here; "
                                             "save it under another name to keep both",
                                             self.path.string()));
        }
        updateEmbeddedData(database, embeddedState(database, self.revision, self.saved), state);
        writeState(database, state, self.path.parent_path());
        database.run("UPDATE file SET revision = revision + 1");
        revision = revisionOf(database);
    });
    self.revision = revision;
    {
        const std::lock_guard lock(self.factsMutex);
        self.saved = state;
        if (!self.draft || !self.note) {
            self.note.reset();
            return;
        }
    }
    keepUnsaved(state);
}

void Project::saveAs(const fs::path& path, const ProjectState& state) {
    Connection& self = *connection_;
    const std::lock_guard fileLock(self.fileMutex);
    const fs::path file = resolved(path);
    const fs::path previous = self.path;
    if (std::error_code ignored; fs::equivalent(file, previous, ignored)) {
        save(state, Overwrite::Yes);
        return;
    }
    refuseReplacingData(file, state);
    {
        PendingFile pending(file);
        Database& copy = pending.database();
        copy.copyFrom(*self.database);
        copy.write([&] {
            requireIdentity(copy, self.identity, previous);
            updateEmbeddedData(copy, embeddedState(copy, self.revision, self.saved), state);
            writeState(copy, state, file.parent_path());
            copy.run("UPDATE file SET identity = hex(randomblob(16))");
        });
        pending.publishReplacing();
    }
    self.attach(file);
    const std::lock_guard lock(self.factsMutex);
    if (std::exchange(self.draft, false)) {
        removeDatabase(previous);
    }
    self.saved = state;
    self.note.reset();
}

bool Project::keepUnsaved(const ProjectState& state) {
    const std::lock_guard lock(connection_->factsMutex);
    if (state == connection_->saved && !connection_->draft) {
        connection_->note.reset();
        return true;
    }
    try {
        connection_->recoveryNote().keep(state);
        return true;
    } catch (const Error&) {
        return false;
    }
}

std::optional<ProjectState> Project::recoverUnsaved() {
    const std::lock_guard lock(connection_->factsMutex);
    return connection_->recoveryNote().adoptAbandoned(*connection_->model);
}

DataSet Project::loadData(const ProjectState& state, const Job& job) const {
    std::optional<UnpackingFolder> folder;
    if (state.embedData) {
        folder.emplace();
    }
    return loadDataSet(unpackData(state, folder ? folder->path() : fs::path()), *model(), job);
}

DataSource Project::unpackData(const ProjectState& state, const fs::path& folder) const {
    if (!state.data) {
        fail("{}: the project has no data", path().string());
    }
    DataSource source = *state.data;
    if (const ProjectState saved = savedState(); state.embedData && saved.embedData && state.data == saved.data) {
        connection_->read([&](Database& database) { source = extractData(database, source, folder); });
    }
    for (const fs::path& file : filesOf(source)) {
        if (std::error_code ignored; !fs::exists(file, ignored)) {
            throw MissingData(file);
        }
    }
    return source;
}

} // namespace lutra
