#include "core/base/utility.hpp"
#include "core/read/keras/hgq/hgq.hpp"
#include "core/read/keras/hgq/slots.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::keras {
namespace {

/// A layer's own variables, those that learn and then those that do not, and its quantisers.
WeightRoles weightedRoles(const SavedLayer& layer, const std::vector<std::string>& learned, bool normalises) {
    WeightRoles roles;
    for (const std::string& name : learned) {
        roles.push_back({name});
    }
    addCounterRoles(roles, layer);
    if (normalises) {
        // Keras's own normalisation makes its variables before HGQ2 adds the counters.
        const auto place = layer.className == "hgq>QBatchNormalization" ? roles.begin() + sizeOf(learned) : roles.end();
        roles.insert(place, {{"moving_mean", false}, {"moving_variance", false}});
    }
    for (const char* slot : {"oq", "iq", "kq", "bq"}) {
        addRoles(roles, slotOf(layer, slot));
    }
    return roles;
}

WeightRoles learnedProductRoles(const SavedLayer& layer) {
    std::vector<std::string> learned{"kernel"};
    if (layer.options.has("equation") ? !layer.options["bias_axes"].isNull() : layer.options["use_bias"].flag(true)) {
        learned.emplace_back("bias");
    }
    const bool normalises = layer.className.find("Batch") != std::string::npos;
    if (normalises && layer.options["scale"].flag(true)) {
        learned.emplace_back("gamma");
    }
    return weightedRoles(layer, learned, normalises);
}

WeightRoles learnedNormRoles(const SavedLayer& layer) {
    std::vector<std::string> learned;
    for (const auto& [option, name] : {std::pair{"scale", "gamma"}, {"center", "bn_beta"}}) {
        if (layer.options[option].flag(true)) {
            learned.emplace_back(name);
        }
    }
    return weightedRoles(layer, learned, true);
}

/// gamma / sqrt(variance + epsilon)
Tensor normalisingFactors(const SavedLayer& layer, const Shape& shape, double epsilon) {
    const Tensor gamma = layer.hasWeight("gamma") ? layer.weight("gamma", shape) : Tensor::filled(shape, 1);
    return combinedAsFloats(gamma, layer.weight("moving_variance", shape), [&](float factor, float variance) {
        return factor / std::sqrt(variance + static_cast<float>(epsilon));
    });
}

Operands addLearnedProduct(LayerCall& call, std::string_view className, const Tensor& kernel,
                           const std::optional<Tensor>& bias) {
    const SavedLayer& layer = call.layer();
    const Weights quantised = LearnedQuantiser(layer, slotOf(layer, "kq")).applyTo(kernel);
    const Weights offsets = bias ? LearnedQuantiser(layer, slotOf(layer, "bq")).applyTo(*bias) : Weights();
    std::map<std::string, Tensor> weights{{"kernel", quantised.values}};
    if (bias) {
        weights["bias"] = offsets.values;
    }
    return addAsKeras(call, className, std::move(weights), [&](Layer& added) {
        const auto [ownKernel, ownBias] = productWeightsOf(added);
        ownKernel->trained = quantised.trained;
        if (ownBias != nullptr) {
            ownBias->trained = offsets.trained;
        }
        quantisePorts(call, added);
        const std::optional<Quantiser>& input = added.inputQuantisers.front();
        const auto* affine = input ? std::get_if<AffineQuantiser>(&*input) : nullptr;
        if (affine != nullptr && affine->offset != 0 && call.option("padding").text("") == "causal") {
            fail("causal padding is not supported with an input quantiser whose affine has an offset");
        }
    });
}

/// "Dense" for "hgq>QDense".
std::string kerasClassOf(const LayerCall& call) {
    return call.layer().className.substr(std::string_view("hgq>Q").size());
}

Operands learnedProduct(LayerCall& call) {
    const SavedLayer& layer = call.layer();
    return addLearnedProduct(call, kerasClassOf(call), layer.weight("kernel"),
                             layer.hasWeight("bias") ? std::optional(layer.weight("bias")) : std::nullopt);
}

/// HGQ2 scales the kernel by input, but takes the means off with the kernel as it was.
Operands normalisedDense(LayerCall& call) {
    const SavedLayer& layer = call.layer();
    const int inputs = call.inputShape()[call.axis(-1, sizeOf(call.inputShape()))];
    const int units = call.option("units").integer();
    const Tensor kernel = layer.weight("kernel", {inputs, units});
    const Tensor mean = layer.weight("moving_mean", {inputs});
    std::vector<double> shifts(units);
    for (int i = 0; i < kernel.size(); ++i) {
        shifts[i % units] += mean[i / units] * kernel[i];
    }
    const Tensor factors = normalisingFactors(layer, {inputs}, call.option("epsilon").real(1e-3));
    call.note("The normalisation of its input is folded into the weights before they are quantised, as in HGQ2.");
    return addLearnedProduct(call, "Dense", combinedAsFloats(kernel, factors.reshaped({inputs, 1}), std::multiplies()),
                             combinedAsFloats(layer.weight("bias", {units}), {{units}, shifts}, std::minus()));
}

Operands normalisedEinsumDense(LayerCall& call) {
    const SavedLayer& layer = call.layer();
    const Tensor& kernel = layer.weight("kernel");
    const Tensor& bias = layer.weight("bias");
    const Tensor& mean = layer.weight("moving_mean");
    const std::string equation = call.option("equation").text();
    const std::string letters = equation.substr(equation.find(',') + 1, kernel.rank());
    Shape along(kernel.rank(), 1);
    for (int axis = 0; axis < sizeOf(letters); ++axis) {
        const bool isNormalised = call.option("bias_axes").text().find(letters[axis]) != std::string::npos;
        along[axis] = isNormalised ? kernel.shape()[axis] : 1;
    }
    if (elementCount(along) != mean.size() || bias.size() != mean.size()) {
        fail("normalize_axes other than its bias_axes are not supported, because HGQ2 does not save them");
    }
    // Whatever epsilon the layer was given, HGQ2 computes with that of Keras's back end.
    const Tensor factors = normalisingFactors(layer, mean.shape(), 1e-7);
    const Tensor shifts = combinedAsFloats(mean, factors, std::multiplies()).reshaped(bias.shape());
    call.note("The normalisation of its output is folded into the weights before they are quantised, as in HGQ2.");
    return addLearnedProduct(call, "EinsumDense", combinedAsFloats(kernel, factors.reshaped(along), std::multiplies()),
                             combinedAsFloats(bias, shifts, std::minus()));
}

Operands learnedNorm(LayerCall& call) {
    const SavedLayer& layer = call.layer();
    const Shape input = call.inputShape();
    const int axis = call.axis(call.option("axis").integer(-1), sizeOf(input));
    const Shape channels{input[axis]};
    const Tensor factors = normalisingFactors(layer, channels, call.option("epsilon").real(1e-3));
    if (!layer.hasWeight("bn_beta")) {
        call.note("With center=False, HGQ2 adds 1 where Keras adds 0, and so does Lutra.");
    }
    const Tensor beta = layer.hasWeight("bn_beta") ? layer.weight("bn_beta", channels) : Tensor::scalar(1);
    const Tensor shifts = combinedAsFloats(layer.weight("moving_mean", channels), factors, std::multiplies());
    layers::Affine affine{
        LearnedQuantiser(layer, slotOf(layer, "kq")).applyTo(factors),
        LearnedQuantiser(layer, slotOf(layer, "bq")).applyTo(combinedAsFloats(beta, shifts, std::minus()))};
    Shape along = channels;
    along.resize(input.size() - axis, 1);
    for (Weights* weights : {&affine.scale, &affine.bias}) {
        weights->values = weights->values.reshaped(along);
    }
    return call.amend(call.add(std::move(affine)), [&](Layer& added) { quantisePorts(call, added); });
}

Operands betweenQuantisers(LayerCall& call) {
    return addAsKeras(call, kerasClassOf(call), {}, [&](Layer& added) { quantisePorts(call, added); });
}

Activation timesPowerOfTwo(double factor) {
    if (!(factor > 0) || !std::isfinite(factor) || exactTypeOf(Tensor::scalar(factor), 1) == std::nullopt) {
        fail("its scale, {}, is no power of two", factor);
    }
    return factor == 1 ? Activation() : Activation{.function = Function::Clamp, .name = "scale", .slope = factor};
}

/// Stands in for a division by the count.
Activation overNearestPowerOfTwo(int count) {
    return timesPowerOfTwo(std::exp2(-std::round(std::log2(count))));
}

Operands averageByShifting(LayerCall& call) {
    return addAsKeras(call, "Add", {}, [&](Layer& added) {
        added.activation = overNearestPowerOfTwo(sizeOf(call.inputs()));
        quantisePorts(call, added);
    });
}

Operands scaledSum(LayerCall& call) {
    const std::vector<int> axes = call.axes(call.option("axes"));
    const Activation scaling = call.layer().className == "hgq>QSum"
                                   ? timesPowerOfTwo(call.option("scale").real(1))
                                   : overNearestPowerOfTwo(elementCount(permuted(call.inputShape(), axes)));
    const layers::Reduction sum{layers::Reduction::Kind::Sum, axes, call.option("keepdims").flag()};
    return call.amend(call.add(sum, scaling), [&](Layer& added) { quantisePorts(call, added); });
}

/// HGQ2 saves the equation with letters in place of an ellipsis.
Operands learnedEinsum(LayerCall& call) {
    std::string equation = call.option("equation").text();
    std::erase(equation, ' ');
    const std::size_t comma = equation.find(',');
    const std::size_t arrow = equation.find("->");
    if (call.inputs().size() != 2 || arrow == std::string::npos || comma > arrow || call.repeats() > 0) {
        fail("it needs two inputs, and cannot stand inside TimeDistributed; split a longer product into several");
    }
    const char batch = equation.front();
    if (equation[comma + 1] != batch || equation[arrow + 2] != batch || std::ranges::count(equation, batch) != 3) {
        fail("its equation '{}' does not keep the batch axis first", equation);
    }
    std::erase(equation, batch);
    return call.amend(call.add(layers::Einsum{equation}, {}, call.inputs()),
                      [&](Layer& added) { quantisePorts(call, added); });
}

QuantiserSlot ownSlotOf(const SavedLayer& layer) {
    return {"", layer.options["config"]};
}

WeightRoles loneQuantiserRoles(const SavedLayer& layer) {
    WeightRoles roles;
    addRoles(roles, ownSlotOf(layer));
    return roles;
}

Operands loneQuantiser(LayerCall& call) {
    const LearnedQuantiser quantiser(call.layer(), ownSlotOf(call.layer()), sizeOf(call.inputShape()));
    return call.add(layers::Identity{}, {.quantiser = quantiser.forModel()});
}

} // namespace

LayerKinds hgqLayerKinds() {
    constexpr std::string_view einsum = "equation output_shape bias_axes activation kq_conf bq_conf";
    constexpr std::string_view pooling = "pool_size strides padding data_format";
    return {
        {"hgq>Quantizer", loneQuantiser, "config", loneQuantiserRoles},
        {"hgq>QDense", learnedProduct, "units activation use_bias kq_conf bq_conf", learnedProductRoles},
        {"hgq>QConv1D hgq>QConv2D hgq>QConv3D", learnedProduct,
         "filters kernel_size strides padding data_format dilation_rate groups activation use_bias kq_conf bq_conf",
         learnedProductRoles},
        {"hgq>QEinsumDense", learnedProduct, einsum, learnedProductRoles},
        {"hgq>QEinsumDenseBatchnorm", normalisedEinsumDense, einsum, learnedProductRoles},
        {"hgq>QBatchNormDense", normalisedDense,
         "units activation use_bias kq_conf bq_conf scale momentum epsilon synchronized", learnedProductRoles},
        {"hgq>QBatchNormalization", learnedNorm,
         "axis momentum epsilon center scale synchronized renorm_momentum kq_conf bq_conf", learnedNormRoles},
        {"hgq>QAdd hgq>QSubtract hgq>QMultiply hgq>QMaximum hgq>QMinimum", betweenQuantisers, "", portRoles},
        {"hgq>QDot", betweenQuantisers, "axes", portRoles},
        {"hgq>QAveragePow2", averageByShifting, "", portRoles},
        {"hgq>QEinsum", learnedEinsum, "equation", portRoles},
        {"hgq>QSum", scaledSum, "axes keepdims scale", portRoles},
        {"hgq>QMeanPow2", scaledSum, "axes keepdims", portRoles},
        {"hgq>QMaxPooling1D hgq>QMaxPooling2D hgq>QMaxPooling3D "
         "hgq>QAveragePooling1D hgq>QAveragePooling2D hgq>QAveragePooling3D",
         betweenQuantisers, pooling, portRoles},
        {"hgq>QGlobalMaxPooling1D hgq>QGlobalMaxPooling2D hgq>QGlobalMaxPooling3D "
         "hgq>QGlobalAveragePooling1D hgq>QGlobalAveragePooling2D hgq>QGlobalAveragePooling3D",
         betweenQuantisers, "data_format keepdims", portRoles},
    };
}

} // namespace lutra::keras
