#pragma once

namespace lutra::layout {

struct LevelGraph;

/// Orders each row so that few links cross.
void orderRows(LevelGraph& graph);

} // namespace lutra::layout
