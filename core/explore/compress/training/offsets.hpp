#pragma once

#include "core/explore/compress/training/row_table.hpp"

namespace lutra::training {

/// A rectified channel that is always far above zero spends bits on a constant, and no gradient takes that away. This
/// moves such offsets into the biases of the channel's readers, wherever the graph then computes the same.
void dropOffsets(const ScalarGraph& graph, std::vector<float>& values, const Lessons& lessons, std::size_t firstBlock);

} // namespace lutra::training
