#include "core/read/keras/activations.hpp"
#include "core/read/keras/layers/layer_call.hpp"

namespace lutra::keras {
namespace {

Operands named(LayerCall& call) {
    return call.add(layers::Identity{}, call.activation());
}

Operands parametrised(LayerCall& call) {
    return call.add(layers::Identity{}, *activationOfLayer(call.layer().className, call.layer().options));
}

Operands prelu(LayerCall& call) {
    return call.add(layers::Identity{}, preluOf(call.layer()));
}

template <Function function>
Operands softmax(LayerCall& call) {
    Activation activation = Activation::of(function);
    if (const Value axis = call.parameter(2, "axis"); !axis.isNull()) {
        activation.axes = call.axes(axis);
    }
    if (!call.argument(1, "mask").tensors.empty()) {
        fail("a masked softmax is not supported");
    }
    return call.add(layers::Identity{}, std::move(activation));
}

Operands inactive(LayerCall& call) {
    return call.add(layers::Identity{});
}

} // namespace

LayerKinds activationKinds() {
    return {
        {"Activation QActivation", named, "activation"},
        {"ReLU", parametrised, "max_value negative_slope threshold"},
        {"LeakyReLU", parametrised, "alpha negative_slope"},
        {"ThresholdedReLU", parametrised, "theta"},
        {"ELU", parametrised, "alpha"},
        {"PReLU", prelu, "shared_axes", [](const SavedLayer&) { return WeightRoles{{"alpha"}}; }},
        {"Softmax tf.nn.softmax", softmax<Function::Softmax>, "axis function"},
        {"LogSoftmax tf.nn.log_softmax", softmax<Function::LogSoftmax>, "axis function"},
        {"Sparsemax", softmax<Function::Sparsemax>, "axis"},
        // These act only in training.
        {"Dropout SpatialDropout1D SpatialDropout2D SpatialDropout3D AlphaDropout GaussianDropout GaussianNoise "
         "ActivityRegularization RandomFlip RandomRotation RandomZoom RandomTranslation RandomContrast "
         "RandomBrightness Identity StopGradient tf.identity tf.stop_gradient",
         inactive, anyOptions},
    };
}

} // namespace lutra::keras
