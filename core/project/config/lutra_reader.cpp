#include "core/base/text.hpp"
#include "core/project/config/readers.hpp"

#include <algorithm>

namespace lutra::config {
namespace {

/// The knob that a key under Precision or Locked stands for.
std::string knobNamed(const std::string& word, const Hls4mlLayer* alias) {
    const std::string prefix = alias != nullptr ? alias->prefix : "";
    if (word == defaultVariable) {
        return prefix.empty() ? knobs::precision : prefix + knobs::result;
    }
    const Hls4mlVariable* known = alias != nullptr && findKnob(word) == nullptr ? alias->find(word) : nullptr;
    return known != nullptr ? known->knob : prefix + word;
}

void lockListed(const Design::Key& key, Design& design) {
    if (!isLockable(key)) {
        fail("'{}' cannot be locked for the whole model{}", key.knob,
             key.knob == knobs::precision ? ", as a fit or a search starts from it; set and lock weight, bias or result"
                                          : ", and need not be: no fit or search changes it");
    }
    // A setting that has been deleted takes its lock with it.
    if (design.find(key.scope, key.knob) != nullptr) {
        design.lock(key.scope, key.knob);
    }
}

/// `alias` is the hls4ml layer whose name the section bears, if it does.
void apply(const Section& section, const Scope& scope, const Hls4mlLayer* alias, Design& design) {
    const std::string prefix = alias != nullptr ? alias->prefix : "";
    try {
        for (const auto& [variable, type] : section.types) {
            design.set(scope, knobNamed(variable, alias), type);
        }
        for (const auto& [knob, value] : section.options) {
            if (prefix.empty() || knobOf(knob).affects == Knob::Affects::Numbers) {
                design.set(scope, prefix + knob, value);
            }
        }
        for (const std::string& word : section.locked.value_or(std::vector<std::string>())) {
            lockListed({scope, knobNamed(word, alias)}, design);
        }
    } catch (const Error& error) {
        fail("{}: {}", section.name, error.what());
    }
}

} // namespace

const Hls4mlLayer& requireLayer(const std::vector<Hls4mlLayer>& layers, const std::string& name) {
    if (const Hls4mlLayer* layer = findHls4mlLayer(layers, name)) {
        return *layer;
    }
    std::vector<std::string> names;
    for (const Hls4mlLayer& layer : layers) {
        names.push_back(layer.name);
    }
    fail("the model has no layer '{}'{}", name, didYouMean(name, names));
}

void requireKind(const Model& model, const std::string& name) {
    std::vector<std::string> names = hls4mlClassNames();
    for (const Layer& layer : model.layers) {
        names.push_back(layer.kind);
    }
    if (std::none_of(names.begin(), names.end(),
                     [&](const std::string& known) { return lowered(known) == lowered(name); })) {
        fail("there is no layer type '{}'{}", name, didYouMean(name, names));
    }
}

Design readByLutrasRules(const Sections& sections, const Model& model) {
    Design design;
    apply(sections.model, Scope::model(), nullptr, design);
    for (const Section& section : sections.kinds) {
        requireKind(model, section.name);
        apply(section, Scope::kind(section.name), nullptr, design);
    }
    const std::vector<Hls4mlLayer> aliases = hls4mlLayers(model);
    for (const Section& section : sections.layers) {
        const LayerId own = model.find(section.name);
        const auto isMainOf = [&](const Hls4mlLayer& alias) { return alias.layer == own; };
        const Hls4mlLayer& alias = own != noLayer ? *std::find_if(aliases.begin(), aliases.end(), isMainOf)
                                                  : requireLayer(aliases, section.name);
        apply(section, Scope::layer(model.layers[alias.layer].name), &alias, design);
    }
    return design;
}

} // namespace lutra::config
