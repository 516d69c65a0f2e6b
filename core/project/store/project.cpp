#include "core/project/store/project.hpp"

#include "core/model/anomaly_score.hpp"
#include "core/project/store/connection.hpp"
#include "core/project/store/embedded_files.hpp"
#include "core/project/store/pending_file.hpp"
#include "core/project/store/schema.hpp"
#include "core/project/store/state_folder.hpp"
#include "core/project/store/state_table.hpp"
#include "core/project/store/upgrade.hpp"
#include "core/project/store/weights_table.hpp"
#include "core/read/data/held_array.hpp"
#include "core/run/metrics/label_matching.hpp"

#include <unistd.h>
#include <utility>

namespace lutra {
namespace fs = std::filesystem;
namespace {

fs::path resolved(const fs::path& path) {
    std::error_code error;
    const fs::path whole = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? path : whole;
}

/// Writes the arrays that are in memory to files in `folder()`. As those will not last, the state then embeds its data.
template <typename Folder>
void giveFilesToHeldArrays(ProjectState& state, const Folder& folder) {
    for (ArraySource* array : state.data ? arraysOf(*state.data) : std::vector<ArraySource*>()) {
        if (array->held) {
            *array = writeHeld(*array, folder());
            state.embedData = true;
        }
    }
}

/// The same in a temporary folder, which goes with the result.
[[nodiscard]] std::unique_ptr<PrivateFolder> lendFilesToHeldArrays(ProjectState& state) {
    std::unique_ptr<PrivateFolder> folder;
    giveFilesToHeldArrays(state, [&] {
        folder = folder ? std::move(folder) : std::make_unique<PrivateFolder>();
        return folder->path();
    });
    return folder;
}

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

bool hasResults(Database& database) {
    return database.integer("SELECT EXISTS (SELECT 1 FROM sweeps) OR EXISTS (SELECT 1 FROM reports)") == 1;
}

/// Cuts each absolute path in a text down to its last name.
std::string withoutFolders(std::string_view text) {
    constexpr std::string_view borders = " \t\r\n\"'=<>(){}[]|,;";
    std::string kept;
    while (!text.empty()) {
        const std::string_view word = text.substr(0, text.find_first_of(borders));
        const std::size_t lastSlash = word.rfind('/');
        const bool isPath = (word.starts_with('/') || word.starts_with("../")) && lastSlash > 0;
        const std::size_t length = std::min(word.size() + 1, text.size());
        kept += text.substr(0, length).substr(isPath ? lastSlash + 1 : 0);
        text.remove_prefix(length);
    }
    return kept;
}

void forgetFolders(Database& database) {
    database.script("DELETE FROM cluster_jobs; DELETE FROM view_state");
    std::vector<SqlValues> reports;
    database.query("SELECT name, text, id FROM reports", {}, [&](const SqlRow& row) {
        reports.push_back({fs::path(row.text(0)).filename().string(), withoutFolders(row.bytes(1)), row.integer(2)});
    });
    for (const SqlValues& report : reports) {
        database.run("UPDATE reports SET name = ?, text = ? WHERE id = ?", report);
    }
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

Project::Connection::~Connection() {
    database.reset();
    // A program that has only looked into another's draft has no note, and must leave the draft alone.
    if (draft && note) {
        removeDatabase(path);
    }
}

void Project::Connection::attach(const fs::path& file) {
    auto opened = std::make_unique<Database>(file, Database::Mode::Open);
    opened->flushEveryCommit();
    // What is deleted must not travel on in the file's free pages.
    opened->script("PRAGMA secure_delete = ON");
    std::string fileIdentity = opened->text("SELECT identity FROM file").value_or("");
    std::string fileName = opened->text("SELECT name FROM embedded WHERE role = 'model' AND position = 0").value_or("");
    revision = revisionOf(*opened);
    const bool withResults = hasResults(*opened);
    database = std::move(opened);
    const std::lock_guard lock(factsMutex);
    path = file;
    identity = std::move(fileIdentity);
    modelFileName = std::move(fileName);
    holdsResults = withResults;
    // SQLite needs to make a journal beside the file.
    readOnly = database->isReadOnly() || access(file.parent_path().c_str(), W_OK) != 0;
}

RecoveryNote& Project::Connection::recoveryNote() {
    if (!note) {
        const std::lock_guard lock(factsMutex);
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
    bool withResults = false;
    database->write([&] {
        requireIdentity(*database, identity, path);
        upgradeIfOld(*database, modelLookup(), path);
        body(*database);
        withResults = hasResults(*database);
    });
    const std::lock_guard factsLock(factsMutex);
    holdsResults = withResults;
}

void Project::Connection::copyInto(Database& copy, const std::function<void()>& change) {
    copy.copyFrom(*database);
    copy.script("PRAGMA secure_delete = ON");
    copy.write([&] {
        requireIdentity(copy, identity, path);
        upgradeIfOld(copy, modelLookup(), path);
        change();
        dropUnusedWeights(copy);
        copy.run("UPDATE file SET identity = hex(randomblob(16))");
    });
}

Design Project::Connection::designAt(const std::string& key) {
    const std::optional<std::string> config = database->text("SELECT config FROM designs WHERE design = ?", {key});
    if (!config) {
        fail("{}: the project holds no design {}", path.string(), key);
    }
    if (isFormat1(*database)) {
        return format1Design(*config, *modelAt(firstModel));
    }
    if (database->text("SELECT checksum FROM designs WHERE design = ?", {key}) != checksumOf(key + *config)) {
        database->failDamaged(fmt::format("its design {} has changed", key));
    }
    const std::int64_t number = *database->integer("SELECT model FROM designs WHERE design = ?", {key});
    return designOfStoredConfig(*database, *config, *modelAt(static_cast<ModelNumber>(number)));
}

Project::Project(std::shared_ptr<Connection> connection, ModelNumber number)
    : connection_(std::move(connection)), modelNumber_(number) {
    connection_->read([&](Database&) { model_ = connection_->modelAt(number); });
}

std::shared_ptr<Project> Project::create(const fs::path& path, const ModelSource& source,
                                         std::shared_ptr<const Model> model, ProjectState state) {
    const fs::path file = resolved(path);
    state.model = firstModel;
    const auto lent = lendFilesToHeldArrays(state);
    {
        PendingFile pending(file);
        Database& database = pending.database();
        database.write([&] {
            createTables(database);
            embedModel(database, firstModel, source, *model);
            updateEmbeddedData(database, {}, state, file);
            writeState(database, state, file);
        });
        pending.publishAsNew();
    }
    auto connection = std::make_shared<Connection>();
    connection->models[firstModel] = std::move(model);
    connection->saved = state;
    connection->attach(file);
    return std::shared_ptr<Project>(new Project(std::move(connection), firstModel));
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
    auto connection = std::make_shared<Connection>();
    connection->attach(resolved(path));
    try {
        connection->read([&](Database& database) {
            connection->revision = revisionOf(database);
            connection->saved = readState(database, connection->modelLookup(), connection->path);
        });
    } catch (const DamagedFile&) {
        throw;
    } catch (const Error& error) {
        fail("{}: the project cannot be opened: {}", path.string(), error.what());
    }
    connection->draft = connection->path.parent_path() == resolved(draftFolder());
    return std::shared_ptr<Project>(new Project(connection, connection->saved.model));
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

bool Project::holdsResults() const {
    const std::lock_guard lock(connection_->factsMutex);
    return connection_->holdsResults;
}

ProjectState Project::savedState() const {
    const std::lock_guard lock(connection_->factsMutex);
    return connection_->saved;
}

Notices Project::save(const ProjectState& wanted, Overwrite overwrite) {
    ProjectState state = wanted;
    const auto lent = lendFilesToHeldArrays(state);
    Connection& self = *connection_;
    const std::lock_guard fileLock(self.fileMutex);
    std::int64_t revision = 0;
    Notices notices;
    self.write([&](Database& database) {
        if (revisionOf(database) != self.revision && overwrite == Overwrite::No) {
            throw SavedElsewhere(fmt::format("{}: another program has saved this project since it was opened here; "
                                             "save it under another name to keep both",
                                             self.path.string()));
        }
        notices = updateEmbeddedData(database, self.saved, state, self.path);
        writeState(database, state, self.path);
        dropUnusedWeights(database);
        database.run("UPDATE file SET revision = revision + 1");
        revision = revisionOf(database);
    });
    self.revision = revision;
    {
        const std::lock_guard lock(self.factsMutex);
        self.saved = state;
    }
    if (std::unique_lock noteLock(self.noteMutex); self.note) {
        noteLock.unlock();
        keepUnsaved(state);
    }
    return notices;
}

Notices Project::saveAs(const fs::path& path, const ProjectState& wanted) {
    ProjectState state = wanted;
    const auto lent = lendFilesToHeldArrays(state);
    Connection& self = *connection_;
    const std::lock_guard fileLock(self.fileMutex);
    const fs::path file = resolved(path);
    const fs::path previous = self.path;
    if (std::error_code ignored; fs::equivalent(file, previous, ignored)) {
        return save(state, Overwrite::Yes);
    }
    refuseReplacingData(file, state);
    Notices notices;
    {
        PendingFile pending(file);
        Database& copy = pending.database();
        self.copyInto(copy, [&] {
            notices = updateEmbeddedData(copy, self.saved, state, file);
            writeState(copy, state, file);
        });
        pending.publishReplacing();
    }
    const std::lock_guard noteLock(self.noteMutex);
    self.attach(file);
    if (isDraft()) {
        removeDatabase(previous);
    }
    self.note.reset();
    const std::lock_guard lock(self.factsMutex);
    self.draft = false;
    self.saved = state;
    return notices;
}

void Project::writeWholeCopy(const fs::path& path, ProjectState state) const {
    Connection& self = *connection_;
    const std::lock_guard fileLock(self.fileMutex);
    const fs::path file = resolved(path);
    if (std::error_code ignored; fs::equivalent(file, self.path, ignored)) {
        fail("{}: this is the project itself; choose another name for its copy", file.string());
    }
    refuseReplacingData(file, state);
    const auto lent = lendFilesToHeldArrays(state);
    state.embedData = state.data.has_value();
    // What the copy drops stays in this project, and so need not be kept beside the copy.
    const PrivateFolder dropped;
    PendingFile pending(file);
    Database& copy = pending.database();
    self.copyInto(copy, [&] {
        updateEmbeddedData(copy, self.saved, state, dropped.path() / file.filename());
        writeState(copy, state, file);
        forgetFolders(copy);
    });
    // Older free pages may still hold paths.
    copy.script("VACUUM");
    pending.publishReplacing();
}

bool Project::keepUnsaved(const ProjectState& state) {
    const std::lock_guard lock(connection_->noteMutex);
    if (state == savedState() && !isDraft()) {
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
    std::optional<ProjectState> state;
    connection_->read([&](Database&) {
        const std::lock_guard lock(connection_->noteMutex);
        state = connection_->recoveryNote().adoptAbandoned(connection_->modelLookup(), savedState());
    });
    return state;
}

DataSet Project::loadData(const ProjectState& state, const Job& job) const {
    std::optional<PrivateFolder> folder;
    if (savedState().embedData) {
        folder.emplace();
    }
    return loadDataSet(unpackData(state, folder ? folder->path() : fs::path()), *scoredModel(model(), state.design),
                       job);
}

DataSource Project::unpackData(const ProjectState& state, const fs::path& folder) const {
    if (!state.data) {
        fail("{}: the project has no data", path().string());
    }
    DataSource source = *state.data;
    if (!folder.empty()) {
        ProjectState wanted = state;
        giveFilesToHeldArrays(wanted, [&] { return folder; });
        connection_->read([&](Database& database) { source = extractData(database, savedState(), wanted, folder); });
    }
    for (const fs::path& file : filesOf(source)) {
        if (std::error_code ignored; !fs::exists(file, ignored)) {
            throw MissingData(file);
        }
    }
    return source;
}

} // namespace lutra
