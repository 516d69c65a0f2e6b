#pragma once

#include "core/explore/diagnosis/fit.hpp"
#include "core/project/store/records.hpp"

namespace lutra {

struct Plan;

/// The widths that most of a design's weights and values have, as a fit's options. A fit with them keeps its size.
FitOptions usualWidthsOf(const Plan& plan);
/// The mean width of its types of weights and of values, which places a design that no sweep has placed.
Coordinates meanWidthsOf(const Plan& plan);

} // namespace lutra
