#pragma once

#include "core/compile/lower/layer_context.hpp"

namespace lutra::lowering {

using ReduceOp = primitives::Reduce::Op;

/// Reduces whole axes, which stay with an extent of 1.
ValueId reduceAxes(ProgramBuilder& builder, ReduceOp op, ValueId input, const std::vector<int>& axes,
                   const Typing& accumulator = {}, const Typing& result = {});
/// The number of elements along the axes.
int extentOf(const Shape& shape, const std::vector<int>& axes);

View lowerPool(const LayerContext& context, const layers::Pool& pool, const View& input);
View lowerReduction(const LayerContext& context, const layers::Reduction& reduction, const View& input);

} // namespace lutra::lowering
