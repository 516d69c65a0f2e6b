#pragma once

#include "core/compile/lower/layer_context.hpp"

namespace lutra::lowering {

/// input * factors + offsets, as positions for readRows.
ValueId rowsAt(const LayerContext& context, ValueId input, const Tensor& factors, const Tensor& offsets);
/// The entry at each position, in float too.
ValueId readRows(const LayerContext& context, ValueId positions, std::vector<double> entries, const Typing& result);

View lowerLookup(const LayerContext& context, const layers::Lookup& lookup, const View& input);
/// Where there is a mask, which is broadcast against the input, only elements at which it is positive take part.
ValueId applyTableSoftmax(const LayerContext& context, const layers::TableSoftmax& softmax, ValueId input,
                          ValueId mask = noValue);

} // namespace lutra::lowering
