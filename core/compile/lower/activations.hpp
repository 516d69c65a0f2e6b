#pragma once

#include "core/compile/lower/layer_context.hpp"

namespace lutra::lowering {

/// The function and then the quantiser, typed by the context's `result`.
View lowerActivation(const LayerContext& context, const Activation& activation, const View& input);
/// The function alone.
ValueId applyFunction(const LayerContext& context, const Activation& activation, ValueId input, const Typing& result);
ValueId applyQuantiser(const LayerContext& context, const Quantiser& quantiser, ValueId input);
/// A trained quantiser with a type for each element, broadcast against the view.
View applyElementTypes(const LayerContext& context, const ElementTypes& types, const View& input);
ValueId applySoftmax(const LayerContext& context, ValueId input, const std::vector<int>& axes, const Typing& result);
ValueId applySparsemax(const LayerContext& context, ValueId input, const std::vector<int>& axes, const Typing& result);
ValueId applyLogSoftmax(const LayerContext& context, ValueId input, const std::vector<int>& axes, const Typing& result);

} // namespace lutra::lowering
