#include "core/model/design/design.hpp"

#include "core/model/model.hpp"

#include <array>

namespace lutra {
namespace {

using Entry = std::pair<const Design::Key, Setting>;

const Entry* entryAt(const Design& design, const Scope& scope, std::string_view knob) {
    const auto found = design.entries().find({scope, std::string(knob)});
    return found == design.entries().end() ? nullptr : &*found;
}

const Entry* entryOrPrecision(const Design& design, const Scope& scope, std::string_view id, const Knob& knob) {
    const Entry* entry = entryAt(design, scope, id);
    if (entry == nullptr && scope.level == Scope::Level::Model && id != knob.name) {
        entry = entryAt(design, scope, knob.name);
    }
    return entry == nullptr && followsPrecision(knob) ? entryAt(design, scope, knobs::precision) : entry;
}

/// The one rule for which setting wins.
const Entry* winningEntry(const Design& design, const Layer& layer, std::string_view id) {
    const Knob& knob = knobOf(id);
    for (const Scope& scope : {Scope::layer(layer.name), Scope::kind(layer.kind), Scope::model()}) {
        if (const Entry* entry = entryOrPrecision(design, scope, id, knob)) {
            return entry;
        }
    }
    return nullptr;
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

Origin originOf(Scope::Level level) {
    constexpr std::array origins{Origin::Model, Origin::Kind, Origin::Layer};
    return origins.at(static_cast<std::size_t>(level));
}

bool Scope::contains(const Layer& layer) const {
    return level == Level::Model || name == (level == Level::Kind ? layer.kind : layer.name);
}

bool followsPrecision(const Knob& knob) {
    return knob.holds == Knob::Holds::Weights || knob.holds == Knob::Holds::Values;
}

bool isLockable(const Design::Key& key) {
    return !knobOf(key.knob).modelWide && key != Design::Key{Scope::model(), knobs::precision};
}

std::string toString(const Design::Key& key) {
    return key.scope.level == Scope::Level::Model ? key.knob : key.scope.name + ':' + key.knob;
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
    const Entry* entry = entryAt(*this, scope, knob);
    return entry == nullptr ? nullptr : &entry->second;
}

std::optional<Design::Key> Design::sourceOf(const Layer& layer, std::string_view knob) const {
    const Entry* entry = winningEntry(*this, layer, knob);
    return entry == nullptr ? std::nullopt : std::optional(entry->first);
}

ResolvedSetting Design::resolve(const Layer& layer, std::string_view knob) const {
    if (const Entry* entry = winningEntry(*this, layer, knob)) {
        return {entry->second, originOf(entry->first.scope.level)};
    }
    const Setting* moved = findSettled(Scope::layer(layer.name), knob);
    return moved != nullptr ? ResolvedSetting{.value = *moved, .settled = true} : resolve(knob);
}

ResolvedSetting Design::resolve(std::string_view knob) const {
    const Knob& declared = knobOf(knob);
    if (const Entry* entry = entryOrPrecision(*this, Scope::model(), knob, declared)) {
        return {entry->second, Origin::Model};
    }
    if (declared.verilogFallback && resolve(knobs::backend).value == Setting("verilog")) {
        return {*declared.verilogFallback};
    }
    const Setting* usual = declared.holds == Knob::Holds::Values ? findSettled(Scope::model(), knobs::result) : nullptr;
    return {usual != nullptr ? *usual : declared.fallback};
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

void Design::setByHand(const Scope& scope, std::string_view knob, Setting value) {
    set(scope, knob, std::move(value));
    if (isLockable({scope, std::string(knob)})) {
        lock(scope, knob);
    }
}

bool Design::isLocked(const Layer& layer, std::string_view knob) const {
    const Entry* entry = winningEntry(*this, layer, knob);
    if (entry == nullptr && knob == knobs::recurrentReuse) {
        return isLocked(layer, knobs::reuse);
    }
    return entry != nullptr && locks_.contains(entry->first);
}

Design Design::withLocksOf(const Design& base, const Model& model) const {
    Design kept = *this;
    kept.locks_ = base.locks_;
    if (base.locks_.empty()) {
        return kept;
    }
    for (const Layer& layer : model.layers) {
        for (const Scope& scope : {Scope::layer(layer.name), Scope::kind(layer.kind)}) {
            auto entry = kept.entries_.lower_bound({scope, ""});
            while (entry != kept.entries_.end() && entry->first.scope == scope) {
                const Entry* before = winningEntry(base, layer, entry->first.knob);
                const bool beatsLock = base.isLocked(layer, entry->first.knob) &&
                                       (before == nullptr || before->first.scope.level <= scope.level);
                entry = beatsLock ? kept.entries_.erase(entry) : std::next(entry);
            }
        }
    }
    for (const Key& key : base.locks_) {
        kept.entries_.insert_or_assign(key, base.entries_.at(key));
    }
    return kept;
}

Design Design::adopting(Design other) const {
    other.locks_ = locks_;
    std::erase_if(other.locks_, [&](const Key& key) { return !other.entries_.contains(key); });
    return other;
}

void Design::settle(const Scope& scope, std::string_view knob, const Setting& value) {
    settled_[{scope, std::string(knob)}] = parseSetting(knob, toString(value));
}

const Setting* Design::findSettled(const Scope& scope, std::string_view knob) const {
    const auto found = settled_.find({scope, std::string(knob)});
    return found == settled_.end() ? nullptr : &found->second;
}

Hash Design::numericHash() const {
    Hasher hasher;
    addNumeric(hasher, entries_);
    if (!settled_.empty()) {
        addNumeric(hasher.add(std::string_view("settled")), settled_);
    }
    if (weights_) {
        hasher.add(std::string_view("weights")).add(weights_->hash());
    }
    return hasher.value();
}

} // namespace lutra
