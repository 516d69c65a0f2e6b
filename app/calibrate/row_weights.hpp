#pragma once

#include "app/calibrate/rows.hpp"

namespace lutra::calibrate {

/// The statistics of a layer's weights, `perInput` of which multiply each of `inputs`. What the table does not give,
/// such as the widths of the constants, comes from bell-shaped weights that agree with what it does give.
WeightStatistics rowWeights(const RowLayer& layer, double inputs, int perInput, int fanIn);

} // namespace lutra::calibrate
