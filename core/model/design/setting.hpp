#pragma once

#include "core/model/element_types.hpp"

#include <optional>
#include <variant>

namespace lutra {

/// "auto": Lutra chooses. Values and accumulators then lose no bits, and weights get integer bits to fit.
struct Automatic {
    bool operator==(const Automatic&) const = default;
};

/// "grow": a type as hls4ml's `auto` infers it, from the types of the operands alone.
struct Grown {
    bool operator==(const Grown&) const = default;
};

/// The value of a knob. A choice is one of its knob's words.
using Setting = std::variant<Automatic, Grown, FixedType, ElementTypes, int, double, std::string>;

/// The type that a setting is, or the container of its types for each element; nothing for other settings.
std::optional<FixedType> containerOf(const Setting& setting);

/// The text that parseSetting reads back.
std::string toString(const Setting& setting);

} // namespace lutra
