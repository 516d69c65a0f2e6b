#include "core/model/design/effects.hpp"

#include "core/model/model.hpp"

#include <algorithm>

namespace lutra {

bool actsThroughOthers(std::string_view knob) {
    return knob == knobs::precision || knob == "maximum";
}

std::optional<Design::Key> sourceOf(const Design& design, const Model& model, const EffectiveSetting& setting) {
    return setting.dormant || setting.origin == Origin::Trained
               ? std::nullopt
               : design.sourceOf(model.layers[setting.layer], setting.knob);
}

std::optional<Design::Key> lockOf(const Design& design, const Model& model, const EffectiveSetting& setting) {
    std::optional<Design::Key> source = sourceOf(design, model, setting);
    if (!source && setting.knob == knobs::recurrentReuse) {
        source = design.sourceOf(model.layers[setting.layer], knobs::reuse);
    }
    return source && design.locks().contains(*source) ? source : std::nullopt;
}

std::vector<Design::Key> idleEntries(const Design& design, const Model& model,
                                     std::span<const EffectiveSetting> settings) {
    std::set<Design::Key> idle;
    for (const auto& [key, value] : design.entries()) {
        if (key.scope.level != Scope::Level::Model && !actsThroughOthers(key.knob)) {
            idle.insert(key);
        }
    }
    for (const EffectiveSetting& setting : settings) {
        const Layer& layer = model.layers[setting.layer];
        idle.erase({Scope::layer(layer.name), setting.knob});
        idle.erase({Scope::kind(layer.kind), setting.knob});
    }
    return {idle.begin(), idle.end()};
}

FixedType nearestSingleType(const ElementTypes& types) {
    FixedType single = types.container();
    const auto first = std::ranges::find_if(types.types(), [](const FixedType& type) { return type != noBits; });
    if (first != types.types().end()) {
        single.rounding = first->rounding;
        single.overflow = first->overflow;
    }
    return single;
}

std::string briefText(const Setting& setting) {
    constexpr int mostSpeltOut = 3;
    const auto* list = std::get_if<ElementTypes>(&setting);
    return list != nullptr && list->size() > mostSpeltOut
               ? fmt::format("{} types of {}", list->size(), toShortString(*list))
               : toString(setting);
}

} // namespace lutra
