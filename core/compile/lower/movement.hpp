#pragma once

#include "core/compile/lower/layer_context.hpp"

namespace lutra::lowering {

/// Picks positions along each axis, with -1 for zeros; an empty list keeps an axis.
ValueId pick(ProgramBuilder& builder, ValueId input, const std::vector<std::vector<int>>& positions);
/// The positions of the last axis from `first` on.
ValueId sliceLast(ProgramBuilder& builder, ValueId input, int first, int count);
/// The transposition that puts the channels of a windowed layer's input last.
std::vector<int> windowAxes(const View& input, const Window& window, bool channelsFirst);

View lowerRearrange(const LayerContext& context, const layers::Rearrange& rearrange, const View& input);
View lowerReindex(const LayerContext& context, const layers::Reindex& reindex, const View& input);
View lowerInterpolate(const LayerContext& context, const layers::Interpolate& interpolate, const View& input);
View lowerEmbedding(const LayerContext& context, const layers::Embedding& embedding, const View& input);

} // namespace lutra::lowering
