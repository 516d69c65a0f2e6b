#pragma once

#include "core/compile/lower/layer_context.hpp"

namespace lutra::lowering {

/// `inputs` has a view for each operand, empty for a constant one.
std::vector<View> lowerRecurrent(const LayerContext& context, const layers::Recurrent& recurrent,
                                 const std::vector<View>& inputs);

} // namespace lutra::lowering
