#pragma once

#include "core/explore/compress/training/scalar_graph.hpp"

namespace lutra::training {

/// What a graph costs as unrolled adder graphs, in LUTs.
struct LutPrices {
    double total = 0;
    /// For each parameter, what one signed digit of it costs in all its uses.
    std::vector<float> perDigit;
    std::vector<float> perBitOfGrid;
};

/// A weight counts with at most `mostDigits`, for one that has yet to be rounded.
LutPrices priceInLuts(const ScalarGraph& graph, std::span<const float> values, int mostDigits);

/// The nearest sum of at most this many powers of two, each of either sign.
float nearestWithDigits(float value, int digits);
/// The fewest such powers that give the value.
int signedDigitsOf(float value);

} // namespace lutra::training
