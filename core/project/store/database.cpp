#include "core/project/store/database.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"

#include <sqlite3.h>

#include <array>
#include <cerrno>
#include <memory>
#include <unistd.h>

namespace lutra {
namespace fs = std::filesystem;
namespace {

/// An absolute path cannot be taken for a URI or for ":memory:".
std::string fileNameOf(const fs::path& path) {
    const std::u8string name = fs::absolute(path).u8string();
    return {name.begin(), name.end()};
}

int bindValue(sqlite3_stmt* statement, int position, const SqlValue& value) {
    return std::visit(Overloaded{[&](std::monostate) { return sqlite3_bind_null(statement, position); },
                                 [&](std::int64_t number) { return sqlite3_bind_int64(statement, position, number); },
                                 [&](double number) { return sqlite3_bind_double(statement, position, number); },
                                 [&](const std::string& text) {
                                     return sqlite3_bind_text64(statement, position, text.data(), text.size(),
                                                                SQLITE_STATIC, SQLITE_UTF8);
                                 },
                                 [&](const Blob& blob) {
                                     const char* bytes = blob.bytes.empty() ? "" : blob.bytes.data();
                                     return sqlite3_bind_blob64(statement, position, bytes, blob.bytes.size(),
                                                                SQLITE_STATIC);
                                 }},
                      value);
}

sqlite3_file* fileOf(sqlite3* handle) {
    sqlite3_file* file = nullptr;
    sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
    return file != nullptr && file->pMethods != nullptr ? file : nullptr;
}

/// As on Lustre that is mounted without locks, and on NFS without a lock service.
bool refusesLocks(sqlite3_file* file) {
    errno = 0;
    if (file->pMethods->xLock(file, SQLITE_LOCK_SHARED) == SQLITE_OK) {
        file->pMethods->xUnlock(file, SQLITE_LOCK_NONE);
        return false;
    }
    return errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP;
}

/// SQLite does not keep the system's error in one place: a failed commit leaves it with the file, or only in errno.
int systemErrorOf(sqlite3* handle) {
    const int last = errno;
    int ofFile = 0;
    sqlite3_file_control(handle, "main", SQLITE_FCNTL_LAST_ERRNO, &ofFile);
    const int ofConnection = sqlite3_system_errno(handle);
    return ofConnection != 0 ? ofConnection : ofFile != 0 ? ofFile : last;
}

std::string explain(int status, sqlite3* handle, int systemError) {
    const std::string system = std::generic_category().message(systemError);
    switch (status & 0xff) {
    case SQLITE_FULL:
        return "the disk is full; the file is as it was. Free some space, or save the project elsewhere";
    case SQLITE_IOERR:
        return fmt::format("the disk refused the work ({}); the file is as it was. Check its free space, your "
                           "quota and `ulimit -f`, or save the project elsewhere",
                           system);
    case SQLITE_READONLY:
        return status == SQLITE_READONLY_DBMOVED
                   ? "the file was moved or deleted while it was open; save the project under a new name"
                   : "the file or its folder is read-only; save the project elsewhere";
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
        return fmt::format("cannot be opened or written ({}); check that its folder exists and is not read-only",
                           system);
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return "another program keeps the file locked; try again when it has finished";
    default:
        return sqlite3_errmsg(handle);
    }
}

} // namespace

int SqlRow::columns() const {
    return sqlite3_column_count(statement_);
}

std::string_view SqlRow::nameOf(int column) const {
    return sqlite3_column_name(statement_, column);
}

bool SqlRow::isNull(int column) const {
    return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

std::int64_t SqlRow::integer(int column) const {
    return sqlite3_column_int64(statement_, column);
}

double SqlRow::real(int column) const {
    return sqlite3_column_double(statement_, column);
}

std::string_view SqlRow::bytes(int column) const {
    const void* data = sqlite3_column_blob(statement_, column);
    return {static_cast<const char*>(data), static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Database::Database(const fs::path& path, Mode mode, const fs::path& shownAs)
    : path_(fs::absolute(path)), name_((shownAs.empty() ? path : shownAs).string()) {
    open(mode, nullptr);
    const bool withoutLocks = refusesLocks(fileOf(handle_));
    if (withoutLocks) {
        sqlite3_close(handle_);
        open(mode, "unix-none");
    }
    needsFolderLock_ = mode == Mode::Open && (withoutLocks || hasLocalLocks(path_.parent_path()));
    sqlite3_extended_result_codes(handle_, 1);
    // Projects are passed around, so nothing in one may run by itself.
    sqlite3_db_config(handle_, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(handle_, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    sqlite3_db_config(handle_, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    setPatience();
}

void Database::open(Mode mode, const char* fileSystem) {
    const int flags = SQLITE_OPEN_READWRITE | (mode == Mode::Create ? SQLITE_OPEN_CREATE : 0);
    if (const int status = sqlite3_open_v2(fileNameOf(path_).c_str(), &handle_, flags, fileSystem);
        status != SQLITE_OK) {
        // After it fails to create a file SQLite tries to read it, and so reports only that there is none.
        const bool folderRefuses = mode == Mode::Create && access(path_.parent_path().c_str(), W_OK) != 0;
        const std::string cause = explain(status, handle_, folderRefuses ? errno : systemErrorOf(handle_));
        sqlite3_close(handle_);
        fail("{}: {}", name_, cause);
    }
}

Database::~Database() {
    for (const auto& [sql, statement] : statements_) {
        sqlite3_finalize(statement);
    }
    sqlite3_close(handle_);
}

std::optional<Database::Header> Database::peek(const fs::path& path) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) {
        return std::nullopt;
    }
    // Read through SQLite: closing a descriptor of our own would drop every lock that this process has on the file.
    sqlite3* handle = nullptr;
    std::array<char, 100> bytes{};
    const bool opened = sqlite3_open_v2(fileNameOf(path).c_str(), &handle, SQLITE_OPEN_READONLY, nullptr) == SQLITE_OK;
    sqlite3_file* file = opened ? fileOf(handle) : nullptr;
    const bool read = file != nullptr && file->pMethods->xRead(file, bytes.data(), sizeOf(bytes), 0) == SQLITE_OK;
    sqlite3_close(handle);
    if (!read || !std::string_view(bytes.data(), bytes.size()).starts_with("SQLite format 3")) {
        return std::nullopt;
    }
    const auto wordAt = [&](int offset) {
        std::uint32_t word = 0;
        for (int i = 0; i < 4; ++i) {
            word = word << 8 | static_cast<unsigned char>(bytes[offset + i]);
        }
        return word;
    };
    return Header{.applicationId = wordAt(68), .userVersion = wordAt(60)};
}

bool Database::isReadOnly() const {
    return sqlite3_db_readonly(handle_, "main") == 1;
}

void Database::setPatience(int milliseconds) {
    patience_ = std::chrono::milliseconds(milliseconds);
    sqlite3_busy_timeout(handle_, milliseconds);
}

void Database::script(const std::string& sql) {
    const auto lock = lockFolder(FolderLock::Purpose::Reading);
    execute(sql);
}

void Database::execute(const std::string& sql) {
    check(sqlite3_exec(handle_, sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::run(const std::string& sql, const SqlValues& values) {
    query(sql, values, [](const SqlRow&) {});
}

void Database::query(const std::string& sql, const SqlValues& values, const std::function<void(const SqlRow&)>& visit) {
    const auto lock = lockFolder(FolderLock::Purpose::Reading);
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared(sql), sqlite3_reset);
    for (int i = 0; i < sizeOf(values); ++i) {
        check(bindValue(statement.get(), i + 1, values[i]));
    }
    int status = SQLITE_OK;
    while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) {
        visit(SqlRow(statement.get()));
    }
    check(status);
}

std::optional<std::int64_t> Database::integer(const std::string& sql, const SqlValues& values) {
    std::optional<std::int64_t> found;
    query(sql, values, [&](const SqlRow& row) { found = row.integer(0); });
    return found;
}

std::optional<std::string> Database::text(const std::string& sql, const SqlValues& values) {
    std::optional<std::string> found;
    query(sql, values, [&](const SqlRow& row) { found = row.text(0); });
    return found;
}

void Database::copyFrom(Database& source) {
    const auto lock = lockFolder(FolderLock::Purpose::Writing);
    // Takes the source's lock first, so that a failure there is told under the source's name.
    source.read([&] {
        source.run("PRAGMA schema_version");
        sqlite3_backup* backup = sqlite3_backup_init(handle_, "main", source.handle_, "main");
        if (backup == nullptr) {
            fail("{}: {}", name_, sqlite3_errmsg(handle_));
        }
        const int status = sqlite3_backup_step(backup, -1);
        sqlite3_backup_finish(backup);
        check(status);
    });
}

void Database::failDamaged(std::string_view sign) const {
    throw DamagedFile(fmt::format("{}: the file is damaged or cut short ({}). If it was copied or moved after a crash, "
                                  "look where it came from for a file that ends in .lutra-journal: put beside it as "
                                  "{}-journal, that restores it. Otherwise restore it from a copy",
                                  name_, sign, fs::path(name_).filename().string()));
}

std::unique_ptr<FolderLock> Database::lockFolder(FolderLock::Purpose purpose) const {
    const bool inTransaction = sqlite3_get_autocommit(handle_) == 0;
    return needsFolderLock_ && !inTransaction ? std::make_unique<FolderLock>(path_, purpose, patience_) : nullptr;
}

void Database::transaction(FolderLock::Purpose purpose, const std::function<void()>& body) {
    const auto lock = lockFolder(purpose);
    execute(purpose == FolderLock::Purpose::Writing ? "BEGIN IMMEDIATE" : "BEGIN");
    try {
        body();
        execute("COMMIT");
    } catch (...) {
        // This fails harmlessly where SQLite has rolled back by itself.
        sqlite3_exec(handle_, "ROLLBACK", nullptr, nullptr, nullptr);
        throw;
    }
}

sqlite3_stmt* Database::prepared(const std::string& sql) {
    sqlite3_stmt*& statement = statements_[sql];
    if (statement == nullptr) {
        check(sqlite3_prepare_v2(handle_, sql.c_str(), -1, &statement, nullptr));
    }
    return statement;
}

void Database::check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_DONE) {
        return;
    }
    const int kind = status & 0xff;
    if (kind == SQLITE_CORRUPT || kind == SQLITE_NOTADB || kind == SQLITE_ERROR) {
        failDamaged(sqlite3_errmsg(handle_));
    }
    fail("{}: {}", name_, explain(status, handle_, systemErrorOf(handle_)));
}

std::string placeholders(std::size_t count) {
    return join(std::vector<std::string>(count, "?"), ", ");
}

} // namespace lutra
