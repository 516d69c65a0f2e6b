#pragma once

#include "core/explore/compress/training/scalar_graph.hpp"

namespace lutra::training {

/// The nearest value that the user's type for a parameter holds, if there is such a type.
float withinLockedType(const ScalarGraph& graph, int parameter, float value);

/// Drops the low bits of each bias that make little or no difference to the grids after it. Weights must be rounded.
void roundBiases(const ScalarGraph& graph, std::vector<float>& values);

} // namespace lutra::training
