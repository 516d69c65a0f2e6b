#pragma once

#include <vector>

namespace lutra::layout {

class LevelGraph;

/// The x of each vertex's centre. `widths` includes the room that a vertex keeps free around itself.
/// Chains, trunks and the main path of a residual block are straight, and forks are centred over their branches.
std::vector<double> placeAcross(const LevelGraph& graph, const std::vector<double>& widths);

} // namespace lutra::layout
