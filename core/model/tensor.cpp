#include "core/model/tensor.hpp"

#include "core/base/error.hpp"
#include "core/base/utility.hpp"

#include <numeric>

namespace lutra {

Tensor::Tensor() : Tensor({}, {0.0}) {}

Tensor::Tensor(Shape shape, std::vector<double> values)
    : shape_(std::move(shape)), values_(std::make_shared<const std::vector<double>>(std::move(values))) {
    if (elementCount(shape_) != size()) {
        fail("{} values do not fill the shape {}", size(), toString(shape_));
    }
}

Tensor Tensor::scalar(double value) {
    return filled({}, value);
}

Tensor Tensor::filled(const Shape& shape, double value) {
    return {shape, std::vector<double>(elementCount(shape), value)};
}

Tensor Tensor::reshaped(Shape shape) const {
    if (elementCount(shape) != size()) {
        fail("the shape {} cannot be reshaped to {}", toString(shape_), toString(shape));
    }
    Tensor result = *this;
    result.shape_ = std::move(shape);
    return result;
}

Tensor Tensor::transposed(const std::vector<int>& axes) const {
    if (sizeOf(axes) != rank()) {
        fail("expected a tensor of {} axes, not of shape {}", axes.size(), toString(shape_));
    }
    return gathered(permuted(shape_, axes), transposeSources(shape_, axes));
}

Tensor Tensor::broadcastTo(const Shape& shape) const {
    return shape == shape_ ? *this : gathered(shape, broadcastSources(shape_, shape));
}

Tensor Tensor::taken(int axis, const std::vector<int>& positions) const {
    if (axis < 0 || axis >= rank()) {
        fail("the shape {} has no axis {}", toString(shape_), axis);
    }
    Shape shape = shape_;
    shape[axis] = sizeOf(positions);
    const int outer = elementCount(shape_, 0, axis);
    const int inner = elementCount(shape_, axis + 1, rank());
    std::vector<double> values;
    values.reserve(elementCount(shape));
    for (int block = 0; block < outer; ++block) {
        for (const int position : positions) {
            if (position < 0 || position >= shape_[axis]) {
                fail("the shape {} has no position {} on axis {}", toString(shape_), position, axis);
            }
            const auto first = values_->begin() + (block * shape_[axis] + position) * inner;
            values.insert(values.end(), first, first + inner);
        }
    }
    return {std::move(shape), std::move(values)};
}

Tensor Tensor::sliced(int axis, int first, int last) const {
    std::vector<int> positions(elementCount({last - first}));
    std::iota(positions.begin(), positions.end(), first);
    return taken(axis, positions);
}

Tensor Tensor::gathered(Shape shape, const std::vector<int>& sources) const {
    std::vector<double> values;
    values.reserve(sources.size());
    for (const int source : sources) {
        values.push_back((*values_)[source]);
    }
    return {std::move(shape), std::move(values)};
}

} // namespace lutra
