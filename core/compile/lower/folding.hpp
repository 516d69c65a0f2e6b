#pragma once

#include "core/model/model.hpp"

/// Merges a normalisation into the weights of a dense or convolutional layer.
namespace lutra::lowering {

/// A kernel has its filters last.
struct KernelAndBias {
    Weights kernel;
    std::optional<Weights> bias;

    int filters() const { return kernel.values.shape().back(); }
};

/// For a normalisation of the layer's results. In float32, as hls4ml does it.
void foldAfter(KernelAndBias& layer, const layers::Affine& affine);
/// For a normalisation of the layer's input. `normalised` is the shape that it was applied to.
void foldBefore(KernelAndBias& layer, int groups, const layers::Affine& affine, const Shape& normalised);

} // namespace lutra::lowering
