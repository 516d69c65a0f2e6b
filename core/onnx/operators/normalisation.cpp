#include "core/onnx/operators/operators.hpp"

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

/// To a mean of 0 and a variance of 1 over the axes.
Value standardised(const Call& call, const Value& x, const std::vector<int>& axes) {
    if (x.isConstant()) {
        const Value centred = combined(call, Subtract, x, reduced(call, layers::Reduction::Kind::Mean, x, axes));
        const Value variance =
            reduced(call, layers::Reduction::Kind::Mean, combined(call, Multiply, centred, centred), axes);
        const Value padded = combined(call, Add, variance, Value::scalar(epsilonOf(call)));
        return combined(call, Divide, centred, applied(call, padded, activationNamed("Sqrt")));
    }
    const Placed input = call.emitter().placed(x, axes);
    const layers::LayerNorm layer{.axes = permuted(input.axes, axes), .epsilon = epsilonOf(call)};
    return stored(call.emitter().add(layer, {input.operand}), x.shape, x);
}

Values convertBatchNormalization(const Call& call) {
    call.require("training_mode", 0);
    Value x = call.input(0);
    const Values parameters{perChannel(call, 1), perChannel(call, 2), perChannel(call, 3), perChannel(call, 4)};
    if (x.isConstant() || !std::ranges::all_of(parameters, &Value::isConstant)) {
        const Value variance = combined(call, Add, parameters[3], Value::scalar(epsilonOf(call)));
        const Value centred = combined(call, Subtract, x, parameters[2]);
        const Value standard = combined(call, Divide, centred, applied(call, variance, activationNamed("Sqrt")));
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
    const Value standard = standardised(call, x, counting(x.axis(call.node.integer("axis", -1)), x.rank()));
    return {scaledAndShifted(call, standard, call.input(1), call.has(2) ? call.input(2) : Value::scalar(0))};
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
    };
}

} // namespace lutra::onnx
