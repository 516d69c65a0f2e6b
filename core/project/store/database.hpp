#pragma once

#include "core/base/error.hpp"
#include "core/project/store/folder_lock.hpp"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace lutra {

/// The file is no database, or is broken.
class DamagedFile : public Error {
public:
    using Error::Error;
};

struct Blob {
    std::string_view bytes;
};
using SqlValue = std::variant<std::monostate, std::int64_t, double, std::string, Blob>;
using SqlValues = std::vector<SqlValue>;

/// One row of an answer, valid during the call that it is handed to.
class SqlRow {
public:
    explicit SqlRow(sqlite3_stmt* statement) : statement_(statement) {}

    int columns() const;
    std::string_view nameOf(int column) const;
    bool isNull(int column) const;
    std::int64_t integer(int column) const;
    double real(int column) const;
    std::string_view bytes(int column) const;
    std::string text(int column) const { return std::string(bytes(column)); }

private:
    sqlite3_stmt* statement_;
};

/// A connection to a SQLite file, for one thread at a time. Failures are Errors that name the file and the remedy.
/// Where the file system's locks do not keep machines apart, a FolderLock does.
class Database {
public:
    /// A file that is created is taken to be private to this connection.
    enum class Mode { Open, Create };
    struct Header {
        std::uint32_t applicationId = 0;
        std::uint32_t userVersion = 0;
    };

    /// Messages speak of `shownAs`, if it is given.
    Database(const std::filesystem::path& path, Mode mode, const std::filesystem::path& shownAs = {});
    ~Database();
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;

    /// Reads a file's first bytes, and neither locks nor repairs it. Nothing if it is no SQLite file.
    static std::optional<Header> peek(const std::filesystem::path& path);

    bool isReadOnly() const;
    /// How long to wait for another connection's lock.
    void setPatience(int milliseconds = 20000);
    /// Makes a commit outlast a power cut that follows at once, for which the journal's removal must reach the disk.
    void flushEveryCommit() { script("PRAGMA synchronous = EXTRA"); }

    /// Runs statements without parameters.
    void script(const std::string& sql);
    void run(const std::string& sql, const SqlValues& values = {});
    void query(const std::string& sql, const SqlValues& values, const std::function<void(const SqlRow&)>& visit);
    /// The first column of the last row, if there is a row.
    std::optional<std::int64_t> integer(const std::string& sql, const SqlValues& values = {});
    std::optional<std::string> text(const std::string& sql, const SqlValues& values = {});

    /// Runs `body` as one transaction, which an exception rolls back.
    void write(const std::function<void()>& body) { transaction(FolderLock::Purpose::Writing, body); }
    /// Lets `body` see one state of the file throughout.
    void read(const std::function<void()>& body) { transaction(FolderLock::Purpose::Reading, body); }
    /// Replaces the whole content by another database's, as one transaction.
    void copyFrom(Database& source);

    /// Throws DamagedFile, with the remedies.
    [[noreturn]] void failDamaged(std::string_view sign) const;

private:
    void open(Mode mode, const char* fileSystem);
    /// Null if none is needed, or a transaction holds it already.
    std::unique_ptr<FolderLock> lockFolder(FolderLock::Purpose purpose) const;
    void transaction(FolderLock::Purpose purpose, const std::function<void()>& body);
    void execute(const std::string& sql);
    sqlite3_stmt* prepared(const std::string& sql);
    void check(int status) const;

    sqlite3* handle_ = nullptr;
    std::filesystem::path path_;
    std::string name_;
    bool needsFolderLock_ = false;
    std::chrono::milliseconds patience_{};
    std::map<std::string, sqlite3_stmt*> statements_;
};

/// "?, ?, ?" for a count of 3.
std::string placeholders(std::size_t count);

} // namespace lutra
