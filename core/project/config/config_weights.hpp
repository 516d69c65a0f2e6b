#pragma once

#include "core/project/config/config_tree.hpp"

/// The key Retrained of Lutra's own files. It holds a design's weights, or only their name.
namespace lutra::config {

void writeWeights(ConfigTree& file, const OwnWeights& weights, WeightsAs form);
/// Takes the key out of the file. `named` are the weights that a name may stand for.
std::optional<OwnWeights> takeWeights(ConfigTree& file, const std::optional<OwnWeights>& named);

} // namespace lutra::config
