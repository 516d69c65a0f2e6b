#pragma once

#include "core/explore/compress/training/scalar_graph.hpp"

#include <array>

namespace lutra::training {

/// Samples pass through a graph this many at a time.
inline constexpr int passSamples = 64;

/// One number of each sample of a block.
struct alignas(64) SampleLanes {
    std::array<float, passSamples> of{};
};

struct LaneMoments {
    float mean = 0;
    float variance = 0;
};

/// Computes the result of each operation from the columns of one block.
void passForward(const ScalarGraph& graph, const float* values, const SampleLanes* columns, SampleLanes* results);

/// After passForward, adds the slope of the block's summed loss to each parameter's `gradient`. For a step or a reach
/// that is the slope by its logarithm. `slopes` is room for each operation, all zero before and after.
void passBackward(const ScalarGraph& graph, const float* values, const SampleLanes* results, SampleLanes* slopes,
                  float* gradient);

LaneMoments momentsOf(const SampleLanes& lanes);

} // namespace lutra::training
