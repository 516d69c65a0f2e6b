#include "core/compile/lower/folding.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra::lowering {
namespace {

Tensor biasValuesOf(const KernelAndBias& layer) {
    return layer.bias ? layer.bias->withScaleApplied().values : Tensor();
}

/// `biasAt` gives each of the new biases, of which there is one for each filter, or more if the old ones are.
template <typename BiasAt>
void replaceConstants(KernelAndBias& layer, std::vector<double> weights, const BiasAt& biasAt) {
    const Tensor old = biasValuesOf(layer);
    std::vector<double> biases(std::max(layer.filters(), old.size()));
    for (int i = 0; i < sizeOf(biases); ++i) {
        biases[i] = biasAt(i, old[i % old.size()]);
    }
    layer.bias =
        Weights{Tensor(old.size() > layer.filters() ? old.shape() : Shape{layer.filters()}, std::move(biases))};
    layer.kernel = {Tensor(layer.kernel.values.shape(), std::move(weights))};
}

/// One value for each of a layer's input channels.
Tensor forChannels(const Weights& constant, const Shape& normalised, int channels) {
    const Tensor values = constant.withScaleApplied().values;
    // The channels are all the values of a flattened tensor, or else the one axis along which the constant varies.
    return elementCount(normalised) == channels ? values.broadcastTo(normalised)
                                                : values.reshaped({values.size()}).broadcastTo({channels});
}

} // namespace

void foldAfter(KernelAndBias& layer, const layers::Affine& affine) {
    const auto at = [](const Tensor& tensor, int index) { return static_cast<float>(tensor[index % tensor.size()]); };
    const Tensor scale = affine.scale.withScaleApplied().values;
    const Tensor offset = affine.bias.withScaleApplied().values;
    const Tensor kernel = layer.kernel.withScaleApplied().values;
    std::vector<double> weights(kernel.size());
    for (int i = 0; i < kernel.size(); ++i) {
        weights[i] = at(scale, i) * at(kernel, i);
    }
    replaceConstants(layer, std::move(weights),
                     [&](int i, double bias) { return at(scale, i) * static_cast<float>(bias) + at(offset, i); });
}

void foldBefore(KernelAndBias& layer, int groups, const layers::Affine& affine, const Shape& normalised) {
    const Tensor kernel = layer.kernel.withScaleApplied().values;
    const int filters = layer.filters();
    const int groupChannels = kernel.shape()[kernel.rank() - 2];
    const Tensor scale = forChannels(affine.scale, normalised, groups * groupChannels);
    const Tensor offset = forChannels(affine.bias, normalised, groups * groupChannels);
    std::vector<double> weights(kernel.size());
    std::vector<double> added(filters);
    for (int i = 0; i < kernel.size(); ++i) {
        const int filter = i % filters;
        const int channel = filter / (filters / groups) * groupChannels + i / filters % groupChannels;
        weights[i] = kernel[i] * scale[channel];
        added[filter] += kernel[i] * offset[channel];
    }
    replaceConstants(layer, std::move(weights), [&](int i, double bias) { return bias + added[i % filters]; });
}

} // namespace lutra::lowering
