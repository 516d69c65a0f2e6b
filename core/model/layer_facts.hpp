#pragma once

#include "core/model/model.hpp"

#include <cstdint>

namespace lutra {

/// What the layer was built with, as names and values: {"kernel", "3×3"}, {"stride", "2×2"}, {"activation", "relu"}.
using LayerAttributes = std::vector<std::pair<std::string, std::string>>;
LayerAttributes attributesOf(const Layer& layer);
/// "kernel 3×3, stride 2×2".
std::string toString(const LayerAttributes& attributes);

/// The numbers that the layer computes with. A normalisation has one scale and one bias for each channel.
std::int64_t parameterCount(const Layer& layer);
/// Those of them that are zero in the model file.
std::int64_t zeroParameterCount(const Layer& layer);

} // namespace lutra
