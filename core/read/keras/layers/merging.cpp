#include "core/base/utility.hpp"
#include "core/read/keras/layers/layer_call.hpp"

#include <algorithm>

namespace lutra::keras {
namespace {

using Kind = layers::Merge::Kind;

/// A constant without the batch axis, if it has one of length 1.
Operand constantOperand(const LayerCall& call, const Value& value, int rank) {
    Tensor tensor = value.tensor();
    if (tensor.rank() > rank - call.repeats()) {
        if (tensor.rank() > rank - call.repeats() + 1 || tensor.shape().front() != 1) {
            fail("its constant of shape {} reaches into the batch axis", toString(tensor.shape()));
        }
        tensor = tensor.reshaped({tensor.shape().begin() + 1, tensor.shape().end()});
    }
    return {.constant = Weights{tensor}};
}

bool haveOneRank(const LayerCall& call, const Operands& tensors) {
    const auto rankOf = [&](const Operand& tensor) { return call.shapeOf(tensor).size(); };
    return std::ranges::all_of(tensors, [&](const Operand& tensor) { return rankOf(tensor) == rankOf(tensors[0]); });
}

/// A merge layer takes a list of tensors. An operator takes two arguments, either of which may be a constant.
template <Kind kind>
Operands merge(LayerCall& call) {
    const Argument& left = call.argument(0, "inputs");
    const Argument& right = call.argument(1, "y");
    Operands operands = left.tensors;
    operands.insert(operands.end(), right.tensors.begin(), right.tensors.end());
    if (operands.empty() ||
        (operands.size() == 1 && left.value.isNull() && right.value.isNull() && kind != Kind::Add)) {
        fail("it needs two operands or more");
    }
    // Only merge layers line the batch axes up before they broadcast.
    if ((!right.tensors.empty() || call.repeats() > 0) && !haveOneRank(call, operands)) {
        fail("its operands differ in rank, so it would broadcast along the batch axis or the steps");
    }
    const int rank = sizeOf(call.shapeOf(operands.front()));
    if (!left.value.isNull()) {
        operands.insert(operands.begin(), constantOperand(call, left.value, rank));
    }
    if (!right.value.isNull()) {
        operands.push_back(constantOperand(call, right.value, rank));
    }
    return operands.size() == 1 ? call.add(layers::Identity{}) : call.add(layers::Merge{kind}, {}, operands);
}

Operands concatenate(LayerCall& call) {
    const int rank = sizeOf(call.shapeOf(call.inputs().front()));
    return call.add(layers::Concatenate{call.axis(call.parameter(1, "axis").integer(), rank)}, {}, call.inputs());
}

/// Sums over one axis of each operand. The result has the other axes of the first, then those of the second.
Operands dot(LayerCall& call) {
    Operands operands = call.inputs();
    const std::vector<int> summed = call.option("axes").integers();
    if (operands.size() != 2 || summed.empty() || summed.size() > 2) {
        fail("it needs two inputs, and one axis of each");
    }
    const Shape leftShape = call.shapeOf(operands[0]);
    const Shape rightShape = call.shapeOf(operands[1]);
    const std::string repeated = std::string("abcdefghijkl").substr(0, call.repeats());
    std::string left = std::string("abcdefghijkl").substr(0, leftShape.size());
    std::string right = repeated + std::string("mnopqrstuvwx").substr(0, rightShape.size() - repeated.size());
    left[call.axis(summed.front(), sizeOf(leftShape))] = 'z';
    right[call.axis(summed.back(), sizeOf(rightShape))] = 'z';
    if (sizeOf(left) == call.repeats() + 1 && left.size() == right.size()) {
        // The product of two vectors is a vector of one element in Keras.
        Shape row = leftShape;
        row.insert(row.end() - 1, 1);
        operands[0] = call.addStep("row", layers::Rearrange{.shape = row}, {operands[0]});
        left = repeated + "yz";
    }
    std::string output = left + right.substr(repeated.size());
    std::erase(output, 'z');
    const std::string equation = fmt::format("{},{}->{}", left, right, output);
    return call.add(layers::Einsum{.equation = equation, .normalise = call.option("normalize").flag()}, {}, operands);
}

} // namespace

LayerKinds mergingKinds() {
    constexpr std::string_view binary = "y function";
    return {
        {"Add tf.math.add tf.__operators__.add", merge<Kind::Add>, binary},
        {"Subtract tf.math.subtract", merge<Kind::Subtract>, binary},
        {"Multiply tf.math.multiply", merge<Kind::Multiply>, binary},
        {"Divide TrueDivide tf.math.divide tf.math.truediv", merge<Kind::Divide>, binary},
        {"Maximum tf.math.maximum", merge<Kind::Maximum>, binary},
        {"Minimum tf.math.minimum", merge<Kind::Minimum>, binary},
        {"Average", merge<Kind::Average>},
        {"Concatenate tf.concat", concatenate, "axis function"},
        {"Dot", dot, "axes normalize"},
    };
}

} // namespace lutra::keras
