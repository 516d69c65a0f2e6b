#include "core/read/keras/hgq/hgq.hpp"

#include "core/read/keras/activations.hpp"

#include <algorithm>

namespace lutra::keras {

LayerKinds hgqKinds() {
    LayerKinds kinds;
    for (const auto family : {hgqAttentionKinds, hgqFirstKinds, hgqLayerKinds, hgqRecurrentKinds, hgqTableKinds}) {
        std::ranges::move(family(), std::back_inserter(kinds));
    }
    return kinds;
}

bool isCommonToHgq(const SavedLayer& layer, std::string_view option) {
    constexpr std::string_view common =
        "iq_conf iq_confs oq_conf enable_iq enable_oq enable_ebops ebops_factor beta0 parallelization_factor";
    return layer.className.starts_with("hgq") && listsWord(common, option);
}

Operands addAsKeras(LayerCall& call, std::string_view className, std::map<std::string, Tensor> weights,
                    const std::function<void(Layer&)>& amend) {
    if (isGated(call.layer()) || !call.layer().inner.empty()) {
        fail("glu and PReLU are not supported as its own activation; make them a layer after it");
    }
    const SavedLayer plain{.className = std::string(className),
                           .name = call.layer().name,
                           .options = call.layer().options,
                           .weights = std::move(weights)};
    LayerCall plainCall = call.of(plain);
    return call.amend(findKind(plain)->convert(plainCall), amend);
}

std::pair<Weights*, Weights*> productWeightsOf(Layer& layer) {
    const auto pointerTo = [](std::optional<Weights>& weights) { return weights ? &*weights : nullptr; };
    if (auto* dense = std::get_if<layers::Dense>(&layer.operation)) {
        return {&dense->kernel, pointerTo(dense->bias)};
    }
    if (auto* convolution = std::get_if<layers::Convolution>(&layer.operation)) {
        return {&convolution->kernel, pointerTo(convolution->bias)};
    }
    if (auto* einsum = std::get_if<layers::Einsum>(&layer.operation)) {
        return {pointerTo(layer.operands.back().constant), pointerTo(einsum->bias)};
    }
    return {};
}

Tensor combinedAsFloats(const Tensor& a, const Tensor& b, const std::function<float(float, float)>& combine) {
    const Shape shape = broadcastShape(a.shape(), b.shape());
    const Tensor left = a.broadcastTo(shape);
    const Tensor right = b.broadcastTo(shape);
    std::vector<double> values(left.size());
    for (int i = 0; i < left.size(); ++i) {
        values[i] = combine(static_cast<float>(left[i]), static_cast<float>(right[i]));
    }
    return {shape, std::move(values)};
}

} // namespace lutra::keras
