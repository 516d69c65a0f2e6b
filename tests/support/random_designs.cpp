#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/workbench/settings/type_lists.hpp"
#include "tests/support/random_models.hpp"

#include <algorithm>

namespace lutra::testing {
namespace {

/// Ways in which people choose types, each of which leads to other kernels.
enum class Style { Defaults, Truncating, Fitted, Narrow, NearSixteen, NearThirtyTwo, Any };

FixedType typeInStyle(Dice& dice, Style style, int mostWidth) {
    const auto ofWidths = [&](int least, int most) {
        return dice.type(std::min(least, mostWidth), std::min(most, mostWidth));
    };
    switch (style) {
    case Style::Truncating:
        return {.width = std::min(dice.pick({16, 16, 12, 18}), mostWidth), .integer = dice.between(4, 7)};
    case Style::Fitted:
        return {std::min(16, mostWidth), dice.between(0, 5), !dice.oneIn(3), Rounding::Rnd, Overflow::Sat};
    case Style::Narrow:
        return ofWidths(1, 10);
    case Style::NearSixteen:
        return ofWidths(14, 19);
    case Style::NearThirtyTwo:
        return ofWidths(24, 34);
    case Style::Defaults:
    case Style::Any:
        break;
    }
    return ofWidths(1, mostWidth);
}

/// A setting for a knob, or none to leave it alone.
std::optional<Setting> settingInStyle(Dice& dice, const Knob& knob, Style style, int mostWidth) {
    if (style == Style::Defaults ? !dice.oneIn(8) : dice.oneIn(8)) {
        return std::nullopt;
    }
    if (knob.form == Knob::Form::Choice) {
        return knob.choices[dice.between(0, sizeOf(knob.choices) - 1)];
    }
    if (knob.name == knobs::tableSize) {
        return dice.pick({8, 64, 256});
    }
    const bool leavesAutomatic = knob.holds == Knob::Holds::Accumulator && style != Style::Truncating &&
                                 (style == Style::Fitted || dice.oneIn(2));
    if (knob.holds == Knob::Holds::Nothing || leavesAutomatic) {
        return std::nullopt;
    }
    return typeInStyle(dice, style, mostWidth);
}

} // namespace

Design randomDesign(const Model& model, unsigned seed, int mostWidth) {
    Dice dice(seed);
    const auto style = static_cast<Style>(dice.between(0, static_cast<int>(Style::Any)));
    std::vector<EffectiveSetting> settings = compile(model, {}).settings;
    std::erase_if(settings, [](const EffectiveSetting& setting) { return setting.knob == "port"; });
    constexpr int attempts = 8;
    for (int attempt = 1;; ++attempt) {
        Design design;
        for (const EffectiveSetting& setting : settings) {
            // Settings can rule each other out, so each attempt makes fewer; the last makes none.
            const auto value = settingInStyle(dice, knobOf(setting.knob), style, mostWidth);
            if (value && dice.between(1, attempts - 1) >= attempt) {
                design.set(Scope::layer(model.layers[setting.layer].name), setting.knob, *value);
            }
        }
        try {
            compile(model, design);
            return seed % 3 == 2 ? withRandomLists(design, model, seed, mostWidth) : design;
        } catch (const Error&) {
            continue;
        }
    }
}

Design withRandomLists(Design design, const Model& model, unsigned seed, int mostWidth) {
    Dice dice(seed);
    const int width = std::min(dice.pick({4, 8, 12, 30, 50}), mostWidth);
    const Plan plan = compile(model, design);
    for (const EffectiveSetting& setting : plan.settings) {
        const Layer& layer = model.layers[setting.layer];
        const int channels = channelCountOf(plan, setting.layer, setting.knob);
        if ((channels == 0 && setting.knob != "port") || dice.oneIn(2)) {
            continue;
        }
        const bool eachElement = knobOf(setting.knob).name == knobs::result && dice.oneIn(2);
        Design listed = design;
        listed.set(Scope::layer(layer.name), setting.knob,
                   channels == 0 ? Setting(dice.type(1, width))
                                 : dice.types(eachElement ? layer.outputShapes.front() : Shape{channels}, width));
        try {
            compile(model, listed);
            design = std::move(listed);
        } catch (const Error&) {
            // Exact products of these types are too wide, or this result is not the layer's output.
            continue;
        }
    }
    return design;
}

} // namespace lutra::testing
