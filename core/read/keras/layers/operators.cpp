// Arithmetic written straight on a model's tensors, which Keras 2 saves as TFOpLambda layers and Keras 3 as
// operations. Those that do what a layer does are with that layer's family.

#include "core/base/utility.hpp"
#include "core/read/keras/activations.hpp"
#include "core/read/keras/layers/layer_call.hpp"
#include "core/read/powers.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::keras {
namespace {

template <Function function>
Operands unary(LayerCall& call) {
    return call.add(layers::Identity{}, Activation::of(function));
}

Operands relu6(LayerCall& call) {
    return call.add(layers::Identity{}, *kerasFunction("relu6", call.framework()));
}

Operands leakyRelu(LayerCall& call) {
    Activation activation = *kerasFunction("leaky_relu", call.framework());
    activation.slope = call.parameter(1, "alpha").orElse(call.option("negative_slope")).real(activation.slope);
    return call.add(layers::Identity{}, std::move(activation));
}

Operands negative(LayerCall& call) {
    return call.add(layers::Identity{}, {.function = Function::Clamp, .name = "negative", .slope = -1});
}

Operands square(LayerCall& call) {
    return call.add(layers::Merge{layers::Merge::Kind::Multiply}, {}, {call.input(), call.input()});
}

Operands geluOperator(LayerCall& call) {
    const bool approximates = call.parameter(1, "approximate").flag();
    return call.add(layers::Identity{}, Activation::of(approximates ? Function::GeluTanh : Function::Gelu));
}

Operands eluOperator(LayerCall& call) {
    return call.add(layers::Identity{}, *activationOfLayer("ELU", call.layer().options));
}

Operands celuOperator(LayerCall& call) {
    if (call.option("alpha").real(1) != 1) {
        call.option("alpha").failExpecting("1");
    }
    return call.add(layers::Identity{}, *kerasFunction("celu", call.framework()));
}

Operands hardTanh(LayerCall& call) {
    return call.add(layers::Identity{}, *kerasFunction("hard_tanh", call.framework()));
}

Operands hardSigmoid(LayerCall& call) {
    return call.add(layers::Identity{}, *kerasFunction("hard_sigmoid", call.framework()));
}

template <Function function>
Operands shrink(LayerCall& call) {
    Activation activation = Activation::of(function);
    activation.threshold = static_cast<float>(call.option("threshold").real(activation.threshold));
    if (activation.threshold < 0) {
        call.option("threshold").failExpecting("0 or more");
    }
    return call.add(layers::Identity{}, std::move(activation));
}

Operands squareplus(LayerCall& call) {
    if (call.option("b").real(4) != 4) {
        call.option("b").failExpecting("4");
    }
    return unary<Function::Squareplus>(call);
}

Operands raisedTo(LayerCall& call, std::optional<double> exponent) {
    const PowerFactors power = powerFactorsOf(exponent);
    if (exponent == 0.5) {
        return unary<Function::Sqrt>(call);
    }
    Operands factors(power.whole, call.input());
    if (power.hasRoot) {
        factors.push_back(call.addStep("root", layers::Identity{}, {call.input()}, Activation::of(Function::Sqrt)));
    }
    return call.add(factors.size() == 1 ? Operation(layers::Identity{}) : layers::Merge{layers::Merge::Kind::Multiply},
                    Activation::of(power.isReciprocal ? Function::Reciprocal : Function::Linear), factors);
}

Operands power(LayerCall& call) {
    const Tensor exponent = call.parameter(1, "y").tensor();
    return raisedTo(call, exponent.size() == 1 ? std::optional<double>(exponent[0]) : std::nullopt);
}

Operands clip(LayerCall& call) {
    const double floor = call.parameter(1, "clip_value_min").orElse(call.option("x_min")).real();
    const double ceiling = call.parameter(2, "clip_value_max").orElse(call.option("x_max")).real();
    return call.add(layers::Identity{}, clampedLine("clip", 1, 0, floor, ceiling));
}

template <layers::Reduction::Kind kind>
Operands reduce(LayerCall& call) {
    const Value axis = call.parameter(1, "axis");
    if (axis.isNull()) {
        fail("it reduces all axes, the batch axis among them; name the axes");
    }
    return call.add(layers::Reduction{kind, call.axes(axis), call.parameter(2, "keepdims").flag()});
}

bool isEllipsis(const Value& index) {
    return index["class_name"].text("") == "__ellipsis__";
}

/// The start, stop and step of a Python slice.
Value sliceOf(const Value& index) {
    return index["config"].orElse(index);
}

std::vector<int> slicedPositions(const Value& slice, int length) {
    const int step = slice["step"].integer(1);
    if (step == 0) {
        slice["step"].failExpecting("a step other than 0");
    }
    const int least = step > 0 ? 0 : -1;
    const int most = length + least;
    const auto bound = [&](const Value& value, int fallback) {
        return value.isNull() ? fallback
                              : std::clamp(value.integer() + (value.integer() < 0 ? length : 0), least, most);
    };
    const int stop = bound(slice["stop"], step > 0 ? most : least);
    std::vector<int> positions;
    for (int at = bound(slice["start"], step > 0 ? least : most); step > 0 ? at < stop : at > stop; at += step) {
        positions.push_back(at);
    }
    if (positions.empty()) {
        fail("its slice is empty");
    }
    return positions;
}

/// The indices of x[...] for the axes of a sample, with an ellipsis for each axis that is kept whole.
std::vector<Value> sampleIndices(const LayerCall& call, int rank) {
    const Value key = call.parameter(1, "slice_spec").orElse(call.parameter(1, "key"));
    std::vector<Value> indices = key.isList() ? key.items() : std::vector{key};
    if (const auto dots = std::ranges::find_if(indices, isEllipsis); dots != indices.end()) {
        const int named = sizeOf(indices) - 1 - static_cast<int>(std::ranges::count_if(indices, &Value::isNull));
        const Value ellipsis = std::move(*dots);
        indices.insert(indices.erase(dots), std::max(rank + 1 - named, 0), ellipsis);
    }
    const auto keepsAll = [](const Value& index) {
        return isEllipsis(index) || (index.isObject() && !sliceOf(index).isSet());
    };
    if (indices.empty() || !keepsAll(indices.front())) {
        fail("it indexes the batch axis");
    }
    return {indices.begin() + 1, indices.end()};
}

Operands getItem(LayerCall& call) {
    const Shape input = call.inputShape();
    layers::Reindex reindex{.positions = std::vector<std::vector<int>>(input.size())};
    int axis = call.repeats();
    Shape shape(input.begin(), input.begin() + axis);
    for (const Value& index : sampleIndices(call, sizeOf(input) - axis)) {
        if (index.isNull()) {
            shape.push_back(1);
            continue;
        }
        if (axis == sizeOf(input)) {
            fail("it has more indices than its input has axes");
        }
        if (isEllipsis(index)) {
            shape.push_back(input[axis]);
        } else if (index.isObject()) {
            reindex.positions[axis] = slicedPositions(sliceOf(index), input[axis]);
            shape.push_back(sizeOf(reindex.positions[axis]));
        } else if (const int at = index.integer(); at >= -input[axis]) {
            reindex.positions[axis] = {at < 0 ? at + input[axis] : at};
        } else {
            index.failExpecting("an index within the axis");
        }
        ++axis;
    }
    shape.insert(shape.end(), input.begin() + axis, input.end());
    reindex.shape = shape;
    return call.add(std::move(reindex));
}

} // namespace

LayerKinds operatorKinds() {
    using Reduction = layers::Reduction::Kind;
    constexpr std::string_view plain = "function";
    constexpr std::string_view reducing = "axis keepdims function";
    return {
        {"Relu tf.nn.relu", unary<Function::Relu>, plain},
        {"Relu6 tf.nn.relu6", relu6, plain},
        {"LeakyRelu tf.nn.leaky_relu", leakyRelu, "alpha negative_slope function"},
        {"Sigmoid tf.math.sigmoid", unary<Function::Sigmoid>, plain},
        {"Tanh tf.math.tanh", unary<Function::Tanh>, plain},
        {"Softplus tf.math.softplus", unary<Function::Softplus>, plain},
        {"Silu tf.nn.silu", unary<Function::Swish>, plain},
        {"Softsign tf.nn.softsign", unary<Function::Softsign>, plain},
        {"Selu tf.nn.selu", unary<Function::Selu>, plain},
        {"Elu tf.nn.elu", eluOperator, "alpha function"},
        {"Gelu tf.nn.gelu", geluOperator, "approximate function"},
        {"Celu", celuOperator, "alpha"},
        {"HardTanh", hardTanh},
        {"HardSigmoid", hardSigmoid},
        {"HardSilu", unary<Function::HardSwish>},
        {"LogSigmoid tf.math.log_sigmoid", unary<Function::LogSigmoid>, plain},
        {"Squareplus", squareplus, "b"},
        {"SparsePlus", unary<Function::SparsePlus>},
        {"HardShrink", shrink<Function::HardShrink>, "threshold"},
        {"SoftShrink", shrink<Function::SoftShrink>, "threshold"},
        {"TanhShrink", unary<Function::TanhShrink>},
        {"Erf tf.math.erf", unary<Function::Erf>, plain},
        {"Reciprocal tf.math.reciprocal", unary<Function::Reciprocal>, plain},
        {"Rsqrt tf.math.rsqrt", [](LayerCall& call) { return raisedTo(call, -0.5); }, plain},
        {"Power tf.math.pow", power, "y function"},
        {"Exp tf.math.exp", unary<Function::Exp>, plain},
        {"Log tf.math.log", unary<Function::Log>, plain},
        {"Sqrt tf.math.sqrt", unary<Function::Sqrt>, plain},
        {"Abs Absolute tf.math.abs", unary<Function::Abs>, plain},
        {"Negative tf.math.negative", negative, plain},
        {"Square tf.math.square", square, plain},
        {"Clip tf.clip_by_value", clip, "clip_value_min clip_value_max x_min x_max function"},
        {"Sum tf.math.reduce_sum", reduce<Reduction::Sum>, reducing},
        {"Mean tf.math.reduce_mean", reduce<Reduction::Mean>, reducing},
        {"Max Amax tf.math.reduce_max", reduce<Reduction::Max>, reducing},
        {"Min Amin tf.math.reduce_min", reduce<Reduction::Min>, reducing},
        {"GetItem tf.__operators__.getitem", getItem, "slice_spec key function"},
    };
}

} // namespace lutra::keras
