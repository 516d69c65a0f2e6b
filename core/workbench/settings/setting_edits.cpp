#include "core/workbench/settings/setting_edits.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/workbench/settings/type_lists.hpp"

#include <algorithm>
#include <functional>

namespace lutra {
namespace {

using Field = FieldEdit::Field;
using TypeChange = std::function<FixedType(FixedType)>;

FixedType edited(FixedType type, const FieldEdit& edit) {
    switch (edit.field) {
    case Field::Sign:
        type.isSigned = edit.value != 0;
        break;
    case Field::Width:
        type.width = std::clamp(edit.value + (edit.isStep ? type.width : 0), 1, maxWidth);
        break;
    case Field::Integer:
        type.integer = std::clamp(edit.value + (edit.isStep ? type.integer : 0), -maxIntegerBits, maxIntegerBits);
        break;
    case Field::Rounding:
        type.rounding = allRoundings.at(edit.value);
        break;
    case Field::Overflow:
        type.overflow = allOverflows.at(edit.value);
        break;
    }
    return type;
}

std::string textOf(const FieldEdit& edit, const std::string& what) {
    if (edit.field == Field::Sign) {
        return fmt::format("Make {} {}", what, edit.value != 0 ? "signed" : "unsigned");
    }
    if (edit.field == Field::Rounding || edit.field == Field::Overflow) {
        return fmt::format("Set {} to {}", what,
                           edit.field == Field::Rounding ? nameOf(allRoundings.at(edit.value))
                                                         : nameOf(allOverflows.at(edit.value)));
    }
    const char* bits = edit.field == Field::Width ? "bit" : "integer bit";
    return edit.isStep ? fmt::format("Change the {}s of {}", bits, what)
                       : fmt::format("Set {} to {} {}{}", what, edit.value, bits, edit.value == 1 ? "" : "s");
}

/// In a list, every type changes that has any bits.
Setting changed(const Setting* setting, const TypeChange& change) {
    if (const auto* list = std::get_if<ElementTypes>(setting)) {
        std::vector<FixedType> types;
        for (const FixedType& type : list->types()) {
            types.push_back(type == noBits ? type : change(type));
        }
        return ElementTypes(list->shape(), std::move(types));
    }
    const auto* type = std::get_if<FixedType>(setting);
    return change(type != nullptr ? *type : std::get<FixedType>(knobOf(knobs::result).fallback));
}

/// One setting for a kind or the model will do if its layers all follow one type. Otherwise each gets its own.
void changeTypes(Design& design, const SettingSheet& sheet, const Subject& subject, const std::string& knob,
                 const TypeChange& change) {
    const std::vector<const LayerSetting*> members = sheet.membersOf(subject, knob);
    if (subject.level != Scope::Level::Layer) {
        const Scope scope = sheet.scopeOf(subject, noLayer);
        const SettingSummary summary = sheet.summarise(subject, knob);
        const bool isOwn = design.find(scope, knob) != nullptr;
        if (actsThroughOthers(knob) || (summary.value() != nullptr && (isOwn || summary.resettable.empty()) &&
                                        (isOwn || summary.origin.value_or(Origin::Layer) != Origin::Layer))) {
            design.setByHand(scope, knob, changed(summary.value(), change));
            return;
        }
        design.erase(scope, knob);
    } else if (actsThroughOthers(knob)) {
        for (const LayerId layer : subject.layers) {
            const Setting asked = sheet.design().resolve(sheet.model().layers[layer], knob).value;
            design.setByHand(sheet.scopeOf(subject, layer), knob, changed(&asked, change));
        }
        return;
    }
    for (const LayerSetting* member : members) {
        design.setByHand(Scope::layer(sheet.model().layers[member->layer].name), member->knob,
                         changed(&member->value, change));
    }
}

void applyToAll(Design& design, const SettingSheet& sheet, const Subject& subject, const std::string& knob) {
    for (const LayerSetting* member : sheet.membersOf(subject, knob)) {
        const Layer& layer = sheet.model().layers[member->layer];
        const Setting* own = sheet.design().find(sheet.scopeOf(subject, member->layer), knob);
        while (own != nullptr && design.resolve(layer, member->knob).value != *own) {
            const std::optional<Design::Key> source = design.sourceOf(layer, member->knob);
            // A layer's precision also decides its other types, so it stays.
            if (!source || (source->knob == knobs::precision && knob != knobs::precision)) {
                design.setByHand(Scope::layer(layer.name), member->knob, *own);
            } else {
                design.erase(source->scope, source->knob);
            }
        }
    }
}

/// What a layer's own entry must say for the layer to stay as it is.
Setting heldValue(const LayerSetting& setting) {
    const bool isOwn = setting.source && setting.source->scope.level == Scope::Level::Layer;
    // An automatic accumulator or table must go on following the types around it.
    const bool staysAutomatic = setting.automatic && (isOwn || !followsPrecision(*setting.declared));
    return staysAutomatic ? setting.asked : setting.value;
}

void lockValues(Design& design, const SettingSheet& sheet, const Subject& subject, const std::string& knob) {
    const bool isWide = subject.level != Scope::Level::Layer;
    if (actsThroughOthers(knob) || (isWide && design.find(sheet.scopeOf(subject, noLayer), knob) != nullptr)) {
        for (const Scope& scope : sheet.scopesOf(subject, knob)) {
            if (const Setting* own = design.find(scope, knob)) {
                design.setByHand(scope, knob, *own);
            }
        }
        return;
    }
    const std::vector<const LayerSetting*> members = sheet.membersOf(subject, knob);
    const auto isInherited = [&](const LayerSetting* member) {
        return !member->source || member->source->scope.level < subject.level;
    };
    // One entry will do for a reuse factor or a strategy. One for a type could wake casts and replace trained types.
    if (isWide && knobOf(knob).affects == Knob::Affects::Hardware && std::ranges::all_of(members, isInherited)) {
        design.setByHand(sheet.scopeOf(subject, noLayer), knob, sheet.design().resolve(knob).value);
        return;
    }
    for (const LayerSetting* member : members) {
        if (!member->lock && !member->dormant && member->origin != Origin::Trained) {
            design.setByHand(Scope::layer(sheet.model().layers[member->layer].name), member->knob, heldValue(*member));
        }
    }
}

/// An input's own type is its port's format, which must stay when a list takes that type's place.
void keepPort(Design& design, const SettingSheet& sheet, const LayerSetting& setting) {
    const LayerSetting* port = sheet.find(setting.layer, knobs::port);
    if (port != nullptr && port->dormant && setting.knob == knobs::result && setting.origin >= Origin::Kind) {
        design.setByHand(Scope::layer(sheet.model().layers[setting.layer].name), port->knob, setting.value);
    }
}

} // namespace

DesignEdit editKnob(const SettingSheet& sheet, const Subject& subject, const std::string& knob, const KnobEdit& edit) {
    DesignEdit result{sheet.design()};
    Design& design = result.design;
    const std::string label = knob == knobs::ioType ? knobLabel(knob) : lowered(knobLabel(knob));
    const std::string what =
        knobOf(knob).modelWide ? "the " + label : fmt::format("{} of {}", label, describe(sheet.model(), subject));
    const auto set = [&](const Setting& value) {
        for (const Scope& scope : sheet.scopesOf(subject, knob)) {
            design.setByHand(scope, knob, value);
        }
        return fmt::format("Set {} to {}", what, briefText(value));
    };
    const auto setList = [&](ListEdit change) {
        if (const LayerSetting* setting = sheet.find(subject.layers.at(0), knob)) {
            keepPort(design, sheet, *setting);
            set(change.lists ? listForChannels(setting->value, sheet.channelsOf(setting->layer, knob))
                             : oneTypeFor(setting->value));
        }
        return fmt::format("Give {} {}", what, change.lists ? "a type for each channel" : "one type");
    };
    const auto setEntries = [&](const EntriesEdit& change) {
        if (const LayerSetting* setting = sheet.find(subject.layers.at(0), knob)) {
            set(withEntries(setting->value, change.entries, change.type));
        }
        return fmt::format("Set {} of the types in {} to {}", change.entries.size(), what,
                           elementTypeText(change.type));
    };
    const auto setField = [&](const FieldEdit& field) {
        changeTypes(design, sheet, subject, knob, [&](const FixedType& type) { return edited(type, field); });
        if (field.isStep) {
            result.gesture = textOf(field, what);
            for (const LayerId layer : subject.layers) {
                result.gesture += fmt::format(" {}", layer);
            }
        }
        return textOf(field, what);
    };
    const auto freeze = [&](FreezeEdit) {
        changeTypes(design, sheet, subject, knob, std::identity());
        return fmt::format("Turn off auto for {}", what);
    };
    const auto reset = [&](ResetEdit) {
        for (const Design::Key& key : sheet.summarise(subject, knob).resettable) {
            design.erase(key.scope, key.knob);
        }
        return fmt::format("Reset {}", what);
    };
    const auto spread = [&](ApplyToAllEdit) {
        applyToAll(design, sheet, subject, knob);
        return fmt::format("Apply {} to all", what);
    };
    const auto lock = [&](LockEdit change) {
        if (change.locks) {
            lockValues(design, sheet, subject, knob);
            return fmt::format("Lock {}", what);
        }
        for (const Design::Key& key : sheet.summarise(subject, knob).locks) {
            design.unlock(key.scope, key.knob);
        }
        return fmt::format("Unlock {}", what);
    };
    result.text = std::visit(Overloaded{set, setField, setList, setEntries, freeze, reset, spread, lock}, edit);
    return result;
}

DesignEdit resetSettings(const SettingSheet& sheet, const std::vector<LayerId>& layers) {
    const std::set<Scope> scopes = scopesOfLayers(sheet.model(), layers);
    DesignEdit result{sheet.design(), "Reset the settings of " + describe(sheet.model(), Subject::of(layers))};
    for (const auto& [key, value] : sheet.design().entries()) {
        if (layers.empty() ? !knobOf(key.knob).modelWide : scopes.contains(key.scope)) {
            result.design.erase(key.scope, key.knob);
        }
    }
    return result;
}

std::set<Scope> scopesOfLayers(const Model& model, const std::vector<LayerId>& layers) {
    std::set<Scope> scopes;
    for (const LayerId layer : layers) {
        scopes.insert(Scope::layer(model.layers[layer].name));
    }
    return scopes;
}

std::string describe(const Model& model, const Subject& subject) {
    if (subject.level == Scope::Level::Layer) {
        return subject.isOneLayer() ? model.layers[subject.layers.front()].name
                                    : fmt::format("{} layers", subject.layers.size());
    }
    return subject.level == Scope::Level::Kind ? fmt::format("all {} layers", subject.kind) : "the model";
}

} // namespace lutra
