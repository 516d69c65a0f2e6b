#pragma once

#include "core/explore/compress/remains.hpp"
#include "widgets/graph/overlay.hpp"

namespace lutra {

/// Shows on a graph of so many layers what is left of each.
Colouring remainsColouring(const std::map<int, LayerRemains>& remains, int layers, bool isRetrained);

} // namespace lutra
