#pragma once

#include "core/model/model.hpp"

namespace lutra::lowering {

/// A quantiser that reads another's values, pooled, added or moved, on a scale that differs by a power of two, meets
/// exact ties all the time. A rounded reciprocal of its scale would tip each of them to one side.
///
/// For each layer that is such a quantiser, this gives a fraction to which x / scale can be rounded: that puts the ties
/// back, and takes no other value across one.
std::vector<std::optional<int>> tieFractions(const Model& model);

} // namespace lutra::lowering
