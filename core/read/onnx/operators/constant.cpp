#include "core/read/onnx/operators/operators.hpp"

#include <algorithm>
#include <cmath>

/// Operators whose result is always a constant.
namespace lutra::onnx {
namespace {

Values convertConstant(const Call& call) {
    if (call.node.attributes.size() != 1) {
        fail("it must have one value");
    }
    const auto& [key, attribute] = *call.node.attributes.begin();
    if (attribute.tensor) {
        return {Value::of(*attribute.tensor)};
    }
    const Value list = Value::list(attribute.numbers, key.starts_with("value_int") ? DataType::Int64 : DataType::Float);
    return {key.ends_with('s') ? list : reshaped(list, {})};
}

Values convertConstantOfShape(const Call& call) {
    const Shape shape = call.integers(0, "input");
    const Literal fill = call.node.has("value") ? call.node.attribute("value").tensor.value_or(Literal{}) : Literal{};
    if (shape == Shape{0}) {
        return {Value::list({}, fill.type)};
    }
    foldedCount(shape);
    return {Value::of(Tensor::filled(shape, fill.values[0]), fill.type)};
}

Values convertShape(const Call& call) {
    const Shape shape = call.input(0).fullShape();
    const int rank = sizeOf(shape);
    const auto bound = [&](int axis) { return std::clamp(axis < 0 ? axis + rank : axis, 0, rank); };
    const int first = bound(call.node.integer("start", 0));
    const int last = std::max(bound(call.node.integer("end", rank)), first);
    return {Value::list({shape.begin() + first, shape.begin() + last}, DataType::Int64)};
}

Values convertSize(const Call& call) {
    const Value& x = call.input(0);
    return {Value::of(Tensor::scalar(x.isEmpty() ? 0 : elementCount(x.fullShape())), DataType::Int64)};
}

Values convertRange(const Call& call) {
    const double start = call.constant(0, "start").numbers()[0];
    const double delta = call.constant(2, "delta").numbers()[0];
    const int count = toInteger(std::ceil((call.constant(1, "limit").numbers()[0] - start) / delta));
    std::vector<double> numbers(count > 0 ? foldedCount({count}) : 0);
    for (int i = 0; i < count; ++i) {
        numbers[i] = roundedTo(call.input(0).type, start + i * delta);
    }
    return {Value::list(std::move(numbers), call.input(0).type)};
}

Values convertMod(const Call& call) {
    const bool followsDividend = call.node.integer("fmod", 0) != 0;
    return {zipped(call.constant(0, "A"), call.constant(1, "B"), call.input(0).type,
                   [&](double a, double b) { return followsDividend ? std::fmod(a, b) : a - b * std::floor(a / b); })};
}

/// Sines and cosines make positional encodings.
Values convertWave(const Call& call) {
    const bool isSine = call.node.op == "Sin";
    return {mapped(call.constant(0, "input"), call.input(0).type,
                   [&](double x) { return isSine ? std::sin(x) : std::cos(x); })};
}

} // namespace

Operators constantOperators() {
    return {
        {"Constant", convertConstant, "value value_float value_floats value_int value_ints"},
        {"ConstantOfShape", convertConstantOfShape, "value"},
        {"Cos", convertWave},
        {"Mod", convertMod, "fmod"},
        {"Range", convertRange, "stash_type"},
        {"Shape", convertShape, "start end"},
        {"Sin", convertWave},
        {"Size", convertSize},
    };
}

} // namespace lutra::onnx
