#include "core/model/functions.hpp"
#include "core/read/onnx/operators/operators.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::onnx {
namespace {

using enum layers::Merge::Kind;

const std::map<std::string_view, Function>& plainFunctions() {
    static const std::map<std::string_view, Function> functions{
        {"Abs", Function::Abs},
        {"Erf", Function::Erf},
        {"Exp", Function::Exp},
        {"HardSwish", Function::HardSwish},
        {"Log", Function::Log},
        {"Mish", Function::Mish},
        {"Reciprocal", Function::Reciprocal},
        {"Relu", Function::Relu},
        {"Sigmoid", Function::Sigmoid},
        {"Softplus", Function::Softplus},
        {"Softsign", Function::Softsign},
        {"Sqrt", Function::Sqrt},
        {"Tanh", Function::Tanh},
    };
    return functions;
}

Values convertFunction(const Call& call) {
    const auto parameter = [&](std::string_view key) {
        return call.node.has(key) ? std::optional(call.node.real(key, 0)) : std::nullopt;
    };
    const std::optional<double> second = parameter(call.node.op == "Selu" ? "gamma" : "beta");
    return {applied(call, call.input(0), activationNamed(call.node.op, parameter("alpha"), second))};
}

Values convertGelu(const Call& call) {
    const std::string form = call.node.text("approximate", "none");
    if (form != "none" && form != "tanh") {
        fail("approximate={} is not supported", form);
    }
    return {applied(call, call.input(0), Activation::of(form == "tanh" ? Function::GeluTanh : Function::Gelu))};
}

Values convertCelu(const Call& call) {
    const Value alpha = Value::scalar(call.node.real("alpha", 1));
    const Value unit = applied(call, combined(call, Divide, call.input(0), alpha), activationNamed("Elu"));
    return {combined(call, Multiply, unit, alpha)};
}

/// x * sigmoid(alpha * x)
Value swished(const Call& call, const Value& x) {
    const Value alpha = Value::scalar(call.node.real("alpha", 1));
    if (alpha.uniform() == 1.0) {
        return applied(call, x, Activation::of(Function::Swish));
    }
    return combined(call, Multiply, x, applied(call, combined(call, Multiply, x, alpha), activationNamed("Sigmoid")));
}

Values convertSwish(const Call& call) {
    return {swished(call, call.input(0))};
}

Values convertGated(const Call& call) {
    const Value gate = call.node.op == "SwiGLU" ? swished(call, call.input(0)) : convertGelu(call).front();
    return {combined(call, Multiply, gate, call.input(1))};
}

Values convertLog1p(const Call& call) {
    const Value one = Value::scalar(1);
    return {applied(call, combined(call, Add, call.input(0), one), activationNamed("Log"))};
}

Values convertExpm1(const Call& call) {
    return {combined(call, Add, applied(call, call.input(0), activationNamed("Exp")), Value::scalar(-1))};
}

Values convertShrink(const Call& call) {
    const double bias = call.node.real("bias", 0);
    Activation activation = Activation::of(bias == 0 ? Function::HardShrink : Function::SoftShrink);
    activation.threshold = call.node.real("lambd", 0.5);
    if (activation.threshold < 0 || (bias != 0 && bias != activation.threshold)) {
        fail("a negative lambd, or a bias other than 0 or lambd, is not supported");
    }
    return {applied(call, call.input(0), activation)};
}

Values convertClip(const Call& call) {
    return {clamped(call, call.input(0), call.number(1, "min"), call.number(2, "max"))};
}

Values convertPrelu(const Call& call) {
    Value x = call.input(0);
    const Value& slopes = call.constant(1, "slope");
    if (x.isConstant()) {
        return {
            combined(call, Add, clamped(call, x, 0, {}), combined(call, Multiply, clamped(call, x, {}, 0), slopes))};
    }
    if (broadcastShape(x.fullShape(), slopes.shape) != x.fullShape()) {
        fail("slopes of shape {} do not fit the shape {}", toString(slopes.shape), toString(x.fullShape()));
    }
    Activation activation = Activation::of(Function::Prelu);
    activation.slopes = call.emitter().against(x, slopes);
    return {call.emitter().activated(x, activation)};
}

Values convertSoftmax(const Call& call) {
    const Value& x = call.input(0);
    const bool isLog = call.node.op == "LogSoftmax";
    // Before opset 13 it spans all axes from `axis` on.
    const bool flattens = call.opset() < 13;
    const int first = x.axis(call.node.integer("axis", flattens && x.rank() > 1 ? 1 : -1));
    std::vector<int> axes = counting(first, flattens ? x.rank() : first + 1);
    if (x.isConstant()) {
        const Value gaps = combined(call, Subtract, x, reduced(call, layers::Reduction::Kind::Max, x, axes));
        const Value powers = applied(call, gaps, activationNamed("Exp"));
        const Value shares = combined(call, Divide, powers, reduced(call, layers::Reduction::Kind::Sum, powers, axes));
        return {isLog ? applied(call, shares, activationNamed("Log")) : shares};
    }
    x.requireWithinSample(axes);
    std::erase_if(axes, [&](int axis) { return x.shape[axis] == 1; });
    if (axes.empty()) {
        axes = {first};
    }
    const Placed input = call.emitter().placed(x, axes);
    Activation activation = Activation::of(isLog ? Function::LogSoftmax : Function::Softmax);
    activation.axes = permuted(input.axes, axes);
    if (activation.axes == std::vector{sizeOf(call.emitter().shapeOf(input.operand)) - 1}) {
        activation.axes.clear();
    }
    return {stored(call.emitter().add(layers::Identity{}, {input.operand}, activation), x.shape, x)};
}

} // namespace

Activation activationNamed(std::string_view op, std::optional<double> first, std::optional<double> second) {
    if (plainFunctions().contains(op)) {
        return Activation::of(plainFunctions().at(op));
    }
    if (op == "LeakyRelu") {
        return {.function = Function::Relu, .name = "leaky_relu", .slope = first.value_or(0.01F)};
    }
    if (op == "ThresholdedRelu") {
        return {.function = Function::Relu, .name = "thresholded_relu", .threshold = first.value_or(1)};
    }
    if (op == "Elu") {
        return {.function = Function::Elu, .name = "elu", .alpha = first.value_or(1)};
    }
    if (op == "HardSigmoid") {
        return {Function::Clamp, "hard_sigmoid", first.value_or(0.2F), second.value_or(0.5), 0, 0.0, 1.0};
    }
    if (op != "Selu") {
        fail("the activation {} is not supported", op);
    }
    Activation selu = Activation::of(Function::Selu);
    selu.alpha = first.value_or(selu.alpha);
    selu.gain = second.value_or(selu.gain);
    return selu;
}

Value applied(const Call& call, const Value& value, const Activation& activation) {
    if (!value.isConstant()) {
        return call.emitter().activated(value, activation);
    }
    return mapped(value, value.type, [&](double x) { return evaluate(activation, x); });
}

Value clamped(const Call& call, const Value& value, std::optional<double> low, std::optional<double> high) {
    // Exporters write an absent bound as the largest float.
    constexpr double unbounded = 1e37;
    low = low && *low < -unbounded ? std::nullopt : low;
    high = high && *high > unbounded ? std::nullopt : high;
    if (!low && !high) {
        return value;
    }
    if (low && high) {
        low = std::min(*low, *high);
    }
    return applied(call, value, clip(low, high));
}

Activation clip(std::optional<double> low, std::optional<double> high) {
    if (low == 0.0) {
        return {.function = Function::Relu, .name = high == 6.0 ? "relu6" : "relu", .ceiling = high};
    }
    return {.function = Function::Clamp, .name = "clip", .slope = 1, .floor = low, .ceiling = high};
}

Operators activationOperators() {
    Operators operators{
        {"Celu", convertCelu, "alpha"},
        {"Clip", convertClip, "min max"},
        {"Elu", convertFunction, "alpha"},
        {"Expm1", convertExpm1},
        {"GeGLU", convertGated, "approximate"},
        {"Gelu", convertGelu, "approximate"},
        {"HardSigmoid", convertFunction, "alpha beta"},
        {"LeakyRelu", convertFunction, "alpha"},
        {"Log1p", convertLog1p},
        {"LogSoftmax", convertSoftmax, "axis"},
        {"PRelu", convertPrelu},
        {"Selu", convertFunction, "alpha gamma"},
        {"Shrink", convertShrink, "bias lambd"},
        {"Softmax", convertSoftmax, "axis"},
        {"SwiGLU", convertGated, "alpha"},
        {"Swish", convertSwish, "alpha"},
        {"ThresholdedRelu", convertFunction, "alpha"},
    };
    for (const auto& [name, function] : plainFunctions()) {
        operators.push_back({name, convertFunction});
    }
    return operators;
}

} // namespace lutra::onnx
