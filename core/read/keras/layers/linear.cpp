#include "core/base/utility.hpp"
#include "core/model/shape_inference.hpp"
#include "core/read/keras/layers/layer_call.hpp"
#include "core/read/keras/layers/normalisation.hpp"
#include "core/read/keras/qkeras/weight_quantisers.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::keras {
namespace {

bool foldsBatchNorm(const SavedLayer& layer) {
    return layer.className.ends_with("Batchnorm");
}

WeightRoles linearRoles(const SavedLayer& layer) {
    const bool isSeparable = layer.className.find("Separable") != std::string::npos;
    const bool isDepthwise = layer.className.find("Depthwise") != std::string::npos;
    WeightRoles roles{{isSeparable || isDepthwise ? "depthwise_kernel" : "kernel"}};
    if (isSeparable) {
        roles.push_back({"pointwise_kernel"});
    }
    if (layer.options["use_bias"].flag(true)) {
        roles.push_back({"bias"});
    }
    if (foldsBatchNorm(layer)) {
        roles.push_back({"iteration", false});
        std::ranges::move(batchNormRoles(layer, "batchnorm/"), std::back_inserter(roles));
    }
    return roles;
}

struct Product {
    Weights kernel;
    std::optional<Weights> bias;
};

/// QKeras's ...Batchnorm layers fold in float32 before they quantise. The kernel's fastest axes are the outputs.
void foldBatchNorm(const SavedLayer& layer, int outputs, Tensor& kernel, std::optional<Tensor>& bias) {
    const BatchNormWeights norm(layer, "batchnorm/", {outputs});
    std::vector<double> scaled(kernel.size());
    std::vector<double> shifted(outputs);
    for (int output = 0; output < outputs; ++output) {
        const auto at = [output](const Tensor& tensor) { return static_cast<float>(tensor[output]); };
        const float factor = 1 / std::sqrt(at(norm.variance) + static_cast<float>(norm.epsilon)) * at(norm.gamma);
        shifted[output] = factor * ((bias ? at(*bias) : 0) - at(norm.mean)) + at(norm.beta);
        for (int i = output; i < kernel.size(); i += outputs) {
            scaled[i] = factor * static_cast<float>(kernel[i]);
        }
    }
    kernel = Tensor(kernel.shape(), std::move(scaled));
    bias = Tensor({outputs}, std::move(shifted));
}

/// The kernel of this role and the bias, as the layer computes with them.
Product productOf(LayerCall& call, const std::string& role, const Shape& shape, int outputs) {
    const SavedLayer& layer = call.layer();
    Tensor kernel = layer.weight(role, shape);
    std::optional<Tensor> bias =
        layer.hasWeight("bias") ? std::optional(layer.weight("bias", {outputs})) : std::nullopt;
    if (foldsBatchNorm(layer)) {
        foldBatchNorm(layer, outputs, kernel, bias);
        call.note("Its batch normalisation is folded into the weights before they are quantised, as in QKeras.");
    }
    const Value quantiser = call.option(role.substr(0, role.find('_')) + "_quantizer");
    Product product{role == "kernel" ? quantisedKernelBesideScale(kernel, quantiser)
                                     : quantisedKernel(kernel, quantiser)};
    if (bias) {
        product.bias = quantisedConstant(*bias, call.option("bias_quantizer"));
    }
    return product;
}

Operands dense(LayerCall& call) {
    const Shape input = call.inputShape();
    const int units = call.option("units").integer();
    Product product = productOf(call, "kernel", {input[call.axis(-1, sizeOf(input))], units}, units);
    return call.add(layers::Dense{std::move(product.kernel), std::move(product.bias)}, call.activation());
}

Window windowOf(const LayerCall& call) {
    const int rank = call.spatialRank();
    return call.window(call.option("kernel_size").extents(rank), call.option("strides").extents(rank, 1),
                       call.option("dilation_rate").extents(rank, 1));
}

int channelsOf(const LayerCall& call) {
    return call.inputShape()[call.channelAxis()];
}

Shape kernelShape(const Window& window, int rows, int columns) {
    Shape shape;
    for (const WindowAxis& axis : window) {
        shape.push_back(axis.size);
    }
    shape.insert(shape.end(), {rows, columns});
    return shape;
}

layers::Convolution convolutionOf(const LayerCall& call, Product product, const Window& window, int groups) {
    return {std::move(product.kernel), std::move(product.bias), window, groups, call.channelsFirst()};
}

Operands convolution(LayerCall& call) {
    const Window window = windowOf(call);
    const int groups = call.option("groups").extents(1, 1).front();
    const int filters = call.option("filters").integer();
    Product product = productOf(call, "kernel", kernelShape(window, channelsOf(call) / groups, filters), filters);
    return call.add(convolutionOf(call, std::move(product), window, groups), call.activation());
}

Shape depthwiseShape(const LayerCall& call, const Window& window) {
    return kernelShape(window, channelsOf(call), call.option("depth_multiplier").extents(1, 1).front());
}

int depthwiseOutputs(const Shape& kernel) {
    return elementCount(kernel, sizeOf(kernel) - 2, sizeOf(kernel));
}

/// Keras's depthwise kernel is (window..., channels, multiplier).
layers::Convolution depthwiseOf(const LayerCall& call, Product product, const Window& window) {
    const Shape stored = product.kernel.values.shape();
    product.kernel =
        rearranged(product.kernel, countingTo(sizeOf(stored)), kernelShape(window, 1, depthwiseOutputs(stored)));
    return convolutionOf(call, std::move(product), window, channelsOf(call));
}

Operands depthwise(LayerCall& call) {
    const Window window = windowOf(call);
    const Shape shape = depthwiseShape(call, window);
    Product product = productOf(call, "depthwise_kernel", shape, depthwiseOutputs(shape));
    return call.add(depthwiseOf(call, std::move(product), window), call.activation());
}

Operands separable(LayerCall& call) {
    const Window window = windowOf(call);
    const Window pixel(window.size());
    const Shape shape = depthwiseShape(call, window);
    const int filters = call.option("filters").integer();
    Product first{quantisedKernel(call.layer().weight("depthwise_kernel", shape), call.option("depthwise_quantizer"))};
    Product second = productOf(call, "pointwise_kernel", kernelShape(pixel, depthwiseOutputs(shape), filters), filters);
    return call.add(layers::SeparableConvolution{depthwiseOf(call, std::move(first), window),
                                                 convolutionOf(call, std::move(second), pixel, 1)},
                    call.activation());
}

/// Sets the pads that crop the full scatter to the output that Keras gives.
void cropAsKeras(WindowAxis& axis, bool isSame, const Value& outputPadding) {
    // What the output has beyond (length - 1) * stride.
    int tail = isSame ? axis.stride : std::max(axis.span(), axis.stride);
    if (!outputPadding.isNull()) {
        tail = (isSame ? axis.span() % 2 : axis.span()) + outputPadding.integer();
    }
    axis.padBefore = isSame ? std::max(axis.span() - tail, 0) / 2 : 0;
    axis.padAfter = axis.span() - tail - axis.padBefore;
}

Operands transposed(LayerCall& call) {
    Window window = windowOf(call);
    const int rank = sizeOf(window);
    const Value padding = call.option("output_padding");
    const std::vector<Value> paddings = padding.isList() ? padding.items() : std::vector(rank, padding);
    if (sizeOf(paddings) != rank || call.option("groups").integer(1) != 1) {
        fail("a transposed convolution needs one output_padding an axis, and groups=1");
    }
    for (int i = 0; i < rank; ++i) {
        cropAsKeras(window[i], call.option("padding").text("valid") == "same", paddings[i]);
    }
    const int filters = call.option("filters").integer();
    Product product = productOf(call, "kernel", kernelShape(window, filters, channelsOf(call)), filters);
    std::vector<int> axes = countingTo(rank + 2);
    std::swap(axes[rank], axes[rank + 1]);
    product.kernel = rearranged(product.kernel, axes, kernelShape(window, channelsOf(call), filters));
    layers::Convolution operation = convolutionOf(call, std::move(product), window, 1);
    operation.transposed = true;
    return call.add(std::move(operation), call.activation());
}

/// EinsumDense's equation with letters in place of an ellipsis and of repeats, and without the batch axis.
std::string sampleEquation(const LayerCall& call) {
    std::string text = call.option("equation").text();
    std::erase(text, ' ');
    const std::size_t comma = text.find(',');
    const std::size_t arrow = text.find("->");
    if (arrow == std::string::npos || comma > arrow) {
        call.option("equation").failExpecting("the form 'abc,cd->abd'");
    }
    std::string unused = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    std::erase_if(unused, [&](char letter) { return text.find(letter) != std::string::npos; });
    unused.resize(2 * maxRank + 1, '?');

    std::string input = text.substr(0, comma);
    std::string output = text.substr(arrow + 2);
    const std::string kernel = text.substr(comma + 1, arrow - comma - 1);
    const int elided = sizeOf(call.inputShape()) - call.repeats() + 1 - (sizeOf(input) - 3);
    for (std::string* letters : {&input, &output}) {
        if (const std::size_t dots = letters->find("..."); dots != std::string::npos) {
            letters->replace(dots, 3, unused.substr(maxRank, std::max(elided, 0)));
        }
    }
    if (input.empty() || !output.starts_with(input.front()) || kernel.find(input.front()) != std::string::npos) {
        fail("its equation '{}' does not keep the batch axis first and apart from the kernel", text);
    }
    const std::string repeated = unused.substr(0, call.repeats());
    return fmt::format("{0}{1},{2}->{0}{3}", repeated, input.substr(1), kernel, output.substr(1));
}

WeightRoles einsumRoles(const SavedLayer& layer) {
    return layer.options["bias_axes"].isNull() ? WeightRoles{{"kernel"}} : WeightRoles{{"kernel"}, {"bias"}};
}

Operands einsumDense(LayerCall& call) {
    layers::Einsum einsum{sampleEquation(call)};
    if (call.layer().hasWeight("bias")) {
        einsum.bias = {call.layer().weight("bias")};
    }
    const Operand kernel{.constant = Weights{call.layer().weight("kernel")}};
    return call.add(std::move(einsum), call.activation(), {call.input(), kernel});
}

Operands embedding(LayerCall& call) {
    const Shape shape{call.option("input_dim").integer(), call.option("output_dim").integer()};
    return call.add(layers::Embedding{{call.layer().weight("embeddings", shape)}});
}

} // namespace

LayerKinds linearKinds() {
    // A .keras file holds LoRA's update merged into the kernel.
    constexpr std::string_view windowed =
        "filters kernel_size strides padding data_format dilation_rate groups "
        "depth_multiplier output_padding activation use_bias rank lora_rank lora_alpha";
    constexpr std::string_view quantisers =
        "kernel_quantizer depthwise_quantizer pointwise_quantizer bias_quantizer "
        "axis epsilon center scale momentum renorm_momentum ema_freeze_delay folding_mode";
    return {
        {"Dense QDense QDenseBatchnorm", dense, "units activation use_bias lora_rank lora_alpha", linearRoles,
         quantisers},
        {"Conv1D Conv2D Conv3D QConv1D QConv2D QConv2DBatchnorm", convolution, windowed, linearRoles, quantisers},
        {"DepthwiseConv1D DepthwiseConv2D QDepthwiseConv2D QDepthwiseConv2DBatchnorm", depthwise, windowed, linearRoles,
         quantisers},
        {"SeparableConv1D SeparableConv2D QSeparableConv1D QSeparableConv2D", separable, windowed, linearRoles,
         quantisers},
        {"Conv1DTranspose Conv2DTranspose Conv3DTranspose QConv2DTranspose", transposed, windowed, linearRoles,
         quantisers},
        {"EinsumDense", einsumDense, "equation output_shape bias_axes activation lora_rank lora_alpha", einsumRoles},
        {"Embedding", embedding, "input_dim output_dim lora_rank lora_alpha",
         [](const SavedLayer&) { return WeightRoles{{"embeddings"}}; }},
    };
}

} // namespace lutra::keras
