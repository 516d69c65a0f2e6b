#pragma once

#include "core/compile/lower/program_builder.hpp"

namespace lutra::lowering {

/// A layer's tensor as a way of reading a value. Transposing or reshaping a view emits nothing, so layout changes
/// cancel or vanish into weights, and a Move appears only where a layer needs another order than the stored one.
class View {
public:
    View() = default;
    /// The value as it is stored.
    View(const ProgramBuilder& builder, ValueId value);

    ValueId value() const { return value_; }
    const Shape& shape() const { return shape_; }
    int rank() const { return static_cast<int>(shape_.size()); }
    /// The same reading of another value of the same size.
    View over(ValueId value) const;
    Port port() const;

    View reshaped(const Shape& shape) const;
    /// With leading axes of 1 up to the rank, as broadcasting sees it.
    View raisedTo(int rank) const;
    View transposed(ProgramBuilder& builder, const std::vector<int>& axes) const;
    /// The axes from the slowest in storage to the fastest: the transposition that costs nothing.
    std::vector<int> storageAxes() const;

    /// A value of this shape and order.
    ValueId stored(ProgramBuilder& builder) const;
    ValueId storedAs(ProgramBuilder& builder, const std::vector<int>& axes) const;
    /// The view that undoes storedAs for a result that keeps the axes.
    static View restored(ProgramBuilder& builder, ValueId value, const std::vector<int>& axes);

private:
    struct Run {
        int extent;
        int stride;
    };

    /// The same walk in the fewest runs.
    std::vector<Run> merged() const;
    /// Whether each axis is one run; a transposed tensor that was flattened is not.
    bool isStrided() const;

    ValueId value_ = noValue;
    Shape shape_;
    /// Walking these, row-major, visits the value's elements in the view's order.
    std::vector<Run> runs_;
};

} // namespace lutra::lowering
