#include "core/read/onnx/order.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <numeric>

namespace lutra::onnx {

std::optional<Order> Order::transposed(const Shape& shape, const std::vector<int>& axes) const {
    std::vector<Run> rest = isStraight() ? std::vector<Run>{{elementCount(shape), 1}} : runs_;
    std::vector<std::vector<Run>> runsOfAxis(shape.size());
    auto run = rest.begin();
    for (int axis = 0; axis < sizeOf(shape); ++axis) {
        for (int needed = shape[axis]; needed > 1;) {
            const int taken = std::min(needed, run->extent);
            if (needed % taken != 0 || run->extent % taken != 0) {
                return std::nullopt;
            }
            needed /= taken;
            run->extent /= taken;
            runsOfAxis[axis].push_back({taken, run->stride * run->extent});
            run += run->extent == 1 ? 1 : 0;
        }
    }
    Order result;
    for (const int axis : axes) {
        for (const Run& part : runsOfAxis[axis]) {
            result.append(part);
        }
    }
    return result.runs_.size() > 1 ? result : Order{};
}

std::vector<int> Order::sources(int count) const {
    return isStraight() ? countingTo(count) : transposeSources(storedShape(), *axesOver(storedShape()));
}

std::vector<layers::Rearrange> Order::steps(const Shape& from, const Shape& to) const {
    if (isStraight()) {
        return from == to ? std::vector<layers::Rearrange>{} : std::vector<layers::Rearrange>{{{}, to}};
    }
    if (const auto axes = axesOver(from)) {
        return {{*axes, permuted(from, *axes) == to ? std::nullopt : std::optional(to)}};
    }
    return {{{}, storedShape()}, steps(storedShape(), to).front()};
}

void Order::append(Run run) {
    if (!runs_.empty() && runs_.back().stride == run.stride * run.extent) {
        runs_.back() = {runs_.back().extent * run.extent, run.stride};
    } else {
        runs_.push_back(run);
    }
}

Shape Order::storedShape() const {
    std::vector<Run> sorted = runs_;
    std::ranges::sort(sorted, std::greater{}, &Run::stride);
    Shape shape(sorted.size());
    std::ranges::transform(sorted, shape.begin(), &Run::extent);
    return shape;
}

std::optional<std::vector<int>> Order::axesOver(const Shape& stored) const {
    const std::vector<int> strides = stridesOf(stored);
    std::vector<int> axes;
    for (int axis = 0; axis < sizeOf(stored); ++axis) {
        if (stored[axis] == 1) {
            axes.push_back(axis);
        }
    }
    for (const Run& run : runs_) {
        int covered = 1;
        for (int axis = 0; axis < sizeOf(stored); ++axis) {
            if (stored[axis] > 1 && strides[axis] >= run.stride && strides[axis] < run.stride * run.extent) {
                axes.push_back(axis);
                covered *= stored[axis];
            }
        }
        if (covered != run.extent) {
            return std::nullopt;
        }
    }
    return axes;
}

std::vector<int> counting(int first, int last) {
    std::vector<int> numbers(std::max(last - first, 0));
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

} // namespace lutra::onnx
