#pragma once

#include "core/compile/program/primitives.hpp"

#include <array>

namespace lutra {

/// The rows that one operand of an elementwise kernel reads.
struct RowSource {
    const void* lanes = nullptr;
    /// The row to read for each row of the result; null if they are the same.
    const int* rows = nullptr;

    int rowFor(int row) const { return rows == nullptr ? row : rows[row]; }
};

/// As many as IfGreater needs.
using RowSources = std::array<RowSource, 4>;

/// Computes rows of an Elementwise, without any cast. `out` may be the rows that an operand reads.
using CombineKernel = void (*)(primitives::Elementwise::Op op, const RowSources& operands, int rows, void* out);

/// The operation that joins two cells of a Reduce.
constexpr primitives::Elementwise::Op joiningOp(primitives::Reduce::Op op) {
    using Op = primitives::Elementwise::Op;
    if (op == primitives::Reduce::Op::Max) {
        return Op::Maximum;
    }
    return op == primitives::Reduce::Op::Min ? Op::Minimum : Op::Add;
}

} // namespace lutra
