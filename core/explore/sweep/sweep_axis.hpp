#pragma once

#include "core/model/design/design.hpp"

#include <optional>

namespace lutra {

struct Model;

/// One field of a type that a sweep can vary by itself.
enum class Facet { Bits, IntegerBits, Rounding, Overflow };

/// What the name of an axis means: a declared knob as a whole, or one facet of some types.
struct AxisKnob {
    /// A knob's id. It is empty for a facet of all weights and values, or of those that `only` names.
    std::string knob;
    std::optional<Facet> facet;
    std::optional<Knob::Holds> only;

    /// Whether a facet applies to the type of this id.
    bool covers(std::string_view typeId) const;
    bool affectsNumbers() const;
};

/// Reads a knob's id; "bits", "weight_bits", "value_bits", "integer_bits", "rounding" or "overflow"; or a facet of one
/// type, such as "accum.bits". Throws an Error that suggests the nearest name.
AxisKnob parseAxisKnob(std::string_view name);

struct SweepAxis {
    /// None means the whole model.
    std::vector<Scope> scopes;
    std::string knob;
    /// Each in its one proper spelling.
    std::vector<std::string> values;

    /// "reuse" or "fc1,fc2:weight_bits".
    std::string name() const;
    bool operator==(const SweepAxis&) const = default;
};

/// Something to vary, as a dialog offers it.
struct AxisChoice {
    std::string knob;
    std::string label;
    std::string help;
    /// Values to start from, for parseAxisValues.
    std::string example;
    bool modelWide = false;
};
std::vector<AxisChoice> axisChoices();

/// Reads a list of values and ranges: "1,2,4", "4:16", "4:16:2", "1:64:x2", "<8,3>,<10,4>", or "all" of a choice.
/// Throws an Error that says what the knob accepts.
std::vector<std::string> parseAxisValues(std::string_view knob, std::string_view text);

/// The layer of this name, or else the kind. Throws an Error that suggests the nearest name.
Scope scopeNamed(const std::string& name, const Model& model);
/// Reads [LAYER,...:]KNOB=VALUES.
SweepAxis parseAxis(std::string_view text, const Model& model);

} // namespace lutra
