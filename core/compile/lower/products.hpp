#pragma once

#include "core/compile/lower/layer_context.hpp"

namespace lutra::lowering {

/// A bias for the sum of products of two values.
ValueId biasFor(const LayerContext& context, const Weights& bias, const char* knob, ValueId left, ValueId right);
/// A bias broadcast to a shape, cut down to the trailing axes along which it varies.
Weights periodicBias(const Weights& bias, const Shape& output);

View lowerDense(const LayerContext& context, const layers::Dense& dense, const View& input);
View lowerConvolution(const LayerContext& context, const layers::Convolution& convolution, const View& input);
View lowerSeparable(const LayerContext& context, const layers::SeparableConvolution& separable, const View& input);
/// `inputs` has a view for each operand, empty for a constant one.
View lowerEinsum(const LayerContext& context, const layers::Einsum& einsum, const std::vector<View>& inputs);
std::vector<View> lowerAttention(const LayerContext& context, const layers::Attention& attention,
                                 const std::vector<View>& inputs);

std::vector<View> lowerQuantisedAttention(const LayerContext& context, const layers::QuantisedAttention& attention,
                                          const std::vector<View>& inputs);
/// A constant (queries, keys) that is 1 where the key is not later than the query, and else 0.
ValueId earlierPositions(const LayerContext& context, int queries, int keys);

} // namespace lutra::lowering
