#include "core/project/store/schema.hpp"

#include "core/base/text.hpp"
#include "core/project/config/config_file.hpp"
#include "core/run/metrics/metrics.hpp"

#include <charconv>

namespace lutra {
namespace {

constexpr std::string_view tables = R"(
PRAGMA application_id = {id};
PRAGMA user_version = {version};
CREATE TABLE file (identity TEXT NOT NULL, revision INTEGER NOT NULL);
INSERT INTO file VALUES (hex(randomblob(16)), 0);
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE view_state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE embedded (
    role TEXT NOT NULL, position INTEGER NOT NULL, piece INTEGER NOT NULL, name TEXT NOT NULL, bytes BLOB NOT NULL,
    PRIMARY KEY (role, position, piece));
CREATE TABLE designs (design TEXT PRIMARY KEY, config TEXT NOT NULL);
CREATE TABLE marks (design TEXT PRIMARY KEY, name TEXT NOT NULL, pinned INTEGER NOT NULL);
CREATE TABLE sweeps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, kind TEXT NOT NULL, definition TEXT NOT NULL,
    data TEXT NOT NULL, points INTEGER NOT NULL, UNIQUE (kind, definition, data));
CREATE TABLE results (
    id INTEGER PRIMARY KEY AUTOINCREMENT, design TEXT NOT NULL, data TEXT NOT NULL, point TEXT NOT NULL, error TEXT,
    part TEXT, clock_ns REAL, area REAL, {figures}{metrics}, UNIQUE (design, data, point));
CREATE TABLE sweep_points (
    sweep INTEGER NOT NULL, position INTEGER NOT NULL, result INTEGER NOT NULL,
    PRIMARY KEY (sweep, position)) WITHOUT ROWID;
CREATE INDEX sweep_points_by_result ON sweep_points (result);
CREATE TABLE float_metrics (data TEXT NOT NULL, metric TEXT NOT NULL, value REAL, PRIMARY KEY (data, metric));
CREATE TABLE reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT, design TEXT NOT NULL, name TEXT NOT NULL, stage TEXT NOT NULL,
    {figures}, {estimates}, text TEXT NOT NULL);
CREATE TABLE cluster_jobs (folder TEXT PRIMARY KEY);
)";

} // namespace

void createTables(Database& database) {
    std::string metrics;
    for (const Metric& metric : allMetrics()) {
        metrics += fmt::format(", \"{}\" REAL", metric.id);
    }
    database.script(fmt::format(fmt::runtime(tables), fmt::arg("id", projectApplicationId),
                                fmt::arg("version", projectFormatVersion), fmt::arg("metrics", metrics),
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

std::string storeDesign(Database& database, const Design& design) {
    std::string key = toHex(hashOf(design));
    if (!database.integer("SELECT 1 FROM designs WHERE design = ?", {key})) {
        database.run("INSERT INTO designs VALUES (?, ?)", {key, toConfigText(design)});
    }
    return key;
}

} // namespace lutra
