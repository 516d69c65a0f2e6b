#pragma once

#include "core/read/keras/hgq/learned_quantiser.hpp"
#include "core/read/keras/layers/layer_call.hpp"

namespace lutra::keras {

/// The variables of a layer that has nothing else: its counters, then the quantisers of its output and its inputs.
WeightRoles portRoles(const SavedLayer& layer);
/// Gives a layer that the call has added the quantisers of its inputs and of its output.
void quantisePorts(const LayerCall& call, Layer& layer);
void quantiseOutput(const LayerCall& call, Layer& layer);

} // namespace lutra::keras
