#include "core/workbench/settings/setting_sheet.hpp"

#include "core/base/utility.hpp"
#include "core/explore/evaluation/evaluator.hpp"
#include "core/workbench/settings/type_lists.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

namespace lutra {
namespace {

using Level = Scope::Level;

constexpr const char* maximumKnob = "maximum";

template <typename T>
void addOnce(std::vector<T>& list, const T& item) {
    if (std::find(list.begin(), list.end(), item) == list.end()) {
        list.push_back(item);
    }
}

SettingMode modeOf(const Setting& asked) {
    if (std::holds_alternative<Automatic>(asked)) {
        return SettingMode::Automatic;
    }
    return std::holds_alternative<Grown>(asked) ? SettingMode::Grown : SettingMode::Explicit;
}

bool covers(const Subject& subject, std::string_view knob, const LayerSetting& setting) {
    if (knob == knobs::precision) {
        return followsPrecision(*setting.declared);
    }
    return setting.knob == knob || (subject.level == Level::Model && setting.declared->name == knob);
}

/// Only a setting of the very knob, for a layer or its kind, replaces a trained type or wakes a dormant cast.
bool isOutOfReach(const Subject& subject, std::string_view knob, const LayerSetting& setting) {
    return (subject.level == Level::Model || knob == knobs::precision) &&
           (setting.dormant || setting.origin == Origin::Trained);
}

/// Takes in the value of one more layer.
void merge(SettingSummary& summary, const Setting& value, SettingMode mode, Origin origin, bool fromPrecision) {
    if (summary.values.empty()) {
        summary.mode = mode;
        summary.origin = origin;
        summary.fromPrecision = fromPrecision;
    }
    summary.mode = summary.mode == mode ? mode : SettingMode::Mixed;
    summary.origin = summary.origin == origin ? summary.origin : std::nullopt;
    summary.fromPrecision = summary.fromPrecision && fromPrecision;
    addOnce(summary.values, value);
}

void addLegalValues(SettingSummary& summary, const std::vector<const LayerSetting*>& members) {
    std::map<int, int> layersAllowing;
    for (const LayerSetting* member : members) {
        for (const int value : member->legalValues) {
            ++layersAllowing[value];
        }
    }
    for (const auto& [value, layers] : layersAllowing) {
        if (layers == sizeOf(members)) {
            summary.legalValues.push_back(value);
        } else if (std::has_single_bit(static_cast<unsigned>(value))) {
            summary.partlyLegalValues.push_back(value);
        }
    }
}

} // namespace

Subject Subject::of(std::vector<LayerId> layers) {
    const Level level = layers.empty() ? Level::Model : Level::Layer;
    return {.level = level, .layers = std::move(layers)};
}

bool movesToLegalValue(std::string_view knob) {
    return knob == knobs::reuse || knob == knobs::recurrentReuse || knob == knobs::parallel;
}

SettingSheet::SettingSheet(std::shared_ptr<const Model> model, Design design, const Evaluation& evaluation)
    : model_(std::move(model)), design_(std::move(design)), plan_(evaluation.plan), layers_(model_->layers.size()) {
    const bool isEvaluated = evaluation.plan && evaluation.schedule;
    const Design* earlier = evaluation.design != design_ ? &evaluation.design : nullptr;
    if (isEvaluated) {
        const bool numbersDiffer = earlier != nullptr && earlier->numericHash() != design_.numericHash();
        for (const auto* list : {&evaluation.schedule->settings, &evaluation.plan->settings}) {
            for (const EffectiveSetting& setting : *list) {
                add(setting, earlier, numbersDiffer);
            }
        }
    }
    addUnlisted(isEvaluated && earlier == nullptr);
}

void SettingSheet::add(EffectiveSetting effective, const Design* earlier, bool numbersDiffer) {
    LayerSetting setting{std::move(effective)};
    const Layer& layer = model_->layers[setting.layer];
    const ResolvedSetting asked = design_.resolve(layer, setting.knob);
    setting.declared = &knobOf(setting.knob);
    setting.asked = asked.value;

    if (earlier != nullptr) {
        const ResolvedSetting before = earlier->resolve(layer, setting.knob);
        const bool isDirect = asked.origin >= Origin::Kind &&
                              design_.sourceOf(layer, setting.knob)->knob == setting.knob &&
                              modeOf(asked.value) == SettingMode::Explicit;
        const bool takesEffect = isDirect || !(setting.dormant || setting.origin == Origin::Trained);
        if (takesEffect && (before.value != asked.value || before.origin != asked.origin)) {
            setting.origin = asked.origin;
            setting.dormant = false;
            setting.automatic = modeOf(asked.value) != SettingMode::Explicit;
            setting.value = setting.automatic ? setting.value : asked.value;
            setting.outdated = setting.automatic || asked.origin == Origin::Default;
        }
        setting.outdated = setting.outdated || (setting.automatic && numbersDiffer);
    }

    if (setting.dormant) {
        setting.mode = SettingMode::Dormant;
    } else if (setting.automatic) {
        setting.mode = std::holds_alternative<Grown>(asked.value) ? SettingMode::Grown : SettingMode::Automatic;
    }
    setting.settled = asked.settled && setting.origin == Origin::Default && !setting.dormant;
    setting.source = sourceOf(design_, *model_, setting);
    setting.lock = lockOf(design_, *model_, setting);
    constexpr std::size_t usualKnobs = 8;
    layers_[setting.layer].reserve(usualKnobs);
    layers_[setting.layer].push_back(std::move(setting));
}

/// A layer's own setting is always listed, so that it can be reset even if it is what keeps the design from building.
void SettingSheet::addUnlisted(bool isEvaluated) {
    std::map<std::string_view, LayerId> ids;
    for (LayerId id = 0; id < sizeOf(layers_); ++id) {
        ids.emplace(model_->layers[id].name, id);
    }
    for (const auto& [key, value] : design_.entries()) {
        const auto id = key.scope.level == Level::Layer ? ids.find(key.scope.name) : ids.end();
        if (id != ids.end() && !actsThroughOthers(key.knob) && find(id->second, key.knob) == nullptr) {
            layers_[id->second].push_back(
                {{.layer = id->second, .knob = key.knob, .value = value, .origin = Origin::Layer},
                 &knobOf(key.knob),
                 isEvaluated ? SettingMode::Unused : modeOf(value),
                 value,
                 key,
                 design_.locks().contains(key) ? std::optional(key) : std::nullopt});
        }
    }
}

const LayerSetting* SettingSheet::find(LayerId layer, std::string_view knob) const {
    const std::vector<LayerSetting>& settings = layers_[layer];
    const auto found =
        std::find_if(settings.begin(), settings.end(), [&](const LayerSetting& other) { return other.knob == knob; });
    return found == settings.end() ? nullptr : &*found;
}

int SettingSheet::channelsOf(LayerId layer, const std::string& knob) const {
    return plan_ ? channelCountOf(*plan_, layer, knob) : 0;
}

std::vector<LayerId> SettingSheet::layersOf(const Subject& subject) const {
    if (subject.level == Level::Layer) {
        return subject.layers;
    }
    std::vector<LayerId> layers(layers_.size());
    std::iota(layers.begin(), layers.end(), 0);
    if (subject.level == Level::Kind) {
        std::erase_if(layers, [&](LayerId id) { return model_->layers[id].kind != subject.kind; });
    }
    return layers;
}

Scope SettingSheet::scopeOf(const Subject& subject, LayerId layer) const {
    return {subject.level, subject.level == Level::Layer ? model_->layers[layer].name : subject.kind};
}

std::vector<std::string> SettingSheet::knobsOf(const Subject& subject) const {
    const bool isModel = subject.level == Level::Model;
    std::vector<std::string> ids{knobs::precision};
    std::set<Scope> scopes;
    bool grows = false;
    for (const LayerId layer : layersOf(subject)) {
        scopes.insert(scopeOf(subject, layer));
        for (const LayerSetting& setting : layers_[layer]) {
            grows = grows || setting.mode == SettingMode::Grown;
            if (!isOutOfReach(subject, setting.knob, setting)) {
                addOnce(ids, isModel ? setting.declared->name : setting.knob);
            }
        }
    }
    if (isModel) {
        std::sort(ids.begin(), ids.end(), [](const auto& a, const auto& b) { return findKnob(a) < findKnob(b); });
    }
    for (const Knob& knob : allKnobs()) {
        const bool isIdle =
            (knob.name == knobs::cycles && design_.resolve(knobs::backend).value != Setting("verilog")) ||
            (knob.name == knobs::scoreOf && design_.resolve(knobs::score).value == Setting("none"));
        if ((isModel && knob.modelWide && !isIdle) || (grows && knob.name == maximumKnob)) {
            addOnce(ids, knob.name);
        }
    }
    for (const auto& [key, value] : design_.entries()) {
        if (scopes.contains(key.scope)) {
            addOnce(ids, key.knob);
        }
    }
    return ids;
}

std::vector<const LayerSetting*> SettingSheet::membersOf(const Subject& subject, std::string_view knob) const {
    std::vector<const LayerSetting*> members;
    for (const LayerId layer : layersOf(subject)) {
        for (const LayerSetting& setting : layers_[layer]) {
            if (covers(subject, knob, setting) && !isOutOfReach(subject, knob, setting)) {
                members.push_back(&setting);
            }
        }
    }
    // Editing the results of a selection must not slip a cast into each Flatten that happens to be in it.
    const auto isDormant = [](const LayerSetting* member) { return member->dormant; };
    if (!std::all_of(members.begin(), members.end(), isDormant)) {
        std::erase_if(members, isDormant);
    }
    return members;
}

std::vector<Scope> SettingSheet::scopesOf(const Subject& subject, std::string_view knob) const {
    if (subject.level != Level::Layer) {
        return {scopeOf(subject, noLayer)};
    }
    std::vector<Scope> scopes;
    if (actsThroughOthers(knob)) {
        for (const LayerId layer : subject.layers) {
            scopes.push_back(scopeOf(subject, layer));
        }
    } else {
        for (const LayerSetting* member : membersOf(subject, knob)) {
            scopes.push_back(scopeOf(subject, member->layer));
        }
    }
    return scopes;
}

/// The subject's own entries, or failing those, the entries of the layers and kinds within it.
std::vector<Design::Key> SettingSheet::resettableOf(const Subject& subject, const std::string& knob,
                                                    const std::vector<const LayerSetting*>& members) const {
    std::set<Design::Key> keys;
    const auto addIfSet = [&](const Scope& scope, const std::string& id) {
        if (design_.find(scope, id) != nullptr) {
            keys.insert({scope, id});
        }
    };
    if (subject.level == Level::Layer) {
        for (const LayerId layer : subject.layers) {
            addIfSet(scopeOf(subject, layer), knob);
        }
    } else {
        addIfSet(scopeOf(subject, noLayer), knob);
    }
    if (keys.empty() && subject.level != Level::Layer) {
        for (const LayerSetting* member : members) {
            if (member->source && member->source->scope.level > subject.level &&
                (member->source->knob == knobs::precision) == (knob == knobs::precision)) {
                keys.insert(*member->source);
            }
        }
    }
    return {keys.begin(), keys.end()};
}

/// The subject's own entries speak for it. Where it has none, those that reach its layers do.
void SettingSheet::addLocks(SettingSummary& summary, const Subject& subject,
                            const std::vector<const LayerSetting*>& members) const {
    std::set<Design::Key> locks;
    bool isAnyOpen = false;
    const auto take = [&](const std::optional<Design::Key>& lock) {
        if (lock) {
            locks.insert(*lock);
        }
        isAnyOpen = isAnyOpen || !lock;
    };
    const bool isOneEntry =
        subject.level != Level::Layer && design_.find(scopeOf(subject, noLayer), summary.knob) != nullptr;
    if (subject.level == Level::Model && !isLockable({Scope::model(), summary.knob})) {
        return;
    }
    if (isOneEntry || actsThroughOthers(summary.knob)) {
        for (const Scope& scope : scopesOf(subject, summary.knob)) {
            if (design_.find(scope, summary.knob) != nullptr) {
                take(design_.isLocked(scope, summary.knob) ? std::optional(Design::Key{scope, summary.knob})
                                                           : std::nullopt);
            }
        }
    } else {
        for (const LayerSetting* member : members) {
            if (!member->dormant && member->origin != Origin::Trained) {
                take(member->lock);
            }
        }
    }
    summary.locks.assign(locks.begin(), locks.end());
    summary.lockState = locks.empty() ? (isAnyOpen ? LockState::Open : LockState::Pointless)
                                      : (isAnyOpen ? LockState::Partly : LockState::Locked);
}

/// For a knob that no layer lists, what the design asks for is all that there is to show.
void SettingSheet::addAskedValues(SettingSummary& summary, const Subject& subject) const {
    const auto take = [&](const ResolvedSetting& asked) {
        merge(summary, asked.value, modeOf(asked.value), asked.origin, false);
    };
    if (subject.level == Level::Layer) {
        for (const LayerId layer : subject.layers) {
            take(design_.resolve(model_->layers[layer], summary.knob));
        }
    } else if (const Setting* own = design_.find(scopeOf(subject, noLayer), summary.knob)) {
        take({*own, originOf(subject.level)});
    } else {
        take(design_.resolve(summary.knob));
    }
    if (actsThroughOthers(summary.knob) && summary.origin == Origin::Default) {
        summary.values.clear();
        summary.mode = SettingMode::Explicit;
    }
}

SettingSummary SettingSheet::summarise(const Subject& subject, const std::string& knob) const {
    const std::vector<const LayerSetting*> members = membersOf(subject, knob);
    SettingSummary summary{.knob = knob, .resettable = resettableOf(subject, knob, members)};
    for (const LayerSetting* member : members) {
        const Setting* own = design_.find(scopeOf(subject, member->layer), knob);
        const bool isException = own != nullptr && member->source && member->asked != *own;
        summary.exceptions += isException ? 1 : 0;
        if (isException || actsThroughOthers(knob)) {
            continue;
        }
        const bool asksForAll = member->asked == Setting("all");
        const bool moved = movesToLegalValue(knob) && member->mode == SettingMode::Explicit &&
                           member->value != member->asked && !asksForAll;
        summary.moved += moved ? 1 : 0;
        summary.outdated = summary.outdated || member->outdated;
        summary.settled = member->settled && (summary.settled || summary.values.empty());
        const bool speaksForAll = own != nullptr && !subject.isOneLayer();
        merge(summary, asksForAll || (speaksForAll && moved) ? member->asked : member->value, member->mode,
              speaksForAll && member->source ? originOf(subject.level) : member->origin,
              member->source && member->source->knob == knobs::precision);
    }
    if (summary.values.empty()) {
        addAskedValues(summary, subject);
    }
    for (const LayerId layer : layersOf(subject)) {
        for (const LayerSetting& setting : layers_[layer]) {
            const bool isLeftAlone = covers(subject, knob, setting) && isOutOfReach(subject, knob, setting);
            summary.trained += isLeftAlone && setting.origin == Origin::Trained ? 1 : 0;
        }
    }
    addLegalValues(summary, members);
    addLocks(summary, subject, members);
    return summary;
}

} // namespace lutra
