#pragma once

#include "core/explore/compress/training/row_table.hpp"

#include <functional>

namespace lutra::training {

/// Runs the graph on `count` blocks from `first` on, and shows `look` the result of each operation for each.
void inspectBlocks(const ScalarGraph& graph, std::span<const float> values, const Lessons& lessons, std::size_t first,
                   std::size_t count, const std::function<void(std::span<const SampleLanes>)>& look);

/// The mean loss on the first blocks.
double lossOn(const ScalarGraph& graph, std::span<const float> values, const Lessons& lessons, std::size_t blocks);

/// The bias that a sum ends in, or oneParameter.
int biasOf(const ScalarGraph& graph, const ScalarOp& op);

/// What a weight, a bias or the step of a grid meets, over all its uses.
struct Surroundings {
    float inputMean = 0;
    /// Both are deviations. The input of a bias counts as having 1.
    float inputSpread = 0;
    float sumSpread = 0;
    /// The bias of all the sums that a weight is in, or oneParameter.
    int bias = oneParameter;
};

/// One for each parameter, from a few blocks.
std::vector<Surroundings> survey(const ScalarGraph& graph, std::span<const float> values, const Lessons& lessons,
                                 std::size_t firstBlock);

/// Narrows the grids that are learnt to what reaches them, with so many bits that they still lose little.
void fitGrids(ScalarGraph& graph, std::vector<float>& values, const Lessons& lessons);

} // namespace lutra::training
