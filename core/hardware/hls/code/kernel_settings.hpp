#pragma once

#include "core/hardware/hls/code/adder_table.hpp"
#include "core/hardware/hls/code/symbols.hpp"

/// Declares the structs and types that specialise the kernels in resources/hls/kernels. Each returns the new name.
namespace lutra::hls {

/// For a Contract or a MatMul.
std::string declareProduct(Symbols& symbols, const Node& node);

/// The same for one that is distributed.
std::string declareAdders(Symbols& symbols, const Node& node, const AdderTable& table);

std::string declareReduction(Symbols& symbols, const Node& node);

/// For the Table or Gather that computes `output`.
std::string declareIndex(Symbols& symbols, ValueId output, const TableIndex& index);

/// The type of one axis of a window.
std::string axisType(const WindowAxis& axis, int length);
/// A window over `repeats` inputs of these spatial extents.
std::string declareWindow(Symbols& symbols, ValueId output, const Window& window, const Shape& lengths, int repeats);

} // namespace lutra::hls
