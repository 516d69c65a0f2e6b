#include "core/read/keras/layers/normalisation.hpp"

#include "core/base/utility.hpp"
#include "core/read/keras/layers/layer_call.hpp"
#include "core/read/keras/qkeras/quantiser_spec.hpp"
#include "core/read/keras/qkeras/weight_quantisers.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::keras {
namespace {

WeightRoles gammaAndBeta(const SavedLayer& layer, const std::string& prefix) {
    WeightRoles roles;
    if (layer.options["scale"].flag(true)) {
        roles.push_back({prefix + "gamma"});
    }
    if (layer.options["center"].flag(true)) {
        roles.push_back({prefix + "beta"});
    }
    return roles;
}

/// The shape in which weights for these axes of the input are broadcast against it.
Shape shapeOnAxes(const Shape& input, const std::vector<int>& axes) {
    Shape shape(input.size(), 1);
    for (const int axis : axes) {
        shape[axis] = input[axis];
    }
    return {shape.begin() + (axes.empty() ? sizeOf(shape) : axes.front()), shape.end()};
}

Operands batchNormalisation(LayerCall& call) {
    const SavedLayer& layer = call.layer();
    const Shape shape = shapeOnAxes(call.inputShape(), call.axes(call.option("axis")));
    BatchNormWeights norm(layer, "", shape);
    // QKeras quantises each of the four as the vector that it is stored as.
    const auto quantise = [&](Tensor& tensor, const std::string& role, std::string_view key, auto* quantiser) {
        if (layer.hasWeight(role)) {
            tensor = quantiser(layer.weight(role), call.option(key)).withScaleApplied().values.reshaped(shape);
        }
    };
    quantise(norm.gamma, "gamma", "gamma_quantizer", quantisedKernel);
    quantise(norm.beta, "beta", "beta_quantizer", quantisedConstant);
    quantise(norm.mean, "moving_mean", "mean_quantizer", quantisedConstant);
    quantise(norm.variance, "moving_variance", "variance_quantizer", quantisedKernel);
    layers::Affine affine = layers::Affine::ofBatchNorm(norm.gamma, norm.beta, norm.mean, norm.variance, norm.epsilon);
    if (const Value quantiser = call.option("inverse_quantizer"); !quantiser.isNull()) {
        affine.scale = quantisedKernel(affine.scale.values, quantiser).withScaleApplied();
        const Tensor one = Tensor::filled(shape, 1);
        affine.bias = layers::Affine::ofBatchNorm(affine.scale.values, norm.beta, norm.mean, one, 0).bias;
    }
    return call.add(std::move(affine));
}

Operands layerNormalisation(LayerCall& call) {
    layers::LayerNorm norm{.axes = call.axes(call.option("axis")), .epsilon = call.option("epsilon").real(1e-3)};
    const Shape shape = shapeOnAxes(call.inputShape(), norm.axes);
    if (call.layer().hasWeight("gamma")) {
        norm.gamma = {call.layer().weight("gamma").reshaped(shape)};
    }
    if (call.layer().hasWeight("beta")) {
        norm.beta = {call.layer().weight("beta").reshaped(shape)};
    }
    return call.add(std::move(norm));
}

Operands rmsNormalisation(LayerCall& call) {
    return call.add(layers::LayerNorm{.axes = call.axes(call.option("axis")),
                                      .gamma = Weights{call.layer().weight("scale")},
                                      .epsilon = call.option("epsilon").real(1e-6),
                                      .subtractsMean = false});
}

/// What Keras's operators take if they are given no epsilon.
constexpr double backendEpsilon = 1e-7;

Operands rmsOperator(LayerCall& call) {
    layers::LayerNorm norm{.axes = call.axes(call.option("axis")),
                           .epsilon = call.option("epsilon").real(backendEpsilon),
                           .subtractsMean = false};
    if (const Value scale = call.parameter(1, "scale"); !scale.isNull()) {
        norm.gamma = Weights{scale.tensor()};
    }
    return call.add(std::move(norm));
}

/// A length of 1 is a mean square of 1 / count.
Operands toUnitLength(LayerCall& call, double leastSquare) {
    const std::vector<int> axes = call.axes(call.option("axis"));
    const double count = elementCount(shapeOnAxes(call.inputShape(), axes));
    return call.add(layers::LayerNorm{.axes = axes,
                                      .gamma = Weights{Tensor::scalar(1 / std::sqrt(count))},
                                      .epsilon = leastSquare / count,
                                      .subtractsMean = false});
}

Operands unitNormalisation(LayerCall& call) {
    // Keras 2 has this as the least square of a length, and Keras 3 as the least length.
    constexpr double least = 1e-12;
    return toUnitLength(call, call.framework() == Framework::Keras2 ? least : least * least);
}

/// Its epsilon is a floor under the length, which an addend matches only while both are tiny.
Operands normaliseOperator(LayerCall& call) {
    const double least = call.option("epsilon").real(backendEpsilon);
    if (call.option("order").integer(2) != 2 || least > 10 * backendEpsilon) {
        fail("it needs the order 2, and an epsilon of at most 1e-6");
    }
    return toUnitLength(call, least * least);
}

Operands groupNormalisation(LayerCall& call) {
    const Shape input = call.inputShape();
    const int axis = call.axis(call.option("axis").integer(-1), sizeOf(input));
    const int stated = call.option("groups").integer();
    const int groups = stated == -1 ? input[axis] : stated;
    if (groups < 1 || input[axis] % groups != 0 || !call.argument(1, "mask").tensors.empty()) {
        fail("it needs groups that divide its {} channels, and no mask", input[axis]);
    }
    Shape grouped = input;
    grouped[axis] /= groups;
    grouped.insert(grouped.begin() + axis, groups);
    layers::LayerNorm norm{.axes = countingTo(sizeOf(grouped)), .epsilon = call.option("epsilon").real(1e-3)};
    std::erase_if(norm.axes, [&](int other) { return other < call.repeats() || other == axis; });
    Operand x = call.addStep("groups", layers::Rearrange{.shape = grouped}, {call.input()});
    x = call.addStep("standardise", std::move(norm), {x});
    x = call.addStep("channels", layers::Rearrange{.shape = input}, {x});
    const BatchNormWeights weights(call.layer(), "", shapeOnAxes(input, {axis}));
    return call.add(layers::Affine{{weights.gamma}, {weights.beta}}, {}, {x});
}

/// Statistics that were given to the constructor are options; those found by adapt() are variables.
WeightRoles adaptedRoles(const SavedLayer& layer) {
    return layer.options["mean"].isNull() ? WeightRoles{{"mean", false}, {"variance", false}, {"count", false}}
                                          : WeightRoles();
}

Operands normalisation(LayerCall& call) {
    const Value axis = call.option("axis");
    const Shape shape = shapeOnAxes(call.inputShape(), axis.isNull() ? std::vector<int>() : call.axes(axis));
    const auto statistic = [&](const std::string& key) {
        const Tensor tensor = call.layer().hasWeight(key) ? call.layer().weight(key) : call.option(key).tensor();
        return tensor.size() == 1 ? Tensor::filled(shape, tensor[0]) : tensor.reshaped(shape);
    };
    const Tensor mean = statistic("mean");
    const Tensor variance = statistic("variance");
    const bool inverts = call.option("invert").flag();
    std::vector<double> scale;
    std::vector<double> bias;
    for (int i = 0; i < mean.size(); ++i) {
        const float deviation = std::max(std::sqrt(static_cast<float>(variance[i])), qkerasEpsilon);
        scale.push_back(inverts ? deviation : 1.0 / deviation);
        bias.push_back(inverts ? mean[i] : -mean[i] / deviation);
    }
    return call.add(layers::Affine{{Tensor(shape, std::move(scale))}, {Tensor(shape, std::move(bias))}});
}

Operands rescaling(LayerCall& call) {
    return call.add(layers::Affine{{call.option("scale").tensor()}, {call.option("offset").tensor()}});
}

} // namespace

WeightRoles batchNormRoles(const SavedLayer& layer, const std::string& prefix) {
    WeightRoles roles = gammaAndBeta(layer, prefix);
    roles.insert(roles.end(), {{prefix + "moving_mean", false}, {prefix + "moving_variance", false}});
    if (layer.options["renorm"].flag()) {
        for (const char* forTraining : {"moving_stddev", "renorm_mean", "renorm_stddev"}) {
            roles.push_back({prefix + forTraining, false});
        }
    }
    return roles;
}

BatchNormWeights::BatchNormWeights(const SavedLayer& layer, const std::string& prefix, const Shape& shape)
    : epsilon(layer.options["epsilon"].real(1e-3)) {
    const auto read = [&](const char* role, double absent) {
        return layer.hasWeight(prefix + role) ? layer.weight(prefix + role).reshaped(shape)
                                              : Tensor::filled(shape, absent);
    };
    gamma = read("gamma", 1);
    beta = read("beta", 0);
    mean = read("moving_mean", 0);
    variance = read("moving_variance", 1);
}

LayerKinds normalisationKinds() {
    return {
        {"BatchNormalization BatchNormalizationV1 BatchNormalizationV2 SyncBatchNormalization QBatchNormalization",
         batchNormalisation,
         "axis epsilon center scale momentum synchronized fused renorm renorm_clipping renorm_momentum",
         [](const SavedLayer& layer) { return batchNormRoles(layer, ""); },
         "gamma_quantizer beta_quantizer mean_quantizer variance_quantizer inverse_quantizer"},
        {"LayerNormalization", layerNormalisation, "axis epsilon center scale",
         [](const SavedLayer& layer) { return gammaAndBeta(layer, ""); }},
        {"GroupNormalization", groupNormalisation, "groups axis epsilon center scale",
         [](const SavedLayer& layer) { return gammaAndBeta(layer, ""); }},
        {"RMSNormalization", rmsNormalisation, "axis epsilon",
         [](const SavedLayer&) { return WeightRoles{{"scale"}}; }},
        {"RMSNorm", rmsOperator, "axis epsilon scale"},
        {"Normalize", normaliseOperator, "axis order epsilon"},
        {"UnitNormalization", unitNormalisation, "axis"},
        {"Normalization", normalisation, "axis mean variance invert", adaptedRoles},
        {"Rescaling", rescaling, "scale offset"},
    };
}

} // namespace lutra::keras
