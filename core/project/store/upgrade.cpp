#include "core/project/store/upgrade.hpp"

#include "core/base/text.hpp"
#include "core/project/config/config_file.hpp"
#include "core/project/store/embedded_files.hpp"
#include "core/project/store/format_1.hpp"
#include "core/project/store/schema.hpp"
#include "core/project/store/state_table.hpp"
#include "core/read/containers/json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace lutra {
namespace {

/// Makes a table anew with `engine` and `model` among its keys. Its rows keep their numbers, and its columns their
/// order.
void addEngine(Database& database, const std::string& table) {
    const std::vector<std::string> columns = quotedColumns(database, table);
    const std::int64_t lastId = database.integer("SELECT seq FROM sqlite_sequence WHERE name = ?", {table}).value_or(0);
    database.script(fmt::format("CREATE TEMP TABLE old AS SELECT * FROM {0}; DROP TABLE {0}", table));
    createTables(database);
    const std::vector<std::string> declared = quotedColumns(database, table);
    for (const std::string& column : columns) {
        if (std::ranges::find(declared, column) == declared.end()) {
            database.script(fmt::format("ALTER TABLE {} ADD COLUMN {}", table, column));
        }
    }
    database.script(fmt::format("INSERT INTO {0} ({1}, engine) SELECT {1}, {2} FROM old; DROP TABLE old", table,
                                join(columns, ", "), format1Engine));
    database.run("UPDATE sqlite_sequence SET seq = ? WHERE name = ?", {lastId, table});
}

std::vector<std::pair<std::string, std::string>> pairsOf(Database& database, const std::string& sql) {
    std::vector<std::pair<std::string, std::string>> pairs;
    database.query(sql, {}, [&](const SqlRow& row) { pairs.emplace_back(row.text(0), row.text(1)); });
    return pairs;
}

} // namespace

bool isFormat1(Database& database) {
    return database.integer("PRAGMA user_version") <= 1;
}

std::string engineColumn(Database& database) {
    return isFormat1(database) ? std::to_string(format1Engine) : "engine";
}

std::string modelColumn(Database& database) {
    return isFormat1(database) ? std::to_string(firstModel) : "model";
}

Design format1Design(std::string_view config, const Model& model) {
    return withFormat1Defaults(parseConfig(config, model).design);
}

std::string format1Definition(const std::string& definition, const Model& model) {
    Json json = Json::parse(definition, nullptr, false);
    if (!json.contains("base")) {
        return definition;
    }
    json["base"] = parseJson(toConfigText(format1Design(json["base"].dump(), model)));
    return json.dump();
}

void upgradeIfOld(Database& database, const ModelLookup& models, const std::filesystem::path& project) {
    if (!isFormat1(database)) {
        return;
    }
    const Model& model = models(firstModel);
    const ProjectState state = readState(database, models, project);
    const auto designs = pairsOf(database, "SELECT design, config FROM designs");
    database.script("DROP TABLE designs");
    for (const char* table : {"sweeps", "results", "float_metrics", "reports"}) {
        addEngine(database, table);
    }
    for (const auto& [key, config] : designs) {
        insertDesign(database, key, format1Design(config, model), firstModel);
    }
    for (const auto& [id, definition] : pairsOf(database, "SELECT id, definition FROM sweeps")) {
        database.run("UPDATE sweeps SET definition = ? WHERE id = ?", {format1Definition(definition, model), id});
    }
    addChecksums(database);
    listModel(database, firstModel, model);
    writeState(database, state, project);
}

} // namespace lutra
