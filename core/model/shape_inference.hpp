#pragma once

#include "core/model/model.hpp"

namespace lutra {

/// The shapes of a layer's outputs. Throws an Error if its weights, options and operands do not fit together.
std::vector<Shape> inferShapes(const Layer& layer, const std::vector<Shape>& operands);

/// The transposition that takes (repeats..., channels, spatial...) to (repeats..., spatial..., channels).
std::vector<int> channelsLastAxes(int rank, int spatialAxes);
/// The transposition that undoes another.
std::vector<int> inverseAxes(const std::vector<int>& axes);
/// 0, 1, ..., count - 1.
std::vector<int> countingTo(int count);

/// The number of blocks of columns in a cell's kernels.
int gateCount(layers::Recurrent::Cell cell);
int stateCount(layers::Recurrent::Cell cell);

} // namespace lutra
