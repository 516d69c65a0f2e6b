#pragma once

#include "core/base/error.hpp"
#include "core/compile/program/program.hpp"
#include "core/model/design/design.hpp"

namespace lutra {

/// What a design makes of one Value.
struct BoundValue {
    FixedType type;
    /// Proven to hold every code that the value can take, whatever the input.
    CodeRange range;
    /// What is cast to `type` is a code of this fraction, proven to lie in `exactRange` and to have at most maxWidth
    /// bits. For an accumulator of a sum that is the sum of the rounded terms, and the range holds partial sums too.
    /// For inputs, constants and copies these repeat the type's fraction and `range`.
    int exactFraction = 0;
    CodeRange exactRange;
    /// Whether the proof leaves room for the type's overflow mode to act.
    bool mayOverflow = false;
    /// A constant's codes.
    std::shared_ptr<const std::vector<Wide>> codes;
    /// Where elements have types of their own: the range of element i is at i modulo their number. Otherwise null.
    std::shared_ptr<const std::vector<CodeRange>> elementRanges;
    /// Of all that decides the value's codes, given the inputs. Values of any two Plans that share it are equal.
    Hash hash = 0;
};

/// A Program with settled types, integer weights and tables: what the emulator runs and the generator prints.
/// Its Program also runs in float, which shows what each value would be if no bits were lost.
struct Plan {
    Program program;
    /// One for each of the Program's values.
    std::vector<BoundValue> values;
    /// Every knob that affects the numbers, layer by layer.
    std::vector<EffectiveSetting> settings;
    Notices notices;
    /// The design's, if it was retrained. The constants hold them already.
    std::optional<OwnWeights> weights;

    const FixedType& typeOf(ValueId value) const { return values[value].type; }
    const std::vector<Wide>& codesOf(ValueId constant) const { return *values[constant].codes; }
    /// The setting of one layer's knob, or null if the layer has no such knob under this design.
    const EffectiveSetting* findSetting(int layer, std::string_view knob) const;
    /// The setting that types a value, or null.
    const EffectiveSetting* settingOf(ValueId value) const;
};

} // namespace lutra
