#include "core/compile/lower/movement.hpp"

#include "core/base/utility.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::lowering {
namespace {

/// A constant that runs along one axis of a tensor of the given rank.
Tensor along(int axis, int rank, std::vector<double> values) {
    Shape shape(rank - axis, 1);
    shape.front() = sizeOf(values);
    return {shape, std::move(values)};
}

ValueId fillPadding(const LayerContext& context, ValueId value, const std::vector<std::vector<int>>& positions,
                    double fill) {
    constexpr int fillBits = 24;
    for (int axis = 0; axis < sizeOf(positions); ++axis) {
        std::vector<double> inside;
        for (const int position : positions[axis]) {
            inside.push_back(position < 0 ? 0 : 1);
        }
        if (std::count(inside.begin(), inside.end(), 0.0) > 0) {
            const ValueId mask = context.fixedNumbers(along(axis, sizeOf(positions), inside));
            value = context.builder().apply(Op::IfGreater,
                                            {mask, context.number(0), value, context.number(fill, fillBits)});
        }
    }
    return value;
}

ValueId interpolateAxis(const LayerContext& context, ValueId input, int axis, const std::vector<double>& coordinates) {
    constexpr int shareBits = 14;
    ProgramBuilder& builder = context.builder();
    const int rank = sizeOf(builder.shapeOf(input));
    std::vector<std::vector<int>> before(rank);
    std::vector<std::vector<int>> after(rank);
    std::vector<double> shares;
    for (const double coordinate : coordinates) {
        before[axis].push_back(static_cast<int>(std::floor(coordinate)));
        after[axis].push_back(static_cast<int>(std::ceil(coordinate)));
        shares.push_back(coordinate - std::floor(coordinate));
    }
    const ValueId start = pick(builder, input, before);
    const ValueId rise = builder.apply(Op::Subtract, {pick(builder, input, after), start});
    const ValueId share = context.fixedNumbers(along(axis, rank, shares), shareBits);
    return builder.apply(Op::Add, {start, builder.apply(Op::Multiply, {rise, share})});
}

} // namespace

ValueId pick(ProgramBuilder& builder, ValueId input, const std::vector<std::vector<int>>& positions) {
    Shape shape = builder.shapeOf(input);
    primitives::Move move{input};
    bool changes = false;
    for (int axis = 0; axis < sizeOf(shape); ++axis) {
        const std::vector<int> all = countingTo(shape[axis]);
        move.axes.push_back({axis, positions[axis].empty() ? all : positions[axis]});
        changes = changes || move.axes.back().positions != all;
        shape[axis] = sizeOf(move.axes.back().positions);
    }
    return changes ? builder.move(std::move(move), shape) : input;
}

ValueId sliceLast(ProgramBuilder& builder, ValueId input, int first, int count) {
    std::vector<std::vector<int>> positions(builder.shapeOf(input).size());
    for (int i = 0; i < count; ++i) {
        positions.back().push_back(first + i);
    }
    return pick(builder, input, positions);
}

std::vector<int> windowAxes(const View& input, const Window& window, bool channelsFirst) {
    return channelsFirst ? channelsLastAxes(input.rank(), sizeOf(window)) : countingTo(input.rank());
}

View lowerRearrange(const LayerContext& context, const layers::Rearrange& rearrange, const View& input) {
    const View moved =
        input.transposed(context.builder(), rearrange.axes).reshaped(context.layer().outputShapes.front());
    return context.castIfSet(knobs::result, moved);
}

View lowerReindex(const LayerContext& context, const layers::Reindex& reindex, const View& input) {
    ProgramBuilder& builder = context.builder();
    const std::vector<int> axes = input.storageAxes();
    std::vector<std::vector<int>> positions;
    for (const int axis : axes) {
        positions.push_back(reindex.positions[axis]);
    }
    ValueId value = pick(builder, input.storedAs(builder, axes), positions);
    if (reindex.fill != 0) {
        value = fillPadding(context, value, positions, reindex.fill);
    }
    return context.castIfSet(knobs::result,
                             View::restored(builder, value, axes).reshaped(context.layer().outputShapes.front()));
}

View lowerInterpolate(const LayerContext& context, const layers::Interpolate& interpolate, const View& input) {
    ProgramBuilder& builder = context.builder();
    const std::vector<int> axes = input.storageAxes();
    ValueId value = input.storedAs(builder, axes);
    for (int place = 0; place < sizeOf(axes); ++place) {
        if (const std::vector<double>& coordinates = interpolate.coordinates[axes[place]]; !coordinates.empty()) {
            value = interpolateAxis(context, value, place, coordinates);
        }
    }
    return View::restored(builder, builder.apply(Op::Cast, {value}, context.result()), axes);
}

View lowerEmbedding(const LayerContext& context, const layers::Embedding& embedding, const View& input) {
    ProgramBuilder& builder = context.builder();
    const ValueId indices = input.stored(builder);
    const ValueId rows = context.weights(embedding.table, "embeddings", "embeddings");
    return {builder, builder.gather(indices, rows, context.result())};
}

} // namespace lutra::lowering
