#include "core/project/config/config_settled.hpp"

#include "core/project/config/vocabulary.hpp"

namespace lutra::config {
namespace {

constexpr const char* settledKey = "Settled";

void readSettledSection(const ConfigTree& section, const Scope& scope, Design& design) {
    for (const ConfigTree& entry : section.entries()) {
        const Knob& knob = knobOf(entry.key);
        const Setting value = parseSetting(entry.key, entry.scalar());
        const bool isValueType = knob.holds == Knob::Holds::Values && std::holds_alternative<FixedType>(value);
        const bool canBeSettled = scope.level == Scope::Level::Model
                                      ? isValueType && entry.key == knobs::result
                                      : isValueType || knob.name == knobs::tableSize || knob.name == knobs::tableForm;
        if (!canBeSettled) {
            fail("{}: '{}' is never settled to '{}'; give it as an ordinary setting", section.key, entry.key,
                 entry.text);
        }
        design.settle(scope, entry.key, value);
    }
}

Design settledIn(const ConfigTree& settled, const Model& model) {
    Design design;
    for (const ConfigTree& part : settled.entries()) {
        if (part.key == "Model") {
            readSettledSection(part, Scope::model(), design);
        } else if (part.key == "LayerName") {
            for (const ConfigTree& layer : part.entries()) {
                if (model.find(layer.key) == noLayer) {
                    fail("the model has no layer '{}'", layer.key);
                }
                readSettledSection(layer, Scope::layer(layer.key), design);
            }
        } else {
            fail("it holds Model and LayerName, not '{}'", part.key);
        }
    }
    return design;
}

} // namespace

void writeSettled(ConfigTree& file, const Design& design) {
    for (const auto& [key, value] : design.settled()) {
        ConfigTree& settled = file[settledKey];
        ConfigTree& section =
            key.scope.level == Scope::Level::Model ? settled["Model"] : settled["LayerName"][key.scope.name];
        section[key.knob].setSetting(value);
    }
}

std::optional<ConfigTree> takeSettled(ConfigTree& file) {
    const bool isLutras = file.kind == ConfigTree::Kind::Map && file.find(lutraMark) != nullptr;
    const ConfigTree* found = isLutras ? file.find(settledKey) : nullptr;
    if (found == nullptr) {
        return std::nullopt;
    }
    ConfigTree settled = *found;
    std::erase_if(file.members, [](const ConfigTree& member) { return member.key == settledKey; });
    return settled;
}

Design readSettled(const ConfigTree& settled, const Model& model) {
    try {
        return settledIn(settled, model);
    } catch (const Error& error) {
        fail("{}: {}", settledKey, error.what());
    }
}

} // namespace lutra::config
