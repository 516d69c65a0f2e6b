#include "core/compile/lower/view.hpp"

#include "core/base/utility.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>

namespace lutra::lowering {
namespace {

/// The indices of the runs, from the largest stride to the smallest.
template <typename Run>
std::vector<int> slowestFirst(const std::vector<Run>& runs) {
    std::vector<int> order = countingTo(sizeOf(runs));
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
        return std::pair(runs[a].stride, runs[a].extent) > std::pair(runs[b].stride, runs[b].extent);
    });
    return order;
}

/// A view as the transposition `axes` of a tensor of `shape`.
struct Transposition {
    Shape shape;
    std::vector<int> axes;
};

template <typename Run>
Transposition transpositionOf(const std::vector<Run>& runs) {
    const std::vector<int> order = slowestFirst(runs);
    Shape shape;
    for (const int run : order) {
        shape.push_back(runs[run].extent);
    }
    return {shape, inverseAxes(order)};
}

} // namespace

View::View(const ProgramBuilder& builder, ValueId value) : value_(value), shape_(builder.shapeOf(value)) {
    const std::vector<int> strides = stridesOf(shape_);
    for (int axis = 0; axis < rank(); ++axis) {
        runs_.push_back({shape_[axis], strides[axis]});
    }
}

View View::over(ValueId value) const {
    View view = *this;
    view.value_ = value;
    return view;
}

Port View::port() const {
    Port port{value_, shape_};
    if (const std::vector<Run> runs = merged(); runs.size() > 1) {
        const Transposition transposition = transpositionOf(runs);
        port.order = transposeSources(transposition.shape, transposition.axes);
    }
    return port;
}

View View::reshaped(const Shape& shape) const {
    View view = *this;
    view.shape_ = shape;
    std::vector<Run> rest = merged();
    rest.push_back({1, 1});
    std::vector<Run> split;
    auto run = rest.begin();
    for (const int extent : shape) {
        run += run->extent == 1 && extent > 1 ? 1 : 0;
        if (run->extent % extent != 0) {
            return view;
        }
        run->extent /= extent;
        split.push_back({extent, run->stride * run->extent});
    }
    view.runs_ = std::move(split);
    return view;
}

View View::raisedTo(int rank) const {
    Shape shape = shape_;
    shape.insert(shape.begin(), rank - this->rank(), 1);
    return shape == shape_ ? *this : reshaped(shape);
}

View View::transposed(ProgramBuilder& builder, const std::vector<int>& axes) const {
    if (std::is_sorted(axes.begin(), axes.end())) {
        return *this;
    }
    const View source = isStrided() ? *this : View(builder, stored(builder));
    View view = source;
    view.shape_ = permuted(shape_, axes);
    for (int axis = 0; axis < rank(); ++axis) {
        view.runs_[axis] = source.runs_[axes[axis]];
    }
    return view;
}

std::vector<int> View::storageAxes() const {
    return isStrided() && merged().size() > 1 ? slowestFirst(runs_) : countingTo(rank());
}

ValueId View::stored(ProgramBuilder& builder) const {
    const std::vector<Run> runs = merged();
    if (runs.size() <= 1) {
        return builder.reshape(value_, shape_);
    }
    Transposition transposition = transpositionOf(runs_);
    if (transposition.shape != builder.shapeOf(value_)) {
        transposition = transpositionOf(runs);
    }
    primitives::Move move{builder.reshape(value_, transposition.shape)};
    for (const int source : transposition.axes) {
        move.axes.push_back({source, countingTo(transposition.shape[source])});
    }
    return builder.move(std::move(move), shape_);
}

ValueId View::storedAs(ProgramBuilder& builder, const std::vector<int>& axes) const {
    return transposed(builder, axes).stored(builder);
}

View View::restored(ProgramBuilder& builder, ValueId value, const std::vector<int>& axes) {
    return View(builder, value).transposed(builder, inverseAxes(axes));
}

std::vector<View::Run> View::merged() const {
    std::vector<Run> runs;
    for (const Run& run : runs_) {
        if (!runs.empty() && runs.back().stride == run.extent * run.stride) {
            runs.back() = {runs.back().extent * run.extent, run.stride};
        } else if (run.extent > 1) {
            runs.push_back(run);
        }
    }
    return runs;
}

bool View::isStrided() const {
    return std::equal(runs_.begin(), runs_.end(), shape_.begin(), shape_.end(),
                      [](const Run& run, int extent) { return run.extent == extent; });
}

} // namespace lutra::lowering
