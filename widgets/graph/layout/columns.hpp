#pragma once

#include "widgets/graph/layout/layout.hpp"

namespace lutra {

/// The drawing, broken like a newspaper's text into as few columns as show all of it in `room`. It breaks where few
/// edges cross. If no columns fit when scaled by `leastZoom`, the drawing stays as it is.
GraphLayout inColumns(const GraphLayout& tall, const std::vector<GraphEdge>& edges, const QSizeF& room,
                      double leastZoom);

} // namespace lutra
