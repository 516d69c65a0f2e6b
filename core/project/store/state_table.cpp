#include "core/project/store/state_table.hpp"

#include "core/base/text.hpp"
#include "core/project/store/embedded_files.hpp"
#include "core/project/store/schema.hpp"
#include "core/project/store/upgrade.hpp"
#include "core/project/store/weights_table.hpp"

#include <array>

namespace lutra {
namespace fs = std::filesystem;
namespace {

constexpr std::array optionalArrays{std::pair(".labels", &DataSource::labels),
                                    std::pair(".targets", &DataSource::targets),
                                    std::pair(".event_weights", &DataSource::eventWeights)};

void putArray(StateFields& fields, const std::string& key, const ArraySource& array, const fs::path& folder) {
    std::error_code ignored;
    const fs::path whole = fs::absolute(array.path, ignored);
    // Only the folder is resolved: a link beside the project moves with it.
    const fs::path resolved = fs::weakly_canonical(whole.parent_path(), ignored) / whole.filename();
    fields[key + ".path"] = resolved.lexically_proximate(folder).generic_string();
    fields[key + ".absolute_path"] = whole.generic_string();
    fields[key + ".selector"] = array.selector;
}

/// The relative path finds data that moved with the project, and the absolute one data that stayed behind.
std::optional<ArraySource> takeArray(StateFields& fields, const std::string& key, const fs::path& folder) {
    if (!fields.contains(key + ".path")) {
        return std::nullopt;
    }
    std::error_code ignored;
    const fs::path beside = (folder / fields[key + ".path"]).lexically_normal();
    const fs::path original = fields[key + ".absolute_path"];
    const bool stayed = fs::exists(beside, ignored)
                            ? fs::equivalent(beside.parent_path(), original.parent_path(), ignored)
                            : fs::exists(original, ignored);
    return ArraySource{stayed ? original : beside, fields[key + ".selector"]};
}

/// Where the keys of a data source's part start.
std::string keyOfPart(std::size_t part) {
    return part == 0 ? "data" : fmt::format("data.more.{}", part - 1);
}

void putPart(StateFields& fields, const std::string& key, const DataSource& part, const fs::path& folder) {
    for (std::size_t i = 0; i < part.inputs.size(); ++i) {
        putArray(fields, fmt::format("{}.input.{}", key, i), part.inputs[i], folder);
    }
    for (const auto& [name, member] : optionalArrays) {
        if (part.*member) {
            putArray(fields, key + name, *(part.*member), folder);
        }
    }
    if (!part.fileLabel.empty()) {
        fields[key + ".file_label"] = part.fileLabel;
    }
    if (part.fileWeight != 1) {
        fields[key + ".file_weight"] = fmt::format("{}", part.fileWeight);
    }
}

DataSource takePart(StateFields& fields, const std::string& key, const fs::path& folder) {
    DataSource part;
    while (const auto input = takeArray(fields, fmt::format("{}.input.{}", key, part.inputs.size()), folder)) {
        part.inputs.push_back(*input);
    }
    for (const auto& [name, member] : optionalArrays) {
        part.*member = takeArray(fields, key + name, folder);
    }
    part.fileLabel = fields[key + ".file_label"];
    part.fileWeight = parseReal(fields[key + ".file_weight"]).value_or(1);
    return part;
}

} // namespace

StateFields fieldsOf(const DataSource& data, const fs::path& folder) {
    StateFields fields;
    for (std::size_t part = 0; part <= data.more.size(); ++part) {
        putPart(fields, keyOfPart(part), part == 0 ? data : data.more[part - 1], folder);
    }
    for (std::size_t i = 0; i < data.classNames.size(); ++i) {
        fields[fmt::format("data.class.{}", i)] = data.classNames[i];
    }
    if (data.output) {
        fields["data.output"] = std::to_string(*data.output);
    }
    fields["data.random.samples"] = std::to_string(data.random.samples);
    fields["data.random.seed"] = std::to_string(data.random.seed);
    return fields;
}

DataSource dataSourceFrom(StateFields fields, const fs::path& folder) {
    const auto number = [&](const std::string& key) { return static_cast<int>(parseInteger(fields[key]).value_or(0)); };
    DataSource data = takePart(fields, keyOfPart(0), folder);
    for (std::size_t part = 1; fields.contains(keyOfPart(part) + ".input.0.path"); ++part) {
        data.more.push_back(takePart(fields, keyOfPart(part), folder));
    }
    while (const auto name = fields.extract(fmt::format("data.class.{}", data.classNames.size()))) {
        data.classNames.push_back(name.mapped());
    }
    if (fields.contains("data.output")) {
        data.output = number("data.output");
    }
    data.random = {number("data.random.samples"), number("data.random.seed")};
    return data;
}

void writeState(Database& database, const ProjectState& state, const fs::path& project) {
    const std::string design = storedConfigOf(database, state.design);
    StateFields fields{{"design", design},
                       {"design_checksum", checksumOf(design)},
                       {"budget", toString(state.budget)},
                       {"headline_metric", state.headlineMetric},
                       {"working_point", toString(state.workingPoint)},
                       {"data_hash", toHex(state.dataHash)},
                       {"embed_data", state.embedData ? "1" : "0"},
                       {"export.name", state.exportOptions.name},
                       {"export.cms_wrapper", state.exportOptions.hasCmsWrapper ? "1" : "0"},
                       {"model", std::to_string(state.model)}};
    const fs::path folder = project.parent_path();
    if (state.data) {
        fields.merge(fieldsOf(state.embedData ? gatheredIn(folder, *state.data) : *state.data, folder));
    }
    database.run("DELETE FROM state");
    for (const auto& [key, value] : fields) {
        if (!state.embedData || !key.ends_with(".absolute_path")) {
            database.run("INSERT INTO state VALUES (?, ?)", {key, value});
        }
    }
}

ProjectState readState(Database& database, const ModelLookup& models, const fs::path& project) {
    StateFields fields;
    database.query("SELECT key, value FROM state", {}, [&](const SqlRow& row) { fields[row.text(0)] = row.text(1); });
    const std::string& design = fields["design"];
    const bool isOld = isFormat1(database);
    if (!isOld && checksumOf(design) != fields["design_checksum"]) {
        database.failDamaged("its design has changed");
    }
    const auto number = static_cast<ModelNumber>(parseInteger(fields["model"]).value_or(firstModel));
    const Model& model = models(number);
    ProjectState state{.design = isOld ? format1Design(design, model) : designOfStoredConfig(database, design, model),
                       .budget = parseBudget(fields["budget"]),
                       .headlineMetric = fields["headline_metric"],
                       .dataHash = parseHash(fields["data_hash"]),
                       .embedData = fields["embed_data"] == "1",
                       .exportOptions = {fields["export.name"], fields["export.cms_wrapper"] == "1"},
                       .model = number};
    if (fields.contains("working_point")) {
        state.workingPoint = parseWorkingPoint(fields["working_point"]);
    }
    if (fields.contains("data.random.seed")) {
        const bool byName = state.embedData && !isOld;
        state.data = dataSourceFrom(fields, byName ? unpackingFolder(project, state.dataHash) : project.parent_path());
    }
    return state;
}

} // namespace lutra
