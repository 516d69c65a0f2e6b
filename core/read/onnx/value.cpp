#include "core/read/onnx/value.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::onnx {
namespace {

constexpr int maxFoldedElements = 1 << 24;

/// The place in a shape at which a step to the next sample moves by `stride` elements.
std::optional<Batch> batchAtStride(const Shape& shape, int stride, int size) {
    const std::vector<int> strides = stridesOf(shape);
    for (int axis = 0; axis < sizeOf(shape); ++axis) {
        if (shape[axis] == size && strides[axis] == stride) {
            return Batch{size, axis, 1};
        }
    }
    if (size == 1 && !shape.empty() && shape.front() == 1) {
        return Batch{size, 0, 1};
    }
    for (int axis = 0; axis < sizeOf(shape); ++axis) {
        if (stride % strides[axis] == 0 && shape[axis] % (1LL * size * (stride / strides[axis])) == 0) {
            return Batch{size, axis, stride / strides[axis]};
        }
    }
    return std::nullopt;
}

bool areEqual(const Tensor& a, const Tensor& b) {
    return std::ranges::equal(a.values(), b.values());
}

} // namespace

Value Value::of(const Tensor& values, DataType type) {
    return of(Literal{values.shape(), values, type});
}

Value Value::of(const Literal& literal) {
    return {literal.shape, literal.type, Operand{.constant = Weights{literal.values}}};
}

Value Value::list(std::vector<double> numbers, DataType type) {
    const Shape shape{sizeOf(numbers)};
    return of(Literal{shape, numbers.empty() ? Tensor() : Tensor(shape, std::move(numbers)), type});
}

bool Value::isEmpty() const {
    return std::ranges::count(shape, 0) > 0;
}

Shape Value::fullShape() const {
    Shape full = shape;
    if (batch.size > 1) {
        full[batch.axis] = elementCount({full[batch.axis], batch.size});
    }
    return full;
}

Shape Value::sampleShape() const {
    Shape sample = shape;
    if (batch.axis != Batch::nowhere && shape[batch.axis] == 1) {
        sample.erase(sample.begin() + batch.axis);
    }
    return sample;
}

int Value::axis(int number) const {
    if (number < -rank() || number >= rank()) {
        fail("a tensor of shape {} has no axis {}", toString(shape), number);
    }
    return number < 0 ? number + rank() : number;
}

std::vector<int> Value::axes(const std::vector<int>& numbers) const {
    std::vector<int> result;
    for (const int number : numbers) {
        result.push_back(axis(number));
    }
    std::ranges::sort(result);
    if (std::ranges::adjacent_find(result) != result.end()) {
        fail("the axes {} name one twice", toString(numbers));
    }
    return result;
}

void Value::requireWithinSample(const std::vector<int>& axes) const {
    if (batch.size > 1 && std::ranges::count(axes, batch.axis) > 0) {
        throw MixesSamples();
    }
}

Tensor Value::numbers() const {
    if (isEmpty()) {
        fail("a tensor has no elements");
    }
    const Weights& weights = *source.constant;
    if (!weights.scale) {
        return weights.values;
    }
    std::vector<double> products(weights.values.size());
    for (int i = 0; i < sizeOf(products); ++i) {
        products[i] = roundedTo(type, weights.values[i] * (*weights.scale)[i]);
    }
    return {shape, std::move(products)};
}

std::optional<double> Value::uniform() const {
    if (!isConstant() || isEmpty()) {
        return std::nullopt;
    }
    const Tensor all = numbers();
    return std::ranges::count(all.values(), all[0]) == all.size() ? std::optional(all[0]) : std::nullopt;
}

Value gathered(const Value& constant, const Shape& shape, const std::vector<int>& sources) {
    Value result = constant;
    result.shape = shape;
    if (result.isEmpty()) {
        return result;
    }
    if (constant.isEmpty()) {
        fail("a tensor has no elements");
    }
    Weights& weights = *result.source.constant;
    weights.values = weights.values.gathered(shape, sources);
    if (weights.scale) {
        weights.scale = weights.scale->gathered(shape, sources);
    }
    return result;
}

Value mapped(const Value& constant, DataType type, const std::function<double(double)>& function) {
    return zipped(constant, Value::scalar(0), type, [&](double x, double) { return function(x); });
}

Value zipped(const Value& a, const Value& b, DataType type, const std::function<double(double, double)>& function) {
    if (a.isEmpty() || b.isEmpty()) {
        return Value::list({}, type);
    }
    const Shape shape = broadcastShape(a.shape, b.shape);
    std::vector<double> results(shape == a.shape ? elementCount(shape) : foldedCount(shape));
    const Tensor left = a.numbers().broadcastTo(shape);
    const Tensor right = b.numbers().broadcastTo(shape);
    for (int i = 0; i < sizeOf(results); ++i) {
        results[i] = roundedTo(type, function(left[i], right[i]));
    }
    return Value::of({shape, std::move(results)}, type);
}

Value taken(const Value& constant, int axis, const std::vector<int>& positions) {
    Value result = constant;
    result.shape[axis] = sizeOf(positions);
    if (!result.isEmpty()) {
        if (sizeOf(positions) > constant.shape[axis]) {
            foldedCount(result.shape);
        }
        Weights& weights = *result.source.constant;
        weights.values = weights.values.taken(axis, positions);
        if (weights.scale) {
            weights.scale = weights.scale->taken(axis, positions);
        }
    }
    return result;
}

Value joined(const std::vector<Value>& constants, int axis) {
    Shape shape = constants.front().shape;
    shape[axis] = 0;
    std::vector<Tensor> parts;
    for (const Value& constant : constants) {
        shape[axis] += constant.shape[axis];
        foldedCount(shape);
        parts.push_back(constant.numbers());
    }
    const int blocks = elementCount(shape, 0, axis);
    std::vector<double> values;
    for (int block = 0; block < blocks; ++block) {
        for (const Tensor& part : parts) {
            const int size = part.size() / blocks;
            std::ranges::copy(part.values().subspan(1UL * block * size, size), std::back_inserter(values));
        }
    }
    return Value::of({shape, std::move(values)}, constants.front().type);
}

Value reshaped(Value value, const Shape& fullShape) {
    const Shape before = value.fullShape();
    if (elementCount(before) != elementCount(fullShape)) {
        fail("the shape {} cannot be reshaped to {}", toString(before), toString(fullShape));
    }
    value.shape = fullShape;
    if (value.isConstant()) {
        Weights& weights = *value.source.constant;
        weights.values = weights.values.reshaped(fullShape);
        if (weights.scale) {
            weights.scale = weights.scale->reshaped(fullShape);
        }
    } else if (value.batch.axis != Batch::nowhere) {
        const int stride = toInteger(1.0 * stridesOf(before)[value.batch.axis] * value.batch.inner);
        const std::optional<Batch> batch = batchAtStride(fullShape, stride, value.batch.size);
        if (!batch && value.batch.size > 1) {
            fail("reshaping {} to {} splits the samples of a batch", toString(before), toString(fullShape));
        }
        value.batch = batch.value_or(Batch{});
        if (batch) {
            value.shape[batch->axis] /= batch->size;
        }
    }
    return value;
}

Value withRank(Value value, int rank) {
    const int added = std::max(rank - value.rank(), 0);
    Shape shape = value.shape;
    shape.insert(shape.begin(), added, 1);
    if (value.isConstant()) {
        return reshaped(std::move(value), shape);
    }
    value.shape = shape;
    value.batch = value.batch.shifted(added);
    return value;
}

Value forOneSample(const Value& constant, const Batch& batch) {
    if (batch.size == 1 || constant.shape[batch.axis] == 1) {
        return constant;
    }
    std::vector<std::vector<int>> positions(batch.size);
    for (int position = 0; position < constant.shape[batch.axis]; ++position) {
        positions[position / batch.inner % batch.size].push_back(position);
    }
    Value first = taken(constant, batch.axis, positions.front());
    for (const std::vector<int>& ofSample : positions) {
        if (!areEqual(taken(constant, batch.axis, ofSample).numbers(), first.numbers())) {
            throw MixesSamples();
        }
    }
    return first;
}

Batch jointBatch(const std::vector<Value>& operands) {
    Batch joint;
    for (const Value& operand : operands) {
        if (joint.axis == Batch::nowhere) {
            joint = operand.batch;
        } else if (operand.batch.size > 1 && operand.batch != joint) {
            throw MixesSamples();
        }
    }
    return joint;
}

Weights kernelOf(const Value& constant) {
    Weights weights = *constant.source.constant;
    if (weights.scale) {
        weights.scale = withoutRepeats(*weights.scale);
    }
    return weights;
}

Tensor withoutRepeats(const Tensor& tensor) {
    Tensor result = tensor;
    for (int axis = 0; axis < result.rank(); ++axis) {
        Tensor first = result.sliced(axis, 0, 1);
        if (areEqual(first.broadcastTo(result.shape()), result)) {
            result = std::move(first);
        }
    }
    const Shape& shape = result.shape();
    return result.reshaped({std::ranges::find_if(shape, [](int extent) { return extent > 1; }), shape.end()});
}

double roundedTo(DataType type, double number) {
    if (type == DataType::Bool) {
        return number != 0 ? 1 : 0;
    }
    if (traitsOf(type).isWhole) {
        return std::trunc(number);
    }
    return type == DataType::Double ? number : static_cast<float>(number);
}

int foldedCount(const Shape& shape) {
    const int count = elementCount(shape);
    if (count > maxFoldedElements) {
        fail("it makes a constant of shape {}, and the limit is {} elements", toString(shape), maxFoldedElements);
    }
    return count;
}

} // namespace lutra::onnx
