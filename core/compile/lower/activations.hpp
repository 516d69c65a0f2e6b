#pragma once

#include "core/compile/lower/layer_context.hpp"

namespace lutra::lowering {

/// The function and then the quantiser, typed by the context's `result`.
View lowerActivation(const LayerContext& context, const Activation& activation, const View& input);
/// The function alone.
ValueId applyFunction(const LayerContext& context, const Activation& activation, ValueId input, const Typing& result);
ValueId applyQuantiser(const LayerContext& context, const std::optional<Quantiser>& quantiser, ValueId input);
/// The same; a quantiser with learned widths takes a view in any layout. Without a quantiser, both give the input.
View quantised(const LayerContext& context, const std::optional<Quantiser>& quantiser, const View& input);
ValueId applySoftmax(const LayerContext& context, ValueId input, const std::vector<int>& axes, const Typing& result);
ValueId applySparsemax(const LayerContext& context, ValueId input, const std::vector<int>& axes, const Typing& result);
ValueId applyLogSoftmax(const LayerContext& context, ValueId input, const std::vector<int>& axes, const Typing& result);

} // namespace lutra::lowering
