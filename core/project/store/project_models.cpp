// The models of a project.

#include "core/project/store/connection.hpp"
#include "core/project/store/embedded_files.hpp"
#include "core/project/store/schema.hpp"
#include "core/project/store/upgrade.hpp"
#include "core/project/store/weights_table.hpp"

#include <algorithm>

namespace lutra {

const std::shared_ptr<const Model>& Project::Connection::modelAt(ModelNumber number) {
    if (!models.contains(number)) {
        models.emplace(number, std::make_shared<const Model>(importModel(embeddedModel(*database, number))));
    }
    return models.at(number);
}

ModelLookup Project::Connection::modelLookup() {
    return [this](ModelNumber number) -> const Model& { return *modelAt(number); };
}

ModelSource Project::modelSource() const {
    ModelSource source;
    connection_->read([&](Database& database) { source = embeddedModel(database, modelNumber_); });
    return source;
}

std::vector<StoredModel> Project::models() const {
    std::vector<StoredModel> stored;
    connection_->read([&](Database& database) {
        if (isFormat1(database)) {
            stored.push_back({firstModel, connection_->modelFileName, model_->hash});
            return;
        }
        database.query("SELECT model, name, hash FROM models ORDER BY model", {}, [&](const SqlRow& row) {
            stored.push_back({static_cast<ModelNumber>(row.integer(0)), row.text(1), parseHash(row.bytes(2))});
        });
    });
    return stored;
}

std::shared_ptr<Project> Project::withModel(ModelNumber number) const {
    if (const std::vector<StoredModel> stored = models();
        std::ranges::count(stored, number, &StoredModel::number) == 0) {
        fail("{}: the project has no model {}; its last is {}", path().string(), number, stored.size());
    }
    return std::shared_ptr<Project>(new Project(connection_, number));
}

std::shared_ptr<Project> Project::addModel(const ModelSource& source, const std::shared_ptr<const Model>& model) {
    const std::lock_guard lock(connection_->fileMutex);
    ModelNumber number = 0;
    connection_->write([&](Database& database) {
        const auto known = database.integer("SELECT model FROM models WHERE hash = ?", {toHex(model->hash)});
        number = static_cast<ModelNumber>(known ? *known : *database.integer("SELECT max(model) + 1 FROM models"));
        if (!known) {
            embedModel(database, number, source, *model);
        }
    });
    connection_->models.try_emplace(number, model);
    return withModel(number);
}

std::optional<Design> Project::lastDesign() const {
    std::optional<Design> last;
    connection_->read([&](Database& database) {
        const SqlValues key{std::int64_t{modelNumber_}};
        const auto config = isFormat1(database)
                                ? std::nullopt
                                : database.text("SELECT config FROM models WHERE model = ? AND config NOT NULL", key);
        if (!config) {
            return;
        }
        if (database.text("SELECT checksum FROM models WHERE model = ?", key) != checksumOf(*config)) {
            database.failDamaged(fmt::format("the design of its model {} has changed", modelNumber_));
        }
        last = designOfStoredConfig(database, *config, *model_);
    });
    return last;
}

void Project::setLastDesign(const Design& design) {
    connection_->write([&](Database& database) {
        const std::string config = storedConfigOf(database, design);
        database.run("UPDATE models SET config = ?, checksum = ? WHERE model = ?",
                     {config, checksumOf(config), std::int64_t{modelNumber_}});
    });
}

} // namespace lutra
