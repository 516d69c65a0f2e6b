#pragma once

namespace lutra::layout {

class LevelGraph;

/// Orders each row so that few links cross, and returns how many still do.
long long orderRows(LevelGraph& graph);

} // namespace lutra::layout
