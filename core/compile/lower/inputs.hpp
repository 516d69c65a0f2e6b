#pragma once

#include "core/compile/lower/layer_context.hpp"

namespace lutra::lowering {

/// Makes the Program's port, whose type is the layer's result unless `port` is set or the result is a list. The result
/// is then a cast behind the port.
View lowerInput(const LayerContext& context, const layers::Input& input);

} // namespace lutra::lowering
