#pragma once

#include "core/compile/lower/layer_context.hpp"

/// Layers with several operands. `inputs` has a view for each of the layer's operands, empty for a constant one.
namespace lutra::lowering {

View lowerMerge(const LayerContext& context, const layers::Merge& merge, const std::vector<View>& inputs);
View lowerConcatenate(const LayerContext& context, const layers::Concatenate& concatenate,
                      const std::vector<View>& inputs);

} // namespace lutra::lowering
