#pragma once

#include "core/model/model.hpp"

#include <cmath>

namespace lutra {

/// How much of a value the quantisers that read it can tell.
struct Resolution {
    /// The value may be rounded down to this fraction,
    int fraction = 0;
    /// unless they also tell a value on that grid from one between its points,
    bool tellsTies = false;
    /// and clamped to this size.
    double reach = HUGE_VAL;
};

/// Whether there is a quantiser, and its widths were learned element by element.
bool isLearned(const std::optional<Quantiser>& quantiser);
bool hasLearnedWidths(const Layer& layer);
/// The types to which the quantiser casts its input as it comes, or null.
const ElementTypes* unscaledTypesOf(const Quantiser& quantiser);
/// Nothing unless the quantiser has a grid for each element.
std::optional<Resolution> resolutionOf(const std::optional<Quantiser>& quantiser);
/// What serves both; nothing if either is missing.
std::optional<Resolution> finerOf(const std::optional<Resolution>& a, const std::optional<Resolution>& b);

/// The quantisers through which a layer's operation reads an operand. There are none if it reads it as it is.
std::vector<Quantiser> quantisersReading(const Layer& layer, int operand);

} // namespace lutra
