#pragma once

#include "core/base/number/fixed_type.hpp"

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
using Setting = std::variant<Automatic, Grown, FixedType, int, double, std::string>;

/// The text that parseSetting reads back.
std::string toString(const Setting& setting);

} // namespace lutra
