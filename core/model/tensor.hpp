#pragma once

#include "core/model/shape.hpp"

#include <memory>
#include <span>

namespace lutra {

/// An immutable row-major array of numbers. Copies share their values.
class Tensor {
public:
    /// The scalar 0.
    Tensor();
    /// Throws an Error if the number of values is not that of the shape.
    Tensor(Shape shape, std::vector<double> values);
    static Tensor scalar(double value);
    static Tensor filled(const Shape& shape, double value);

    const Shape& shape() const { return shape_; }
    int rank() const { return static_cast<int>(shape_.size()); }
    int size() const { return static_cast<int>(values_->size()); }
    std::span<const double> values() const { return *values_; }
    double operator[](int index) const { return (*values_)[index]; }

    Tensor reshaped(Shape shape) const;
    /// Axis i of the result is axis `axes[i]`.
    Tensor transposed(const std::vector<int>& axes) const;
    Tensor broadcastTo(const Shape& shape) const;
    /// The given positions of one axis, in the given order.
    Tensor taken(int axis, const std::vector<int>& positions) const;
    /// The positions of one axis from `first` up to but without `last`.
    Tensor sliced(int axis, int first, int last) const;
    /// Element i of the result is element `sources[i]`.
    Tensor gathered(Shape shape, const std::vector<int>& sources) const;

private:
    Shape shape_;
    std::shared_ptr<const std::vector<double>> values_;
};

} // namespace lutra
