#include "core/model/design/design.hpp"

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

void addNumeric(Hasher& hasher, const std::map<Design::Key, Setting>& entries) {
    for (const auto& [key, value] : entries) {
        if (knobOf(key.knob).affects == Knob::Affects::Numbers) {
            hasher.add(static_cast<std::uint64_t>(key.scope.level))
                .add(key.scope.name)
                .add(key.knob)
                .add(toString(value));
        }
    }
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
    unlock(scope, knob);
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
    std::erase_if(locks_, [&](const Key& key) { return !entries_.contains(key); });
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
    const ResolvedSetting ofModel = resolve(knob);
    if (ofModel.origin == Origin::Default && !settled_.empty()) {
        if (const auto own = settled_.find({Scope::layer(layer.name), std::string(knob)}); own != settled_.end()) {
            return {.value = own->second, .settled = true};
        }
    }
    return ofModel;
}

ResolvedSetting Design::resolve(std::string_view knob) const {
    const Knob& declared = knobOf(knob);
    if (const Setting* setting = findOrPrecision(*this, Scope::model(), knob, declared)) {
        return {*setting, Origin::Model};
    }
    const auto found = settled_.find({Scope::model(), declared.name});
    return found != settled_.end() ? ResolvedSetting{.value = found->second, .settled = true}
                                   : ResolvedSetting{declared.fallback};
}

void Design::lock(const Scope& scope, std::string_view knob) {
    if (find(scope, knob) == nullptr) {
        fail("'{}' cannot be locked, as it is not set", knob);
    }
    locks_.insert({scope, std::string(knob)});
}

void Design::unlock(const Scope& scope, std::string_view knob) {
    locks_.erase({scope, std::string(knob)});
}

bool Design::isLocked(const Scope& scope, std::string_view knob) const {
    return locks_.contains({scope, std::string(knob)});
}

Design Design::lockedPart() const {
    Design part;
    part.locks_ = locks_;
    for (const Key& key : locks_) {
        part.entries_.emplace(key, entries_.at(key));
    }
    return part;
}

void Design::settle(const Scope& scope, std::string_view knob, const Setting& value) {
    settled_[{scope, std::string(knob)}] = parseSetting(knob, toString(value));
}

Hash Design::numericHash() const {
    Hasher hasher;
    addNumeric(hasher, entries_);
    if (!settled_.empty()) {
        addNumeric(hasher.add(std::string_view("settled")), settled_);
    }
    return hasher.value();
}

} // namespace lutra
