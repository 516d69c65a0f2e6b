#pragma once

#include "core/model/model.hpp"

namespace lutra {

/// A place in a layer that holds weights, or that could, as for a bias that the layer lacks.
struct WeightSlot {
    /// Unique in the layer: "kernel", "bias", "depthwise.kernel", "backward.recurrent_kernel". Files store it.
    std::string name;
    /// Null if the slot is empty.
    const Weights* weights = nullptr;
};

/// The pointers lead into `layer`.
std::vector<WeightSlot> weightSlotsOf(const Layer& layer);
/// Throws an Error if the layer has no such slot. Shapes are not checked.
void putWeights(Layer& layer, std::string_view slot, const Weights& weights);

} // namespace lutra
