#include "core/explore/diagnosis/fixes.hpp"

#include "core/base/number/cast.hpp"
#include "core/explore/diagnosis/fit.hpp"
#include "core/model/model.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// What a fix aims to leave of a finding's harm.
constexpr double negligibleHarm = 0.002;
constexpr int widestFix = 48;
constexpr int usualTableSize = 1024;
constexpr int largestTableFix = 1 << 16;
/// One spare integer bit is prudent, and one more is not worth a word.
constexpr int spareBits = 1;
constexpr int fewestUnusedBits = 2;

/// Accumulators and tables are best left to follow what reaches them.
bool hasSoundAutomatic(const TypeKey& key) {
    const Knob::Holds holds = knobOf(key.knob).holds;
    return holds == Knob::Holds::Accumulator || holds == Knob::Holds::Table;
}

bool holds(const FixedType& type, double value) {
    const Wide code = roundReal(value, type.fraction(), type.rounding);
    return code >= type.minCode() && code <= type.maxCode();
}

std::pair<double, double> rangeOf(const TypeTrace& type) {
    return {std::min(type.values.low(), type.counts.lowest), std::max(type.values.high(), type.counts.highest)};
}

FixedType widenedFor(FixedType type, double low, double high) {
    type.isSigned = type.isSigned || low < 0;
    while (!(holds(type, low) && holds(type, high)) && type.integer < maxIntegerBits) {
        type.width += type.width < widestFix ? 1 : 0;
        ++type.integer;
    }
    return type;
}

Setting widened(const TypeTrace& type) {
    const auto [low, high] = rangeOf(type);
    if (const std::optional<FixedType> whole =
            type.overflowsWithWholeNumbers ? integerTypeFor(low, high) : std::nullopt) {
        return *whole;
    }
    return hasSoundAutomatic(type.key) ? Setting(Automatic()) : Setting(widenedFor(type.type, low, high));
}

int integerBitsUsed(const TypeTrace& type) {
    const auto [low, high] = rangeOf(type);
    return typeCovering(low, high, widestFix, type.type.isSigned).integer;
}

/// Sets the list that `change` makes of each element's trace.
template <typename Change>
std::optional<Fix> listFix(const Model& model, const Trace& trace, const TypeTrace& type, const Change& change) {
    const auto& list = std::get<ElementTypes>(trace.plan->findSetting(type.key.layer, type.key.knob)->value);
    std::vector<FixedType> types;
    int changed = 0;
    for (const ElementTrace& element : type.listed.elements) {
        types.push_back(element.type == noBits ? noBits : change(element));
        changed += types.back() != element.type ? 1 : 0;
    }
    if (!type.listed.followList || changed == 0) {
        return std::nullopt;
    }
    try {
        return Fix{fmt::format("Widen {} of the types", changed),
                   {{model.layers[type.key.layer].name, type.key.knob, ElementTypes(list.shape(), types)}}};
    } catch (const Error&) {
        // Together they would pass the widest type.
        return std::nullopt;
    }
}

} // namespace

Design Fix::appliedTo(Design design) const {
    for (const Edit& edit : edits) {
        design.set(Scope::layer(edit.layer), edit.knob, edit.value);
    }
    return design;
}

Fix typeFix(const Model& model, const TypeKey& key, const Setting& value) {
    const auto* type = std::get_if<FixedType>(&value);
    return {"Use " + (type != nullptr ? toShortString(*type) : toString(value)),
            {{model.layers[key.layer].name, key.knob, value}}};
}

Fix rangeFix(const Model& model, const Trace& trace, const TypeTrace& type) {
    Fix fix = typeFix(model, type.key, widened(type));
    for (const TypeTrace& other : trace.typesOf(type.key.layer)) {
        // A wrap hides from the types after it what they will have to hold.
        if (other.key == type.key || !other.listed.elements.empty() || other.type.overflow != Overflow::Wrap ||
            trace.plan->program.isConstant(other.value) || trace.plan->program.isConstant(type.value)) {
            continue;
        }
        const EffectiveSetting* setting = trace.plan->findSetting(other.key.layer, other.key.knob);
        if (setting != nullptr && !setting->automatic && setting->origin != Origin::Trained &&
            !(holds(other.type, other.values.low()) && holds(other.type, other.values.high()))) {
            fix.edits.push_back({model.layers[other.key.layer].name, other.key.knob, widened(other)});
        }
    }
    return fix;
}

Fix resolutionFix(const Model& model, const TypeTrace& type, double harm) {
    if (hasSoundAutomatic(type.key)) {
        return typeFix(model, type.key, Automatic());
    }
    // An error beyond the size of the values can do no more harm than one of that size.
    const double error = std::min(expectedError(type.values, type.type).rounding, type.values.rms());
    const double target = error * std::min(negligibleHarm / harm, 0.5);
    FixedType finer{type.type.width, std::min(type.type.integer, integerBitsUsed(type) + spareBits), type.type.isSigned,
                    Rounding::Rnd, Overflow::Sat};
    while (finer.width < widestFix && expectedError(type.values, finer).rounding > target) {
        ++finer.width;
    }
    return typeFix(model, type.key, finer);
}

std::optional<Fix> listRangeFix(const Model& model, const Trace& trace, const TypeTrace& type) {
    return listFix(model, trace, type,
                   [](const ElementTrace& element) { return widenedFor(element.type, element.low, element.high); });
}

std::optional<Fix> listResolutionFix(const Model& model, const Trace& trace, const TypeTrace& type, double harm) {
    double squares = 0;
    for (const ElementTrace& element : type.listed.elements) {
        squares += element.rounding;
    }
    const double share = std::min(negligibleHarm / harm, 0.5);
    const double allowed = squares * share * share / static_cast<double>(type.listed.elements.size());
    return listFix(model, trace, type, [&](const ElementTrace& element) {
        FixedType finer = element.type;
        // Each further bit halves the error.
        for (double left = element.rounding; left > allowed && finer.width < widestFix; left /= 4) {
            ++finer.width;
        }
        return finer;
    });
}

std::optional<FixedType> withoutUnusedBits(const TypeTrace& type) {
    const int unused = type.type.integer - integerBitsUsed(type) - spareBits;
    if (!type.listed.elements.empty() || unused < fewestUnusedBits || type.type.width - unused < 2 ||
        type.values.largestMagnitude() == 0) {
        return std::nullopt;
    }
    FixedType narrower = type.type;
    narrower.width -= unused;
    narrower.integer -= unused;
    return narrower;
}

std::optional<Fix> tableFix(const Model& model, const Trace& trace, const TableTrace& table, bool isCoarse,
                            double harm) {
    Fix fix{.label = "Use automatic entries"};
    const auto change = [&](std::string_view name, const Setting& value) {
        const std::string knob = TypeKey{table.layer, table.knob}.sibling(name).knob;
        const EffectiveSetting* setting = trace.plan->findSetting(table.layer, knob);
        const bool differs = setting != nullptr && setting->value != value &&
                             !(setting->automatic && std::holds_alternative<Automatic>(value));
        if (differs) {
            fix.edits.push_back({model.layers[table.layer].name, knob, value});
        }
        return differs;
    };
    if (change(knobs::softmaxForm, std::string("precise"))) {
        fix.label = "Use the precise softmax";
    } else if (change(knobs::tableForm, std::string("covering"))) {
        fix.label = "Use a covering table";
    }
    for (const char* name : {knobs::table, "exp_table", "inv_table", "inv_inp"}) {
        change(name, Automatic());
    }
    if (!fix.edits.empty()) {
        if (table.size < usualTableSize) {
            change(knobs::tableSize, Automatic());
        }
        return fix;
    }
    const int doublings = std::clamp(static_cast<int>(std::ceil(std::log2(harm / negligibleHarm))), 1, 8);
    const int size = std::min(table.size << doublings, largestTableFix);
    if (isCoarse && size > table.size && change(knobs::tableSize, size)) {
        fix.label = fmt::format("Use {} entries", size);
        return fix;
    }
    return std::nullopt;
}

} // namespace lutra
