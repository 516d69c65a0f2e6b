#include "core/read/onnx/operators/operators.hpp"

#include <algorithm>

namespace lutra::onnx {
namespace {

using enum layers::Merge::Kind;

double epsilonOf(const Call& call) {
    return call.node.real("epsilon", 1e-5F);
}

/// An input with one entry a channel, to be broadcast against the first input.
Value perChannel(const Call& call, int index) {
    return alongAxis(call.input(index), 1, call.input(0).rank());
}

Value scaledAndShifted(const Call& call, const Value& x, const Value& scale, const Value& shift) {
    return combined(call, Add, combined(call, Multiply, x, scale), shift);
}

Value meanOf(const Call& call, const Value& x, const std::vector<int>& axes) {
    return reduced(call, layers::Reduction::Kind::Mean, x, axes);
}

/// 1 / sqrt(variance + epsilon)
Value inverseDeviation(const Call& call, const Value& variance) {
    const Value padded = combined(call, Add, variance, Value::scalar(epsilonOf(call)));
    return applied(call, applied(call, padded, activationNamed("Sqrt")), activationNamed("Reciprocal"));
}

Value varianceOf(const Call& call, const Value& x, const std::vector<int>& axes) {
    const Value centred = combined(call, Subtract, x, meanOf(call, x, axes));
    return meanOf(call, combined(call, Multiply, centred, centred), axes);
}

Value standardisedBy(const Call& call, const Value& x, const Value& mean, const Value& variance) {
    return combined(call, Multiply, combined(call, Subtract, x, mean), inverseDeviation(call, variance));
}

/// To a mean square of 1 over the axes.
Value standardised(const Call& call, const Value& x, const std::vector<int>& axes, bool subtractsMean = true) {
    if (x.isConstant()) {
        const Value centred = subtractsMean ? combined(call, Subtract, x, meanOf(call, x, axes)) : x;
        const Value squares = combined(call, Multiply, centred, centred);
        return combined(call, Multiply, centred, inverseDeviation(call, meanOf(call, squares, axes)));
    }
    const Placed input = call.emitter().placed(x, axes);
    const layers::LayerNorm layer{
        .axes = permuted(input.axes, axes), .epsilon = epsilonOf(call), .subtractsMean = subtractsMean};
    return stored(call.emitter().add(layer, {input.operand}), x.shape, x);
}

/// tf2onnx writes a layer normalisation as a batch normalisation by the input's own mean and variance.
/// These are the axes that they span, if that is so.
std::optional<std::vector<int>> axesOfOwnStatistics(const Call& call) {
    const std::optional<Call> squeeze = call.producer(3, "Squeeze");
    const std::optional<Call> mean = squeeze ? squeeze->producer(0, "ReduceMean") : std::nullopt;
    const std::optional<Call> variance = call.producer(4, "Div");
    const std::optional<Call> sum = variance ? variance->producer(0, "ReduceSumSquare") : std::nullopt;
    const std::optional<Call> centred = sum ? sum->producer(0, "Sub") : std::nullopt;
    if (!mean || !centred || mean->node.inputs[0] != call.node.inputs[0] ||
        centred->node.inputs != std::vector{call.node.inputs[0], mean->node.outputs[0]}) {
        return std::nullopt;
    }
    const Value& x = call.input(0);
    std::vector<int> axes = countingTo(x.rank());
    std::erase(axes, 1);
    if (mean->integers(1, "axes") != axes || sum->integers(1, "axes") != axes ||
        variance->input(1).uniform() != elementCount(permuted(x.shape, axes))) {
        return std::nullopt;
    }
    std::erase_if(axes, [&](int axis) { return x.fullShape()[axis] == 1; });
    return axes;
}

Values convertBatchNormalization(const Call& call) {
    call.require("training_mode", 0);
    Value x = call.input(0);
    if (const std::optional<std::vector<int>> axes = axesOfOwnStatistics(call)) {
        call.emitter().setOrigin(call.node.name, "LayerNormalization");
        return {scaledAndShifted(call, standardised(call, x, *axes), perChannel(call, 1), perChannel(call, 2))};
    }
    const Values parameters{perChannel(call, 1), perChannel(call, 2), perChannel(call, 3), perChannel(call, 4)};
    if (x.isConstant() || !std::ranges::all_of(parameters, &Value::isConstant)) {
        const Value standard = standardisedBy(call, x, parameters[2], parameters[3]);
        return {scaledAndShifted(call, standard, parameters[0], parameters[1])};
    }
    std::vector<Tensor> tensors;
    for (const Value& parameter : parameters) {
        if (parameter.shape != parameters[0].shape || broadcastShape(x.fullShape(), parameter.shape) != x.fullShape()) {
            fail("parameters of shape {} do not fit the shape {}", toString(parameter.shape), toString(x.fullShape()));
        }
        tensors.push_back(parameter.numbers());
    }
    auto layer = layers::Affine::ofBatchNorm(tensors[0], tensors[1], tensors[2], tensors[3], epsilonOf(call));
    layer.scale = call.emitter().against(x, Value::of(layer.scale.values));
    layer.bias = call.emitter().against(x, Value::of(layer.bias.values));
    x.source = call.emitter().add(layer, {x.source});
    return {x};
}

Values convertLayerNormalization(const Call& call) {
    const Value& x = call.input(0);
    const std::vector<int> axes = counting(x.axis(call.node.integer("axis", -1)), x.rank());
    const Value beta = call.has(2) ? call.input(2) : Value::scalar(0);
    const Value y = scaledAndShifted(call, standardised(call, x, axes), call.input(1), beta);
    if (!call.isRead(1) && !call.isRead(2)) {
        return {y};
    }
    return {y, meanOf(call, x, axes), inverseDeviation(call, varianceOf(call, x, axes))};
}

Values convertRmsNormalization(const Call& call) {
    const Value& x = call.input(0);
    const std::vector<int> axes = counting(x.axis(call.node.integer("axis", -1)), x.rank());
    return {combined(call, Multiply, standardised(call, x, axes, false), call.input(1))};
}

Values convertInstanceNormalization(const Call& call) {
    const Value& x = call.input(0);
    const Value standard = standardised(call, x, counting(x.axis(2), x.rank()));
    return {scaledAndShifted(call, standard, perChannel(call, 1), perChannel(call, 2))};
}

Values convertGroupNormalization(const Call& call) {
    const Value& x = call.input(0);
    const Shape shape = x.fullShape();
    const int groups = elementCount({call.node.integer("num_groups", 0)});
    const Value grouped = reshaped(x, {shape[x.axis(0)], groups, elementCount(shape, x.axis(1), x.rank()) / groups});
    const Value standard = standardised(call, grouped, {2});
    // Before opset 21 the parameters are given for each group.
    if (call.input(1).shape == Shape{groups}) {
        const Value scale = alongAxis(call.input(1), 1, 3);
        return {reshaped(scaledAndShifted(call, standard, scale, alongAxis(call.input(2), 1, 3)), shape)};
    }
    return {scaledAndShifted(call, reshaped(standard, shape), perChannel(call, 1), perChannel(call, 2))};
}

Values convertLpNormalization(const Call& call) {
    call.require("p", 2);
    const Value& x = call.input(0);
    const Value squares = reduced(call, layers::Reduction::Kind::Sum, combined(call, Multiply, x, x),
                                  {x.axis(call.node.integer("axis", -1))});
    // The floor makes a vector of zeros give zeros.
    return {combined(call, Divide, x, applied(call, clamped(call, squares, 1e-24, {}), activationNamed("Sqrt")))};
}

} // namespace

Operators normalisationOperators() {
    return {
        {"BatchNormalization", convertBatchNormalization, "epsilon momentum spatial training_mode"},
        {"GroupNormalization", convertGroupNormalization, "epsilon num_groups stash_type"},
        {"InstanceNormalization", convertInstanceNormalization, "epsilon"},
        {"LayerNormalization", convertLayerNormalization, "axis epsilon stash_type"},
        {"LpNormalization", convertLpNormalization, "axis p"},
        {"RMSNormalization", convertRmsNormalization, "axis epsilon stash_type"},
    };
}

} // namespace lutra::onnx
