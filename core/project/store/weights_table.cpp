#include "core/project/store/weights_table.hpp"

#include "core/project/config/config_file.hpp"
#include "core/project/store/schema.hpp"

namespace lutra {
namespace {

bool holdsWeights(Database& database) {
    return database.integer("SELECT 1 FROM sqlite_master WHERE name = 'weights'").has_value();
}

} // namespace

void storeWeights(Database& database, const OwnWeights& weights) {
    database.script("CREATE TABLE IF NOT EXISTS weights "
                    "(weights TEXT PRIMARY KEY, config TEXT NOT NULL, checksum TEXT NOT NULL)");
    const std::string key = toHex(weights.hash());
    if (!database.integer("SELECT 1 FROM weights WHERE weights = ?", {key})) {
        const std::string config = toText(weights);
        database.run("INSERT INTO weights VALUES (?, ?, ?)", {key, config, checksumOf(key + config)});
    }
}

std::optional<OwnWeights> weightsNamedIn(Database& database, const std::string& text) {
    std::optional<OwnWeights> weights;
    if (holdsWeights(database)) {
        database.query(R"(SELECT weights, config, checksum FROM weights WHERE instr(?, '"' || weights || '"'))", {text},
                       [&](const SqlRow& row) {
                           if (checksumOf(row.text(0) + row.text(1)) != row.bytes(2)) {
                               database.failDamaged(fmt::format("its weights {} have changed", row.text(0)));
                           }
                           weights = parseOwnWeights(row.bytes(1));
                       });
    }
    return weights;
}

void dropUnusedWeights(Database& database) {
    if (holdsWeights(database)) {
        database.script("DELETE FROM weights WHERE NOT EXISTS (SELECT 1 FROM state WHERE instr(value, weights)) "
                        "AND NOT EXISTS (SELECT 1 FROM sweeps WHERE instr(definition, weights)) "
                        "AND NOT EXISTS (SELECT 1 FROM models WHERE instr(models.config, weights)) "
                        "AND NOT EXISTS (SELECT 1 FROM designs WHERE instr(designs.config, weights))");
    }
}

std::string storedConfigOf(Database& database, const Design& design) {
    if (design.weights()) {
        storeWeights(database, *design.weights());
    }
    return toConfigText(design, ConfigSyntax::Json, WeightsAs::Name);
}

Design designOfStoredConfig(Database& database, const std::string& config, const Model& model) {
    return parseConfig(config, model, weightsNamedIn(database, config)).design;
}

} // namespace lutra
