#include "core/compile/lower/products.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/activations.hpp"
#include "core/compile/lower/folding.hpp"
#include "core/compile/lower/movement.hpp"
#include "core/compile/lower/normalisation.hpp"
#include "core/compile/lower/signs.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <utility>

namespace lutra::lowering {
namespace {

/// A dense layer or a convolution, on an input whose channels are last.
struct Product : KernelAndBias {
    Window window;
    int groups = 1;
};

/// The layer's product, with the normalisation of its input in it if the design folds that.
Product productOf(const LayerContext& context, Product product) {
    if (const LayerId source = context.traits().normalisationBefore(context.id()); context.isFoldedIntoNext(source)) {
        const Layer& normalisation = context.model().layers[source];
        foldBefore(product, product.groups, std::get<layers::Affine>(normalisation.operation),
                   normalisation.outputShapes.front());
    }
    return product;
}

/// Takes a quantiser's scale off the kernel, if it can wait until after the sum.
std::optional<Weights> takeOutputScale(Weights& kernel) {
    if (!kernel.scale || (kernel.scale->size() > 1 && kernel.scale->shape().back() != kernel.scale->size())) {
        return std::nullopt;
    }
    const Tensor scale = kernel.scale->reshaped({kernel.scale->size()});
    kernel.scale.reset();
    constexpr int widestShifts = 24;
    const auto isPowerOfTwo = [](double factor) { return exactTypeOf(Tensor::scalar(factor), 1).has_value(); };
    const bool shifts = std::all_of(scale.values().begin(), scale.values().end(), isPowerOfTwo);
    return Weights{scale, shifts ? exactTypeOf(scale, widestShifts) : std::nullopt};
}

SumConstants constantsOf(const LayerContext& context, const Product& product, ValueId input) {
    const ValueId weights = context.weights(product.kernel, knobs::weight, "weights");
    return {weights, product.bias ? biasFor(context, *product.bias, knobs::bias, input, weights) : noValue};
}

ValueId sumProducts(const LayerContext& context, const Product& product, ValueId input, const SumConstants& constants) {
    ProgramBuilder& builder = context.builder();
    const auto [weights, bias] = constants;
    constexpr FixedType missingBias{1, 1, false};
    const int terms = product.kernel.values.size() / product.filters();
    const FixedType grown = growth::ofSum(growth::ofProducts(builder.typeOf(input), builder.typeOf(weights), terms),
                                          product.bias ? builder.typeOf(bias) : missingBias);
    return builder.contract(
        {.input = input, .weights = weights, .bias = bias, .window = product.window, .groups = product.groups},
        context.grown(context.accumulator(), grown), context.grown(context.result(), grown));
}

ValueId lowerProduct(const LayerContext& context, Product product, ValueId input) {
    if (product.bias) {
        product.bias = periodicBias(
            *product.bias, windowOutputShape(context.builder().shapeOf(input), product.window, product.filters()));
    }
    if (const LayerId source = context.traits().foldSource(context.id()); context.isFolded(source)) {
        foldAfter(product, std::get<layers::Affine>(context.model().layers[source].operation));
    }
    const std::optional<Weights> scale = takeOutputScale(product.kernel);
    if (!scale) {
        constexpr int weightBits = 12;
        const std::optional<SumConstants> forSigns = constantsKeepingSigns(
            context,
            {.factors = product.kernel, .bias = product.bias, .channels = product.filters(), .bits = weightBits},
            input);
        return sumProducts(context, product, input, forSigns ? *forSigns : constantsOf(context, product, input));
    }
    const std::optional<Weights> bias = std::exchange(product.bias, std::nullopt);
    const ValueId sums = sumProducts(context, product, input, constantsOf(context, product, input));
    return scaleAndShift(context.in("alpha"), sums, scale, bias);
}

/// Moves a kernel's rows, which its scale may or may not run along.
Weights withRowsTaken(Weights kernel, int axis, const std::vector<int>& rows) {
    const int scaleAxis = kernel.scale ? axis - (kernel.values.rank() - kernel.scale->rank()) : -1;
    if (scaleAxis >= 0 && kernel.scale->shape()[scaleAxis] > 1) {
        kernel.scale = kernel.scale->taken(scaleAxis, rows);
    }
    kernel.values = kernel.values.taken(axis, rows);
    return kernel;
}

/// A transposed convolution is a plain one, with its kernel mirrored, on an input spread out with zeros.
ValueId spreadForTransposed(ProgramBuilder& builder, Product& product, ValueId input) {
    const Shape shape = builder.shapeOf(input);
    std::vector<std::vector<int>> positions(shape.size());
    for (int i = 0; i < sizeOf(product.window); ++i) {
        WindowAxis& window = product.window[i];
        const int axis = sizeOf(shape) - 1 - sizeOf(product.window) + i;
        const int reach = window.span() - 1;
        const int last = (shape[axis] - 1) * window.stride;
        for (int place = window.padBefore - reach; place <= last + reach - window.padAfter; ++place) {
            positions[axis].push_back(place >= 0 && place <= last && place % window.stride == 0 ? place / window.stride
                                                                                                : -1);
        }
        std::vector<int> mirrored = countingTo(window.size);
        std::reverse(mirrored.begin(), mirrored.end());
        product.kernel = withRowsTaken(product.kernel, i, mirrored);
        window = {.size = window.size, .dilation = window.dilation};
    }
    return pick(builder, input, positions);
}

} // namespace

ValueId biasFor(const LayerContext& context, const Weights& bias, const char* knob, ValueId left, ValueId right) {
    const int productFraction = context.builder().typeOf(left).fraction() + context.builder().typeOf(right).fraction();
    return context.weights(bias, knob, knob == std::string_view(knobs::bias) ? "bias" : "recurrent bias",
                           std::max(productFraction, finestBiasFraction));
}

Weights periodicBias(const Weights& bias, const Shape& output) {
    return rearranged(bias, [&](const Tensor& values) {
        const Tensor trimmed = arrangedFor(values, countingTo(sizeOf(output)));
        const int axes = std::min(std::max(trimmed.rank(), 1), sizeOf(output));
        return trimmed.broadcastTo({output.end() - axes, output.end()});
    });
}

View lowerDense(const LayerContext& context, const layers::Dense& dense, const View& input) {
    ProgramBuilder& builder = context.builder();
    Product product = productOf(context, {{dense.kernel, dense.bias}});
    if (elementCount(input.shape()) != input.shape().back()) {
        return {builder, lowerProduct(context, product, input.stored(builder))};
    }
    // On a single vector, any order of the inputs is only another order of the kernel's rows.
    if (const std::vector<int> order = input.port().order; !order.empty()) {
        product.kernel = withRowsTaken(product.kernel, 0, inverseAxes(order));
    }
    return {builder, lowerProduct(context, product, builder.reshape(input.value(), input.shape()))};
}

View lowerConvolution(const LayerContext& context, const layers::Convolution& convolution, const View& input) {
    ProgramBuilder& builder = context.builder();
    const std::vector<int> axes = windowAxes(input, convolution.window, convolution.channelsFirst);
    Product product =
        productOf(context, {{convolution.kernel, convolution.bias}, convolution.window, convolution.groups});
    ValueId value = input.storedAs(builder, axes);
    if (convolution.transposed) {
        value = spreadForTransposed(builder, product, value);
    }
    return View::restored(builder, lowerProduct(context, product, value), axes);
}

View lowerSeparable(const LayerContext& context, const layers::SeparableConvolution& separable, const View& input) {
    const LayerContext depthwise = context.in("depthwise");
    View between = lowerConvolution(depthwise, separable.depthwise, input);
    if (!separable.between.isIdentity()) {
        between = lowerActivation(depthwise.in("activation"), separable.between, between);
    }
    return lowerConvolution(context, separable.pointwise, between);
}

} // namespace lutra::lowering
