#include "core/workbench/settings/locks.hpp"

#include "core/base/text.hpp"
#include "core/explore/sweep/sweep_axis.hpp"

#include <algorithm>

namespace lutra {
namespace {

template <typename Matches>
bool unlockWhere(Design& design, const Matches& matches) {
    const std::set<Design::Key> locks = design.locks();
    for (const Design::Key& key : locks) {
        if (matches(key)) {
            design.unlock(key.scope, key.knob);
        }
    }
    return design.locks().size() < locks.size();
}

} // namespace

DesignEdit unlockLayers(const Model& model, Design design, const std::vector<LayerId>& layers) {
    const std::set<Scope> scopes = scopesOfLayers(model, layers);
    unlockWhere(design, [&](const Design::Key& key) { return layers.empty() || scopes.contains(key.scope); });
    return {std::move(design), "Unlock the settings of " + describe(model, Subject::of(layers))};
}

DesignEdit unlockEntry(Design design, const Design::Key& key) {
    design.unlock(key.scope, key.knob);
    return {std::move(design), "Unlock " + toString(key)};
}

bool unlockNamed(Design& design, const Model& model, const std::string& name) {
    if (name == "all") {
        return unlockWhere(design, [](const Design::Key&) { return true; });
    }
    const std::size_t colon = name.rfind(':');
    if (model.find(name) != noLayer || (colon == std::string::npos && findKnob(name) == nullptr)) {
        const Scope scope = scopeNamed(name, model);
        return unlockWhere(design, [&](const Design::Key& key) { return key.scope == scope; });
    }
    if (colon == std::string::npos) {
        return unlockWhere(design,
                           [&](const Design::Key& key) { return key.knob == name || knobOf(key.knob).name == name; });
    }
    const Design::Key named{scopeNamed(name.substr(0, colon), model), name.substr(colon + 1)};
    knobOf(named.knob);
    return unlockWhere(design, [&](const Design::Key& key) { return key == named; });
}

Notices overriddenLocks(const Model& model, const Design& design, const Design& other) {
    std::set<std::string> names;
    const auto compare = [&](const Layer& layer, const std::string& knob) {
        const std::optional<Design::Key> source = design.sourceOf(layer, knob);
        if (source && design.locks().contains(*source) &&
            design.resolve(layer, knob).value != other.resolve(layer, knob).value) {
            names.insert(toString(*source));
        }
    };
    // A layer's value can change only through an entry that one of the two designs has for it, its kind or the model.
    for (const Layer& layer : model.layers) {
        for (const Scope& scope : {Scope::layer(layer.name), Scope::kind(layer.kind), Scope::model()}) {
            for (const auto* entries : {&design.entries(), &other.entries()}) {
                for (auto entry = entries->lower_bound({scope, ""});
                     entry != entries->end() && entry->first.scope == scope; ++entry) {
                    compare(layer, entry->first.knob);
                }
            }
        }
    }
    if (names.empty()) {
        return {};
    }
    constexpr std::size_t mostNamed = 6;
    return {fmt::format("this design has other values for settings that you locked: {}. Undo brings yours back",
                        firstFewOf({names.begin(), names.end()}, mostNamed))};
}

} // namespace lutra
