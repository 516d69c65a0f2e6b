#pragma once

#include "core/hardware/hls/code/symbols.hpp"

/// Declares the structs and types that specialise the kernels in resources/hls/kernels. Each returns the new name.
namespace lutra::hls {

/// Whether the product is a loop over the rows of a weight memory. At reuse 1 the strategies are the same hardware.
bool readsWeightMemory(const ProductSchedule& product);

/// How the matrix of a product, output by output, is cut into rows.
struct MatrixLayout {
    int rows = 1;
    int columns = 1;
    /// The multipliers that share a row of a weight memory.
    int lanes = 1;
};
MatrixLayout matrixLayoutOf(const Plan& plan, const Node& node, const ProductSchedule& product);

/// For a Contract or a MatMul.
std::string declareProduct(Symbols& symbols, const Node& node);

/// Whether the result of a Reduce depends on the order of its cells.
bool needsCellOrder(const Plan& plan, const primitives::Reduce& reduce);
std::string declareReduction(Symbols& symbols, const Node& node);

/// For the Table or Gather that computes `output`.
std::string declareIndex(Symbols& symbols, ValueId output, const TableIndex& index);

/// The type of one axis of a window.
std::string axisType(const WindowAxis& axis, int length);
/// A window over `repeats` inputs of these spatial extents.
std::string declareWindow(Symbols& symbols, ValueId output, const Window& window, const Shape& lengths, int repeats);

} // namespace lutra::hls
