#pragma once

#include "core/base/number/fixed_type.hpp"
#include "core/hardware/qonnx/graph_draft.hpp"

/// Lutra's casts as QONNX's Quant nodes.
namespace lutra::qonnx {

/// The shortest run of a shape's last axes over which a list of `count` entries can be repeated.
Shape trailingShape(const Shape& shape, int count);

/// Declares the type of values that it holds already.
GraphWire declared(GraphDraft& graph, const GraphWire& wire, const FixedType& type);

/// Casts element i to the type at i modulo their number. The values lie from `low` to `high`.
/// Throws an Error if the types differ in their modes, or overflow to zero.
GraphWire castTo(GraphDraft& graph, GraphWire wire, std::span<const FixedType> types, double low, double high);

} // namespace lutra::qonnx
