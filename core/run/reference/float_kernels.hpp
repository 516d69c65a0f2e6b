#pragma once

#include "core/run/block/operands.hpp"

namespace lutra {

/// The products of one patch of a Contract with some of its filters.
struct FloatPatch {
    const double* input = nullptr;
    /// The `depth` input rows to multiply; -1 is padding.
    const int* rows = nullptr;
    int depth = 0;
    /// The first filter's first weight. The weights for the next row are `weightStride` further on.
    const double* weights = nullptr;
    int weightStride = 0;
    int filters = 0;
};

/// The SIMD loops of the float reference, on rows of doubles. They fuse no multiplication with an addition and never
/// add across lanes, so every target gives the same bits.
struct FloatKernels {
    CombineKernel combine;
    /// Gives one row a filter, starting from that filter's bias.
    void (*multiplyPatch)(const FloatPatch& patch, const double* biases, double* out);
    /// Gives one row: the bias plus the products of `depth` consecutive rows with rows that are `stride` apart.
    void (*dot)(const double* left, const double* right, int stride, int depth, double bias, double* out);
    void (*divide)(const double* from, int rows, int divisor, double* out);
    void (*evaluate)(TableFunction function, double* lanes, int rows);
    /// Rounds to float32, and then casts to the grid.
    void (*quantise)(const FixedType& grid, double* lanes, int rows);
};

/// Those for blocks of this many lanes, of the best target that the processor offers.
const FloatKernels& floatKernels(int lanes);

} // namespace lutra
