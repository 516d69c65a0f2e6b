#pragma once

#include "core/compile/lower/layer_context.hpp"

namespace lutra::lowering {

/// A function whose results only quantisers of a known resolution read. They give just what they would give for the
/// function in float32, unless the design sets its tables or its result, or they would be too large.
/// Without a resolution this is applyFunction.
ValueId applyFunctionFor(const LayerContext& context, const Activation& activation, ValueId input, const Typing& result,
                         const std::optional<Resolution>& resolution);

/// input * factor, ahead of a quantiser of this fraction. A product that float32 rounds onto a tie lands on it too.
ValueId scaledKeepingTies(const LayerContext& context, ValueId input, double factor, int fraction);

} // namespace lutra::lowering
