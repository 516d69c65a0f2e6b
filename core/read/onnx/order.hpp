#pragma once

#include "core/model/shape_inference.hpp"

namespace lutra::onnx {

/// The order in which a tensor visits the elements of the layer output that stores it. A reshape keeps the order and
/// a transposition changes it, so a run of both costs no layer until something needs the elements in place.
class Order {
public:
    /// Whether the elements are visited as they are stored.
    bool isStraight() const { return runs_.empty(); }
    /// The order after transposing a tensor of this order and the given shape, if strides can express it.
    std::optional<Order> transposed(const Shape& shape, const std::vector<int>& axes) const;
    /// For each of the tensor's `count` elements, its index in storage.
    std::vector<int> sources(int count) const;
    /// The fewest layers that turn storage of the shape `from` into the tensor, with the shape `to`.
    std::vector<layers::Rearrange> steps(const Shape& from, const Shape& to) const;

    auto operator<=>(const Order&) const = default;

private:
    struct Run {
        int extent = 1;
        int stride = 1;
        auto operator<=>(const Run&) const = default;
    };

    void append(Run run);
    /// Storage, with one axis a run.
    Shape storedShape() const;
    /// The transposition of storage of this shape that gives the order, if its axes are fine enough.
    std::optional<std::vector<int>> axesOver(const Shape& stored) const;

    /// Nested loops, the outermost first.
    std::vector<Run> runs_;
};

/// From `first` up to but without `last`.
std::vector<int> counting(int first, int last);

} // namespace lutra::onnx
