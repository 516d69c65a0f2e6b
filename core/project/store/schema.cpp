#include "core/project/store/schema.hpp"

#include "core/base/text.hpp"
#include "core/project/store/weights_table.hpp"
#include "core/run/metrics/metrics.hpp"

#include <charconv>

namespace lutra {
namespace {

constexpr std::string_view tables = R"(
PRAGMA application_id = {id};
PRAGMA user_version = {version};
CREATE TABLE IF NOT EXISTS file (identity TEXT NOT NULL, revision INTEGER NOT NULL);
INSERT INTO file SELECT hex(randomblob(16)), 0 WHERE NOT EXISTS (SELECT 1 FROM file);
CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS view_state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS embedded (
    role TEXT NOT NULL, position INTEGER NOT NULL, piece INTEGER NOT NULL, name TEXT NOT NULL, bytes BLOB NOT NULL,
    PRIMARY KEY (role, position, piece));
CREATE TABLE IF NOT EXISTS checksums (
    role TEXT NOT NULL, position INTEGER NOT NULL, checksum TEXT NOT NULL, PRIMARY KEY (role, position));
CREATE TABLE IF NOT EXISTS models (
    model INTEGER PRIMARY KEY, name TEXT NOT NULL, hash TEXT NOT NULL UNIQUE, config TEXT, checksum TEXT);
CREATE TABLE IF NOT EXISTS designs (design TEXT PRIMARY KEY, config TEXT NOT NULL, checksum TEXT NOT NULL, {model});
CREATE TABLE IF NOT EXISTS marks (design TEXT PRIMARY KEY, name TEXT NOT NULL, pinned INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS sweeps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, kind TEXT NOT NULL, definition TEXT NOT NULL,
    data TEXT NOT NULL, points INTEGER NOT NULL, engine INTEGER NOT NULL, {model},
    UNIQUE (kind, definition, data, engine, model));
CREATE TABLE IF NOT EXISTS results (
    id INTEGER PRIMARY KEY AUTOINCREMENT, design TEXT NOT NULL, data TEXT NOT NULL, point TEXT NOT NULL, error TEXT,
    part TEXT, clock_ns REAL, area REAL, {figures}{metrics}, engine INTEGER NOT NULL, {model},
    UNIQUE (design, data, engine, model, point));
CREATE TABLE IF NOT EXISTS sweep_points (
    sweep INTEGER NOT NULL, position INTEGER NOT NULL, result INTEGER NOT NULL,
    PRIMARY KEY (sweep, position)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS sweep_points_by_result ON sweep_points (result);
CREATE TABLE IF NOT EXISTS float_metrics (
    data TEXT NOT NULL, metric TEXT NOT NULL, value REAL, engine INTEGER NOT NULL, {model},
    PRIMARY KEY (data, engine, model, metric));
CREATE TABLE IF NOT EXISTS reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT, design TEXT NOT NULL, name TEXT NOT NULL, stage TEXT NOT NULL,
    {figures}, {estimates}, text TEXT NOT NULL, engine INTEGER NOT NULL, {model});
CREATE TABLE IF NOT EXISTS cluster_jobs (folder TEXT PRIMARY KEY);
)";

} // namespace

void createTables(Database& database) {
    std::string metrics;
    for (const Metric& metric : allMetrics()) {
        metrics += fmt::format(", \"{}\" REAL", metric.id);
    }
    database.script(fmt::format(fmt::runtime(tables), fmt::arg("id", projectApplicationId),
                                fmt::arg("version", projectFormatVersion), fmt::arg("metrics", metrics),
                                fmt::arg("model", fmt::format("model INTEGER NOT NULL DEFAULT {}", firstModel)),
                                fmt::arg("figures", figureColumns("", " INTEGER")),
                                fmt::arg("estimates", figureColumns("estimated_", " INTEGER"))));
}

void requireReadableProject(const std::filesystem::path& path) {
    std::error_code error;
    if (!std::filesystem::exists(path, error)) {
        fail("{}: cannot be read: {}", path.string(), error ? error.message() : "there is no such file");
    }
    const std::optional<Database::Header> header = Database::peek(path);
    if (!header || header->applicationId != projectApplicationId) {
        fail("{}: this is not a Lutra project, or it may not be read", path.string());
    }
    requireKnownFormat(header->userVersion, path);
}

void requireKnownFormat(std::int64_t version, const std::filesystem::path& path) {
    if (version > projectFormatVersion) {
        fail("{}: a newer Lutra saved this project (format {}, and this one reads up to {}); update Lutra to open it",
             path.string(), version, projectFormatVersion);
    }
}

Hash parseHash(std::string_view text) {
    Hash hash = 0;
    std::from_chars(text.data(), text.data() + text.size(), hash, 16);
    return hash;
}

std::string figureColumns(std::string_view prefix, std::string_view suffix) {
    std::vector<std::string> columns;
    for (const Figure figure : allFigures) {
        columns.push_back(fmt::format("{}{}{}", prefix, nameOf(figure), suffix));
    }
    return join(columns, ", ");
}

std::vector<std::string> quotedColumns(Database& database, const std::string& table) {
    std::vector<std::string> names;
    database.query(R"(SELECT printf('"%w"', name) FROM pragma_table_info(?))", {table},
                   [&](const SqlRow& row) { names.push_back(row.text(0)); });
    return names;
}

std::string checksumOf(std::string_view text) {
    return toHex(Hasher().add(text).value());
}

void insertDesign(Database& database, const std::string& key, const Design& design, ModelNumber model) {
    const std::string config = storedConfigOf(database, design);
    database.run("INSERT INTO designs VALUES (?, ?, ?, ?)",
                 {key, config, checksumOf(key + config), std::int64_t{model}});
}

std::string storeDesign(Database& database, const Design& design, ModelNumber model) {
    std::string key = toHex(hashOf(design));
    if (!database.integer("SELECT 1 FROM designs WHERE design = ?", {key})) {
        insertDesign(database, key, design, model);
    }
    return key;
}

} // namespace lutra
