#pragma once

#include "core/read/keras/layers/layer_call.hpp"

#include <functional>

/// The layers of HGQ2, whose classes are named "hgq>...", and of the first HGQ, "HGQ>...".
namespace lutra::keras {

/// One function a family, each in the file of its name.
LayerKinds hgqAttentionKinds();
LayerKinds hgqFirstKinds();
LayerKinds hgqLayerKinds();
LayerKinds hgqRecurrentKinds();
LayerKinds hgqTableKinds();

/// Whether the layer is one of HGQ2's, and the option one that all of those may have.
bool isCommonToHgq(const SavedLayer& layer, std::string_view option);

/// A proxy model of the first HGQ keeps its quantised weights in ordinary layers. This gives them their types.
void typeProxyWeights(Model& model);

/// Adds the call as one of the Keras layer that it builds on, with these weights, and lets `amend` finish that layer.
Operands addAsKeras(LayerCall& call, std::string_view className, std::map<std::string, Tensor> weights,
                    const std::function<void(Layer&)>& amend);

/// The kernel and the bias of a dense, convolutional or EinsumDense layer. Either is null if the layer has none.
std::pair<Weights*, Weights*> productWeightsOf(Layer& layer);

/// Combines two tensors in float32, as the frameworks do, with NumPy's broadcasting.
Tensor combinedAsFloats(const Tensor& a, const Tensor& b, const std::function<float(float, float)>& combine);

} // namespace lutra::keras
