#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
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
    const std::vector<EffectiveSetting> settings = compile(model, {}).settings;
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
            return design;
        } catch (const Error&) {
            continue;
        }
    }
}

} // namespace lutra::testing
