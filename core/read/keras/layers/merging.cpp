#include "core/base/utility.hpp"
#include "core/read/keras/layers/layer_call.hpp"

#include <algorithm>

namespace lutra::keras {
namespace {

using Kind = layers::Merge::Kind;

/// A merge layer takes a list of tensors. An operator takes two arguments, either of which may be a constant.
template <Kind kind>
Operands merge(LayerCall& call) {
    if (const Argument& right = call.argument(1, "y"); !right.tensors.empty() || !right.value.isNull()) {
        return call.add(layers::Merge{kind}, {}, call.operands({"inputs", "y"}));
    }
    const Operands& operands = call.inputs();
    if (operands.size() == 1 && kind != Kind::Add) {
        fail("it needs two operands or more");
    }
    // Merge layers line the batch axes up before they broadcast, but not the steps.
    const auto hasOtherRank = [&](const Operand& one) {
        return call.shapeOf(one).size() != call.shapeOf(operands[0]).size();
    };
    if (call.repeats() > 0 && std::ranges::any_of(operands, hasOtherRank)) {
        fail("its operands differ in rank, so it would broadcast along the steps");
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

/// On the last two axes of a tensor that has them, or of a constant matrix.
Operands matrixProduct(LayerCall& call) {
    const Operand left = call.input();
    const Argument& right = call.argument(1, "b");
    const int rank = sizeOf(call.shapeOf(left));
    const bool flipsLeft = call.parameter(2, "transpose_a").flag();
    const bool flipsRight = call.parameter(3, "transpose_b").flag();
    const int ownAxes = rank - call.repeats();
    if (right.tensors.empty() && right.value.tensor().rank() == 2 && !flipsLeft && ownAxes >= 1) {
        const Tensor matrix = right.value.tensor();
        return call.add(layers::Dense{{flipsRight ? matrix.transposed({1, 0}) : matrix}});
    }
    if (right.tensors.size() != 1 || sizeOf(call.shapeOf(right.tensors[0])) != rank || ownAxes < 2) {
        fail("it needs a constant matrix, or two tensors of one rank with two axes or more beside the batch axis");
    }
    const std::string outer = std::string("abcdefghijkl").substr(0, rank - 2);
    const std::string equation =
        fmt::format("{0}{1},{0}{2}->{0}xy", outer, flipsLeft ? "zx" : "xz", flipsRight ? "yz" : "zy");
    return call.add(layers::Einsum{equation}, {}, {left, right.tensors[0]});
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
        {"Matmul tf.linalg.matmul", matrixProduct, "b transpose_a transpose_b function"},
        {"Dot", dot, "axes normalize"},
    };
}

} // namespace lutra::keras
