#include "core/compile/lower/reductions.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/movement.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <bit>

namespace lutra::lowering {
namespace {

struct ReduceTypings {
    Typing accumulator;
    Typing result;
};

ReduceTypings typingsFor(const LayerContext& context, ReduceOp op, ValueId input, int cells, bool pads = false) {
    const FixedType type = context.builder().typeOf(input);
    const bool dividesExactly = !pads && std::has_single_bit(static_cast<unsigned>(cells));
    Typing accumulator = context.accumulator();
    if (op == ReduceOp::Max || op == ReduceOp::Min) {
        return {accumulator.orElse(type), context.resultLike(input)};
    }
    if (accumulator.grows()) {
        const int carries = ceilLog2(cells);
        accumulator.chosen = FixedType{type.width + 2 * carries, type.integer + carries, type.isSigned};
    }
    const Typing result = context.result();
    const bool quantised = context.layer().activation.quantiser || context.traits().feedsQuantiser(context.id());
    if (op == ReduceOp::Mean && !dividesExactly && !accumulator.type() && !result.type()) {
        const int carries = ceilLog2(cells);
        const auto withQuotientOf = [&](int bits) {
            return FixedType{std::max(type.width + carries, bits) + carries, type.integer + carries, type.isSigned};
        };
        if (quantised) {
            // A quotient that is cut short could land on a tie, or on its wrong side. This is as precise as float32.
            accumulator.chosen = withQuotientOf(24);
        } else if (std::min(type.width, type.fraction() + 3) + carries < 8) {
            // The step of masks and counts is too coarse to serve their mean.
            accumulator.chosen = withQuotientOf(std::max(type.integer, 0) + 14);
        }
    }
    return {accumulator, result.grows() ? result.orElse(type) : result};
}

/// Turns the padding that an average counts into real zeros.
ValueId withCountedPadding(ProgramBuilder& builder, const layers::Pool& pool, ValueId input, Window& window) {
    const Shape shape = builder.shapeOf(input);
    std::vector<std::vector<int>> positions(shape.size());
    for (int i = 0; i < sizeOf(window); ++i) {
        const int axis = sizeOf(shape) - 1 - sizeOf(window) + i;
        const int overhang = pool.overhang.empty() ? 0 : std::clamp(pool.overhang[i], 0, window[i].padAfter);
        positions[axis] = countingTo(shape[axis]);
        positions[axis].insert(positions[axis].begin(), window[i].padBefore, -1);
        positions[axis].insert(positions[axis].end(), window[i].padAfter - overhang, -1);
        window[i].padBefore = 0;
        window[i].padAfter = overhang;
    }
    return pick(builder, input, positions);
}

} // namespace

ValueId reduceAxes(ProgramBuilder& builder, ReduceOp op, ValueId input, const std::vector<int>& axes,
                   const Typing& accumulator, const Typing& result) {
    const Shape shape = builder.shapeOf(input);
    Shape reduced = shape;
    for (const int axis : axes) {
        reduced[axis] = 1;
    }
    // A window never spans the channels, so reducing the last axis needs one more after it.
    Shape windowed = shape;
    if (shape.empty() || reduced.back() != shape.back()) {
        windowed.push_back(1);
    }
    Window window;
    for (int axis = axes.empty() ? sizeOf(windowed) : axes.front(); axis < sizeOf(windowed) - 1; ++axis) {
        window.push_back({.size = shape[axis] / reduced[axis]});
    }
    const ValueId output =
        builder.reduce({.op = op, .input = builder.reshape(input, windowed), .window = window}, accumulator, result);
    return builder.reshape(output, reduced);
}

int extentOf(const Shape& shape, const std::vector<int>& axes) {
    return elementCount(permuted(shape, axes));
}

View lowerPool(const LayerContext& context, const layers::Pool& pool, const View& input) {
    ProgramBuilder& builder = context.builder();
    const std::vector<int> axes = windowAxes(input, pool.window, pool.channelsFirst);
    const ReduceOp op = pool.kind == layers::Pool::Kind::Max ? ReduceOp::Max : ReduceOp::Mean;
    Window window = pool.window;
    ValueId value = input.storedAs(builder, axes);
    if (op == ReduceOp::Mean && pool.countsPadding) {
        value = withCountedPadding(builder, pool, value, window);
    }
    const bool pads =
        std::ranges::any_of(window, [](const WindowAxis& axis) { return axis.padBefore + axis.padAfter > 0; });
    const ReduceTypings typings = typingsFor(context, op, value, cellCount(window), pads);
    value = builder.reduce({.op = op, .input = value, .window = window}, typings.accumulator, typings.result);
    return View::restored(builder, value, axes);
}

View lowerReduction(const LayerContext& context, const layers::Reduction& reduction, const View& input) {
    constexpr std::array ops{ReduceOp::Max, ReduceOp::Min, ReduceOp::Sum, ReduceOp::Mean};
    const ReduceOp op = ops.at(static_cast<std::size_t>(reduction.kind));
    ProgramBuilder& builder = context.builder();
    const std::vector<int> storage = input.storageAxes();
    std::vector<int> axes = permuted(inverseAxes(storage), reduction.axes);
    std::sort(axes.begin(), axes.end());

    const ValueId stored = input.storedAs(builder, storage);
    const ReduceTypings typings = typingsFor(context, op, stored, extentOf(input.shape(), reduction.axes));
    const ValueId reduced = reduceAxes(builder, op, stored, axes, typings.accumulator, typings.result);
    return View::restored(builder, reduced, storage).reshaped(context.layer().outputShapes.front());
}

} // namespace lutra::lowering
