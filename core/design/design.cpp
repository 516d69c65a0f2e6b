#include "core/design/design.hpp"

#include "core/model/model.hpp"

namespace lutra {
namespace {

bool followsPrecision(const Knob& knob) {
    return knob.holds == Knob::Holds::Weights || knob.holds == Knob::Holds::Values;
}

const Setting* findOrPrecision(const Design& design, const Scope& scope, std::string_view id, const Knob& knob) {
    const Setting* setting = design.find(scope, id);
    if (setting == nullptr && scope.level == Scope::Level::Model && id != knob.name) {
        setting = design.find(scope, knob.name);
    }
    return setting == nullptr && followsPrecision(knob) ? design.find(scope, knobs::precision) : setting;
}

Hash hashOf(const std::map<Design::Key, Setting>& entries, Knob::Affects affects) {
    Hasher hasher;
    for (const auto& [key, value] : entries) {
        if (knobOf(key.knob).affects == affects) {
            hasher.add(static_cast<std::uint64_t>(key.scope.level))
                .add(key.scope.name)
                .add(key.knob)
                .add(toString(value));
        }
    }
    return hasher.value();
}

} // namespace

std::string_view nameOf(Origin origin) {
    constexpr std::array names{"default", "trained", "model", "kind", "layer"};
    return names.at(static_cast<std::size_t>(origin));
}

void Design::set(const Scope& scope, std::string_view knob, Setting value) {
    const Knob& declared = knobOf(knob);
    if (declared.modelWide && (scope.level != Scope::Level::Model || knob != declared.name)) {
        fail("'{}' is set for the whole model only", knob);
    }
    // Going through the text checks the value, and gives each one a single form: a clock of 5 is one of 5.0.
    value = parseSetting(knob, toString(value));
    entries_[{scope, std::string(knob)}] = std::move(value);
}

void Design::erase(const Scope& scope, std::string_view knob) {
    entries_.erase({scope, std::string(knob)});
}

void Design::setEverywhere(std::string_view knob, Setting value) {
    set(Scope::model(), knob, std::move(value));
    const Key kept{Scope::model(), std::string(knob)};
    std::erase_if(entries_, [&](const auto& entry) {
        const Knob& other = knobOf(entry.first.knob);
        const bool beats = entry.first.knob == knob || other.name == knob ||
                           (knob == knobs::precision && followsPrecision(other)) ||
                           (knob == knobs::reuse && other.name == knobs::recurrentReuse);
        return beats && entry.first != kept;
    });
}

const Setting* Design::find(const Scope& scope, std::string_view knob) const {
    const auto found = entries_.find({scope, std::string(knob)});
    return found == entries_.end() ? nullptr : &found->second;
}

ResolvedSetting Design::resolve(const Layer& layer, std::string_view knob) const {
    const Knob& declared = knobOf(knob);
    if (const Setting* own = findOrPrecision(*this, Scope::layer(layer.name), knob, declared)) {
        return {*own, Origin::Layer};
    }
    if (const Setting* ofKind = findOrPrecision(*this, Scope::kind(layer.kind), knob, declared)) {
        return {*ofKind, Origin::Kind};
    }
    return resolve(knob);
}

ResolvedSetting Design::resolve(std::string_view knob) const {
    const Knob& declared = knobOf(knob);
    const Setting* setting = findOrPrecision(*this, Scope::model(), knob, declared);
    return setting != nullptr ? ResolvedSetting{*setting, Origin::Model} : ResolvedSetting{declared.fallback};
}

Hash Design::numericHash() const {
    return hashOf(entries_, Knob::Affects::Numbers);
}

Hash Design::hardwareHash() const {
    return hashOf(entries_, Knob::Affects::Hardware);
}

} // namespace lutra
