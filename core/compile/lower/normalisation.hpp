#pragma once

#include "core/compile/lower/layer_context.hpp"

namespace lutra::lowering {

/// result(x * scale + bias), with the knobs `scale`, `bias` and `result`; either constant may be missing.
ValueId scaleAndShift(const LayerContext& context, ValueId input, const std::optional<Weights>& scale,
                      const std::optional<Weights>& bias, ValueId growsFrom = noValue);
/// x / sqrt(the sum of x^2 along the axes).
ValueId toUnitLength(const LayerContext& context, ValueId input, const std::vector<int>& axes);

View lowerAffine(const LayerContext& context, const layers::Affine& affine, const View& input);
View lowerLayerNorm(const LayerContext& context, const layers::LayerNorm& norm, const View& input);

} // namespace lutra::lowering
