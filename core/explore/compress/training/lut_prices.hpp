#pragma once

#include "core/explore/compress/training/scalar_graph.hpp"

namespace lutra::training {

/// What a graph costs as unrolled adder graphs, in LUTs. The figures are fitted to counted netlists.
struct LutPrices {
    double total = 0;
    /// For each parameter, what one signed digit of it costs in all its uses.
    std::vector<float> perDigit;
    std::vector<float> perBitOfGrid;
    /// What each grid's clamping costs in all its uses.
    std::vector<float> ofClamping;
    /// What each operation costs besides the digits of its weights.
    std::vector<float> ofOps;
};

/// A weight counts with at most `mostDigits`, for one that has yet to be rounded.
LutPrices priceInLuts(const ScalarGraph& graph, std::span<const float> values, int mostDigits);

/// For each weight, its share of the LUTs of the channel that it reads, which go when the last such weight does. The
/// weights that read a channel share them in proportion to `strengths`, which are far below 1.
std::vector<float> channelShares(const ScalarGraph& graph, const LutPrices& prices, std::span<const float> strengths);

/// The nearest sum of at most this many powers of two, each of either sign.
float nearestWithDigits(float value, int digits);
/// The fewest such powers that give the value.
int signedDigitsOf(float value);

} // namespace lutra::training
