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

/// One side of a matrix product, with a letter for each of its axes.
struct MatrixFactor {
    Operand operand;
    Shape shape;
    std::string letters;
};

/// `matrix` names its last two axes; a vector has only the summed one, z. The others are lettered from the end.
MatrixFactor matrixFactor(const LayerCall& call, const Argument& given, std::string matrix, bool flips) {
    const Operand operand =
        given.tensors.empty() ? Operand{.constant = Weights{given.value.tensor()}} : given.tensors.front();
    const Shape shape = call.shapeOf(operand);
    if (flips) {
        std::swap(matrix[0], matrix[1]);
    }
    const std::string all = "abcdefghijkl" + matrix;
    return {operand, shape, shape.size() == 1 ? "z" : all.substr(all.size() - shape.size())};
}

/// Takes away the factor's axes of extent 1 along which it is broadcast, since a letter stands for one extent.
void dropBroadcastAxes(LayerCall& call, std::string_view step, MatrixFactor& factor, const MatrixFactor& other) {
    const std::size_t rank = factor.shape.size();
    for (int axis = sizeOf(factor.shape) - 3; axis >= 0; --axis) {
        const std::size_t match = other.letters.find(factor.letters[axis]);
        if (factor.shape[axis] == 1 && match != std::string::npos && other.shape[match] > 1) {
            factor.shape.erase(factor.shape.begin() + axis);
            factor.letters.erase(axis, 1);
        }
    }
    if (factor.operand.constant) {
        factor.operand.constant = Weights{factor.operand.constant->values.reshaped(factor.shape)};
    } else if (factor.shape.size() < rank) {
        factor.operand = call.addStep(step, layers::Rearrange{.shape = factor.shape}, {factor.operand});
    }
}

/// As NumPy's, unless the batch axis would be one of a matrix's two or be broadcast against another.
Operands matrixProduct(LayerCall& call) {
    const bool flipsLeft = call.parameter(2, "transpose_a").flag();
    const bool flipsRight = call.parameter(3, "transpose_b").flag();
    MatrixFactor left = matrixFactor(call, call.argument(0, "inputs"), "xz", flipsLeft);
    MatrixFactor right = matrixFactor(call, call.argument(1, "b"), "zy", flipsRight);
    const MatrixFactor& tensor = left.operand.constant ? right : left;
    const MatrixFactor& other = left.operand.constant ? left : right;
    const int ownAxes = sizeOf(tensor.shape) - call.repeats();
    if (right.operand.constant && right.shape.size() == 2 && !flipsLeft && ownAxes >= 1) {
        const Tensor& matrix = right.operand.constant->values;
        return call.add(layers::Dense{{flipsRight ? matrix.transposed({1, 0}) : matrix}});
    }
    if (ownAxes < 2 ||
        (other.operand.constant ? sizeOf(other.shape) > ownAxes : other.shape.size() != tensor.shape.size())) {
        fail("the batch axis would take part in the product; a tensor needs two axes or more beside it, and the other "
             "factor as many");
    }
    std::string output = tensor.letters.substr(0, tensor.letters.size() - 2);
    output += std::string(left.shape.size() > 1 ? "x" : "") + (right.shape.size() > 1 ? "y" : "");
    dropBroadcastAxes(call, "left", left, right);
    dropBroadcastAxes(call, "right", right, left);
    return call.add(layers::Einsum{fmt::format("{},{}->{}", left.letters, right.letters, output)}, {},
                    {left.operand, right.operand});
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
