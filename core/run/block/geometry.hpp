#pragma once

#include "core/compile/program/program.hpp"

#include <span>

namespace lutra {

/// Which input rows a Contract multiplies. A patch is the rows that one group's filters read at one output pixel.
/// Patch p gives the output rows from p * groupFilters on.
class Patches {
public:
    Patches(const Program& program, const primitives::Contract& contract);

    /// Writes the `depth` rows of a patch in the order of the weights, with -1 for padding.
    void listRows(int patch, int* rows) const;
    int firstFilter(int patch) const { return patch % groups_ * groupFilters; }

    int count = 0;
    int depth = 0;
    int filters = 0;
    int groupFilters = 0;

private:
    std::vector<int> pixels_;
    int cells_;
    int channels_;
    int groups_;
};

/// Which input rows a Reduce combines.
class Pools {
public:
    Pools(const Program& program, const primitives::Reduce& reduce);

    int count() const { return static_cast<int>(starts_.size()) - 1; }
    /// The first row of each cell inside the input, for one output pixel. A cell's channels are consecutive rows.
    std::span<const int> cellsOf(int pixel) const {
        return {cellRows_.data() + starts_[pixel], cellRows_.data() + starts_[pixel + 1]};
    }

    int channels = 0;

private:
    std::vector<int> cellRows_;
    std::vector<std::size_t> starts_;
};

/// Which rows of its operands a MatMul multiplies. The left ones are consecutive, the right ones `columns` apart.
struct MatrixShape {
    int rows = 0;
    int depth = 0;
    int columns = 0;

    int firstLeft(int outputRow) const { return outputRow / columns * depth; }
    int firstRight(int outputRow) const { return outputRow / columns / rows * depth * columns + outputRow % columns; }
};

MatrixShape matrixShapeOf(const Program& program, const primitives::MatMul& product);

/// Consecutive rows of one operand of a Concat, and where they go.
struct ConcatPiece {
    int operand = 0;
    int firstRow = 0;
    int outputRow = 0;
    int rows = 0;
};

std::vector<ConcatPiece> concatPieces(const Program& program, const primitives::Concat& concat);

} // namespace lutra
