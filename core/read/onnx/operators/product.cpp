#include "core/base/text.hpp"
#include "core/read/onnx/operators/operators.hpp"

#include <algorithm>

/// Matrix products, all by way of Einstein's notation.
namespace lutra::onnx {
namespace {

using enum layers::Merge::Kind;

/// An operand with a letter for each axis.
struct Term {
    Value value;
    std::string letters;

    bool has(char letter) const { return letters.find(letter) != std::string::npos; }
    int axisOf(char letter) const { return static_cast<int>(letters.find(letter)); }
    int extentOf(char letter) const { return has(letter) ? value.shape[axisOf(letter)] : 1; }
};

/// Letters for the axes that an ellipsis stands for, aligned at the end. No equation has them.
std::string ellipsisLetters(int count) {
    constexpr std::string_view letters = "0123456789:;";
    return std::string(letters.substr(letters.size() - std::clamp(count, 0, sizeOf(letters))));
}

/// A term with its axes in the order of `letters`, which has all of its own, and an extent of 1 for the others.
Value aligned(const Call& call, const Term& term, const std::string& letters) {
    std::vector<int> axes;
    std::vector<int> missing;
    for (int axis = 0; axis < sizeOf(letters); ++axis) {
        if (term.has(letters[axis])) {
            axes.push_back(term.axisOf(letters[axis]));
        } else {
            missing.push_back(axis);
        }
    }
    return unsqueezed(call.emitter().transposed(term.value, axes), missing);
}

/// Multiplies with broadcasting and then sums: for constants, and for the odd equation that is no matrix product.
Value productThenSum(const Call& call, const Term& a, const Term& b, const std::string& result) {
    std::string all = result;
    for (const char letter : a.letters + b.letters) {
        all += all.find(letter) == std::string::npos ? std::string(1, letter) : "";
    }
    const Value products = combined(call, Multiply, aligned(call, a, all), aligned(call, b, all));
    const std::vector<int> summed = counting(sizeOf(result), sizeOf(all));
    return squeezed(reduced(call, layers::Reduction::Kind::Sum, products, summed), summed);
}

/// Where the samples lie in the result. A constant is cut down to its part for one sample.
Batch batchOfProduct(Term& a, Term& b, const std::string& result) {
    Values places;
    for (const Term* term : {&a, &b}) {
        Batch batch = term->value.batch;
        if (batch.axis != Batch::nowhere) {
            const std::size_t axis = result.find(term->letters[batch.axis]);
            if (axis == std::string::npos) {
                term->value.requireWithinSample({batch.axis});
            }
            batch.axis = axis == std::string::npos ? Batch::nowhere : static_cast<int>(axis);
        }
        places.push_back({.batch = batch});
    }
    const Batch joint = jointBatch(places);
    for (Term* term : {&a, &b}) {
        if (term->value.isConstant() && joint.size > 1 && term->has(result[joint.axis])) {
            term->value = forOneSample(term->value, {joint.size, term->axisOf(result[joint.axis]), joint.inner});
        }
    }
    return joint;
}

/// Whether the product takes the last axis of `a` through a constant matrix.
bool isDense(const Term& a, const Term& b, const std::string& result) {
    return b.value.isConstant() && b.letters.size() == 2 && a.letters.ends_with(b.letters[0]) && !a.has(b.letters[1]) &&
           result == a.letters.substr(0, a.letters.size() - 1) + b.letters[1] &&
           a.value.shape.back() == b.value.shape.front();
}

Operand addDense(const Call& call, const Value& x, const Value& kernel) {
    Emitter& emitter = call.emitter();
    emitter.setOrigin(call.node.name, "Dense");
    // The rows keep the axes that they are stored with, so the reshapes around a product cost no layers.
    const Shape storage = emitter.shapeOf(x.source);
    const bool fits = x.order.isStraight() && !storage.empty() && storage.back() == x.shape.back();
    Shape shape = fits ? storage : x.shape;
    if (!fits || shape != x.sampleShape()) {
        shape.pop_back();
        std::erase(shape, 1);
        shape.push_back(x.shape.back());
    }
    return emitter.add(layers::Dense{kernelOf(kernel)}, {emitter.laidOut(x, shape)});
}

/// The layer goes without the letters whose extent is 1, in an operand or throughout.
Operand addEinsum(Emitter& emitter, const Term& a, const Term& b, const Term& result) {
    std::string used;
    const auto spelt = [&](const Term& term, Shape& shape) {
        std::string letters;
        for (const char letter : term.letters) {
            if (term.extentOf(letter) > 1) {
                used += used.find(letter) == std::string::npos ? std::string(1, letter) : "";
                letters += static_cast<char>('a' + used.find(letter));
                shape.push_back(term.extentOf(letter));
            }
        }
        return letters;
    };
    std::vector<std::string> parts;
    std::vector<Operand> operands;
    for (const Term* term : {&a, &b}) {
        Shape shape;
        parts.push_back(spelt(*term, shape));
        operands.push_back(term->value.isConstant() ? Operand{.constant = kernelOf(reshaped(term->value, shape))}
                                                    : emitter.laidOut(term->value, shape));
    }
    Shape shape;
    return emitter.add(layers::Einsum{join(parts, ",") + "->" + spelt(result, shape)}, std::move(operands));
}

/// Whether every letter that is summed has one extent in both operands.
bool isMatrixProduct(const Term& a, const Term& b, const Term& result) {
    return std::ranges::all_of(a.letters + b.letters, [&](char letter) {
        return result.has(letter) || (a.has(letter) && b.has(letter) && a.extentOf(letter) == b.extentOf(letter));
    });
}

Value contracted(const Call& call, Term a, Term b, const std::string& letters) {
    Term result{.letters = letters};
    if ((a.value.isConstant() && b.value.isConstant()) || !isMatrixProduct(a, b, result)) {
        return productThenSum(call, a, b, letters);
    }
    if (a.value.isConstant()) {
        std::swap(a, b);
    }
    const Batch batch = batchOfProduct(a, b, letters);
    Shape shape;
    for (const char letter : letters) {
        shape.push_back(broadcastShape({a.extentOf(letter)}, {b.extentOf(letter)}).front());
    }
    result.value = stored({}, shape, {.type = a.value.type, .batch = batch});
    result.value.source =
        isDense(a, b, letters) ? addDense(call, a.value, b.value) : addEinsum(call.emitter(), a, b, result);
    return result.value;
}

Value matrixProduct(const Call& call, const Value& a, const Value& b) {
    const int depth = a.fullShape()[a.axis(-1)];
    if (depth != b.fullShape()[b.axis(b.rank() > 1 ? -2 : -1)]) {
        fail("the shapes {} and {} cannot be multiplied", toString(a.fullShape()), toString(b.fullShape()));
    }
    a.requireWithinSample({a.rank() - 1});
    b.requireWithinSample({std::max(b.rank() - 2, 0)});
    const std::string rows = a.rank() > 1 ? "m" : "";
    const std::string columns = b.rank() > 1 ? "n" : "";
    return contracted(call, {a, ellipsisLetters(a.rank() - 2) + rows + 'k'},
                      {b, ellipsisLetters(b.rank() - 2) + 'k' + columns},
                      ellipsisLetters(std::max(a.rank(), b.rank()) - 2) + rows + columns);
}

Values convertMatMul(const Call& call) {
    return {matrixProduct(call, call.input(0), call.input(1))};
}

Values convertGemm(const Call& call) {
    const auto matrix = [&](int index, std::string_view flag) {
        std::vector<int> axes = countingTo(call.input(index).rank());
        if (call.node.integer(flag, 0) != 0 && axes.size() >= 2) {
            std::swap(axes.back(), axes[axes.size() - 2]);
        }
        return call.emitter().transposed(call.input(index), axes);
    };
    const auto times = [&](const Value& value, std::string_view factor) {
        const double number = call.node.real(factor, 1);
        return number == 1 ? value : combined(call, Multiply, value, Value::scalar(number));
    };
    const Value product = matrixProduct(call, matrix(0, "transA"), times(matrix(1, "transB"), "alpha"));
    return {call.has(2) ? combined(call, Add, product, times(call.input(2), "beta")) : product};
}

std::string withoutEllipsis(std::string_view written, int count) {
    std::string letters(written);
    if (const std::size_t at = letters.find("..."); at != std::string::npos) {
        letters.replace(at, 3, ellipsisLetters(count));
    }
    if (std::set(letters.begin(), letters.end()).size() != letters.size()) {
        fail("the equation repeats a letter in '{}', which is not supported", written);
    }
    return letters;
}

/// Without an arrow, the result has the ellipsis and then the letters that appear once, in alphabetical order.
std::string implicitResult(std::string_view operands) {
    std::string result;
    for (const char letter : std::set(operands.begin(), operands.end())) {
        if (letter != ',' && std::ranges::count(operands, letter) == 1) {
            result += letter;
        }
    }
    return "..." + result;
}

Values convertEinsum(const Call& call) {
    std::string equation = call.node.text("equation", "");
    std::erase(equation, ' ');
    const std::size_t arrow = equation.find("->");
    const std::string left = equation.substr(0, arrow);
    const std::vector<std::string_view> written = split(left, ',');
    if (written.size() != call.node.inputs.size() || written.size() > 2) {
        fail("equation={} is not supported: it must have one or two operands", equation);
    }
    std::vector<Term> terms(2, {Value::scalar(1), ""});
    int ellipsisRank = 0;
    for (int i = 0; i < sizeOf(written); ++i) {
        const int unnamed = call.input(i).rank() - (sizeOf(written[i]) - 3);
        terms[i] = {call.input(i), withoutEllipsis(written[i], unnamed)};
        ellipsisRank = written[i].find("...") != std::string::npos ? std::max(ellipsisRank, unnamed) : ellipsisRank;
    }
    const std::string result =
        withoutEllipsis(arrow == std::string::npos ? implicitResult(left) : equation.substr(arrow + 2), ellipsisRank);
    if (std::ranges::any_of(terms, [](const Term& term) { return sizeOf(term.letters) != term.value.rank(); }) ||
        result.find_first_not_of(terms[0].letters + terms[1].letters) != std::string::npos) {
        fail("equation={} does not fit its operands", equation);
    }
    return {written.size() == 1 ? productThenSum(call, terms[0], terms[1], result)
                                : contracted(call, terms[0], terms[1], result)};
}

} // namespace

Operators productOperators() {
    return {
        {"Einsum", convertEinsum, "equation"},
        {"Gemm", convertGemm, "alpha beta transA transB"},
        {"MatMul", convertMatMul},
    };
}

} // namespace lutra::onnx
