#include "core/read/onnx/operators/operators.hpp"

#include <algorithm>
#include <numeric>

/// Operators that pick, repeat or join elements.
namespace lutra::onnx {
namespace {

using Positions = std::vector<std::vector<int>>;

Value picked(const Call& call, const Value& value, int axis, std::vector<int> positions) {
    if (positions.empty()) {
        Shape shape = value.fullShape();
        shape[axis] = 0;
        return Value::of(Literal{.shape = shape, .type = value.type});
    }
    Positions all(value.rank());
    all[axis] = std::move(positions);
    return reindexed(call, value, std::move(all));
}

Value takenWithFill(Value constant, int axis, std::vector<int> positions, double fill) {
    if (std::ranges::count(positions, -1) > 0) {
        Shape edge = constant.shape;
        edge[axis] = 1;
        std::ranges::replace(positions, -1, constant.shape[axis]);
        constant = joined({constant, Value::of(Tensor::filled(edge, fill))}, axis);
    }
    return taken(constant, axis, positions);
}

std::vector<int> slicePositions(int length, int start, int end, int step) {
    if (step == 0) {
        fail("a step is 0");
    }
    std::vector<int> positions;
    const int highest = step > 0 ? length : length - 1;
    start = std::min(std::max(start < 0 ? start + length : start, 0), highest);
    end = std::min(std::max(end < 0 ? end + length : end, step > 0 ? 0 : -1), highest);
    for (int position = start; step > 0 ? position < end : position > end; position += step) {
        positions.push_back(position);
    }
    return positions;
}

Values convertSlice(const Call& call) {
    const Value& x = call.input(0);
    const std::vector<int> starts = call.integers(1, "starts");
    const std::vector<int> ends = call.integers(2, "ends");
    std::vector<int> axes = call.integers(3, "axes");
    std::vector<int> steps = call.integers(4, "steps");
    axes = axes.empty() ? countingTo(sizeOf(starts)) : axes;
    steps = steps.empty() ? std::vector(starts.size(), 1) : steps;
    if (ends.size() != starts.size() || x.axes(axes).size() != starts.size() || steps.size() != starts.size()) {
        fail("its starts, ends, axes and steps differ in length");
    }
    Positions positions(x.rank());
    for (int i = 0; i < sizeOf(starts); ++i) {
        const int axis = x.axis(axes[i]);
        positions[axis] = slicePositions(x.fullShape()[axis], starts[i], ends[i], steps[i]);
        if (positions[axis].empty()) {
            return {picked(call, x, axis, {})};
        }
    }
    return {reindexed(call, x, std::move(positions))};
}

Values convertSplit(const Call& call) {
    const Value& x = call.input(0);
    const int axis = x.axis(call.node.integer("axis", 0));
    const int length = x.fullShape()[axis];
    std::vector<int> sizes = call.integers(1, "split");
    if (sizes.empty()) {
        const int size = ceilDivide(length, sizeOf(call.node.outputs));
        sizes.assign(call.node.outputs.size() - 1, size);
        sizes.push_back(length - size * sizeOf(sizes));
    }
    if (std::accumulate(sizes.begin(), sizes.end(), 0LL) != length || std::ranges::min(sizes) < 0) {
        fail("parts of the sizes {} do not make up a length of {}", toString(sizes), length);
    }
    Values parts;
    int first = 0;
    for (const int size : sizes) {
        parts.push_back(picked(call, x, axis, counting(first, first + size)));
        first += size;
    }
    return parts;
}

Value embedded(const Call& call, const Value& table, int axis) {
    // An Embedding cuts toward zero by itself.
    const std::optional<Call> cast = call.producer(1, "Cast");
    const Value& ids = cast && call.input(1).type != DataType::Bool ? cast->input(0) : call.input(1);
    if (axis != 0) {
        fail("indices that depend on the model's inputs are supported only with axis=0");
    }
    const Weights rows = kernelOf(reshaped(table, {table.shape[0], elementCount(table.shape, 1, table.rank())}));
    call.emitter().setOrigin(call.node.name, "Embedding");
    Shape shape = ids.shape;
    shape.insert(shape.end(), table.shape.begin() + 1, table.shape.end());
    Value result =
        stored(call.emitter().add(layers::Embedding{rows.withScaleApplied()}, {call.emitter().settled(ids).source}),
               shape, ids);
    result.type = table.type;
    return result;
}

int positionOf(int index, int length) {
    if (index < -length || index >= length) {
        fail("the index {} lies outside a length of {}", index, length);
    }
    return index < 0 ? index + length : index;
}

Values convertGather(const Call& call) {
    const Value& x = call.input(0);
    const int axis = x.axis(call.node.integer("axis", 0));
    if (x.isConstant() && !call.input(1).isConstant()) {
        return {embedded(call, x, axis)};
    }
    Shape shape = x.fullShape();
    std::vector<int> positions = call.integers(1, "indices");
    for (int& position : positions) {
        position = positionOf(position, shape[axis]);
    }
    const Value result = picked(call, x, axis, positions);
    const Shape& indices = call.input(1).shape;
    if (indices.size() <= 1) {
        return {indices.empty() ? call.emitter().settled(squeezed(result, {axis})) : result};
    }
    shape.insert(shape.erase(shape.begin() + axis), indices.begin(), indices.end());
    return {reshaped(result, shape)};
}

/// A Gather along the leading axes, joined into one.
Values convertGatherNd(const Call& call) {
    call.require("batch_dims", 0);
    const Shape shape = call.input(0).fullShape();
    const std::vector<int> indices = call.integers(1, "indices");
    Shape result = call.input(1).shape;
    const int depth = result[call.input(1).axis(-1)];
    if (indices.empty() || depth > sizeOf(shape)) {
        fail("indices of shape {} do not fit the shape {}", toString(result), toString(shape));
    }
    call.input(0).requireWithinSample(countingTo(depth));
    std::vector<int> positions(indices.size() / depth);
    for (int i = 0; i < sizeOf(indices); ++i) {
        const int length = shape[i % depth];
        positions[i / depth] = positions[i / depth] * length + positionOf(indices[i], length);
    }
    Shape joined{elementCount(shape, 0, depth)};
    joined.insert(joined.end(), shape.begin() + depth, shape.end());
    result.insert(result.erase(result.end() - 1), shape.begin() + depth, shape.end());
    return {reshaped(picked(call, reshaped(call.input(0), joined), 0, positions), result)};
}

/// The position that a padded one, which may lie outside the axis, reads.
int paddedPosition(const std::string& mode, int position, int length) {
    const auto wrapped = [&](int period) { return (position % period + period) % period; };
    if (mode == "constant") {
        return position >= 0 && position < length ? position : -1;
    }
    if (mode == "edge") {
        return std::clamp(position, 0, length - 1);
    }
    if (mode == "wrap") {
        return wrapped(length);
    }
    if (mode != "reflect") {
        fail("mode={} is not supported", mode);
    }
    const int period = std::max(2 * length - 2, 1);
    return std::min(wrapped(period), period - wrapped(period));
}

Values convertPad(const Call& call) {
    const Value& x = call.input(0);
    const std::vector<int> pads = call.integers(1, "pads");
    const std::vector<int> axes = call.has(3) ? call.integers(3, "axes") : countingTo(x.rank());
    if (pads.size() != 2 * x.axes(axes).size()) {
        fail("it has {} pads for {} axes", pads.size(), axes.size());
    }
    const std::string mode = call.node.text("mode", "constant");
    Positions positions(x.rank());
    for (int i = 0; i < sizeOf(axes); ++i) {
        const int axis = x.axis(axes[i]);
        const int before = pads[i];
        const int after = pads[i + axes.size()];
        // Negative pads crop first.
        const int kept = elementCount({x.fullShape()[axis] + std::min(before, 0) + std::min(after, 0)});
        positions[axis].resize(foldedCount({x.fullShape()[axis] + before + after}));
        for (int at = 0; at < sizeOf(positions[axis]); ++at) {
            const int source = paddedPosition(mode, at - std::max(before, 0), kept);
            positions[axis][at] = source < 0 ? -1 : source - std::min(before, 0);
        }
    }
    return {reindexed(call, x, std::move(positions), call.number(2, "value").value_or(0))};
}

/// Repeats a value along each axis until it has this full shape.
Value repeatedTo(const Call& call, const Value& value, const Shape& shape) {
    const Shape before = value.fullShape();
    foldedCount(shape);
    Positions positions;
    for (int axis = 0; axis < value.rank(); ++axis) {
        for (int& position : positions.emplace_back(countingTo(shape[axis]))) {
            position %= before[axis];
        }
    }
    return reindexed(call, value, std::move(positions));
}

Values convertTile(const Call& call) {
    Shape shape = call.input(0).fullShape();
    const std::vector<int> repeats = call.integers(1, "repeats");
    if (repeats.size() != shape.size()) {
        fail("it has {} repeats for {} axes", repeats.size(), shape.size());
    }
    for (int axis = 0; axis < sizeOf(shape); ++axis) {
        shape[axis] = elementCount({shape[axis], repeats[axis]});
    }
    return {repeatedTo(call, call.input(0), shape)};
}

Values convertExpand(const Call& call) {
    const Shape wanted = call.integers(1, "shape");
    const Value x = withRank(call.input(0), sizeOf(wanted));
    return {repeatedTo(call, x, broadcastShape(x.fullShape(), wanted))};
}

Values convertReverseSequence(const Call& call) {
    const Value& x = call.input(0);
    const int axis = x.axis(call.node.integer("time_axis", 0));
    const int steps = toInteger(call.constant(1, "sequence_lens").uniform().value_or(-1));
    std::vector<int> positions = countingTo(x.fullShape()[axis]);
    if (steps < 0 || steps > sizeOf(positions)) {
        fail("its sequence_lens must all be one length that the input has");
    }
    std::reverse(positions.begin(), positions.begin() + steps);
    return {picked(call, x, axis, positions)};
}

Values convertConcat(const Call& call) {
    return {concatenated(call, call.inputs(), call.input(0).axis(call.node.integer("axis", 0)))};
}

} // namespace

Value reindexed(const Call& call, Value value, Positions positions, double fill) {
    std::vector<int> axes;
    Shape shape = value.shape;
    for (int axis = 0; axis < value.rank(); ++axis) {
        if (!positions[axis].empty() && positions[axis] != countingTo(value.fullShape()[axis])) {
            axes.push_back(axis);
            shape[axis] = sizeOf(positions[axis]);
        }
    }
    if (value.isConstant() || axes.empty()) {
        for (const int axis : axes) {
            value = takenWithFill(value, axis, positions[axis], fill);
        }
        return value;
    }
    const Placed input = call.emitter().placed(value, axes);
    layers::Reindex layer{Positions(call.emitter().shapeOf(input.operand).size()), fill};
    for (const int axis : axes) {
        layer.positions[input.axes[axis]] = std::move(positions[axis]);
    }
    return stored(call.emitter().add(std::move(layer), {input.operand}), shape, value);
}

Value concatenated(const Call& call, Values parts, int axis) {
    const Value first = parts.front();
    std::erase_if(parts, [](const Value& part) { return part.isEmpty(); });
    if (parts.size() <= 1) {
        return parts.empty() ? first : parts.front();
    }
    Shape common = parts.front().fullShape();
    int length = 0;
    for (const Value& part : parts) {
        common[parts.front().axis(axis)] = part.shape[part.axis(axis)];
        part.requireWithinSample({axis});
        if (part.fullShape() != common) {
            fail("the shapes {} and {} cannot be joined", toString(parts.front().shape), toString(part.shape));
        }
        length = elementCount({length + common[axis]});
    }
    if (std::ranges::all_of(parts, &Value::isConstant)) {
        return joined(parts, axis);
    }
    Value result{.type = first.type, .batch = jointBatch(parts)};
    const int batchAxis = result.batch.axis;
    bool dropsBatch = false;
    std::vector<Operand> operands;
    for (const Value& whole : parts) {
        const Value part = whole.isConstant() ? forOneSample(whole, result.batch) : whole;
        Shape shape = result.shape = part.shape;
        dropsBatch = batchAxis != Batch::nowhere && batchAxis != axis && shape[batchAxis] == 1;
        if (dropsBatch) {
            shape.erase(shape.begin() + batchAxis);
        }
        operands.push_back(call.emitter().laidOut(part, shape));
    }
    result.shape[axis] = length;
    result.source = call.emitter().add(layers::Concatenate{axis - (dropsBatch && batchAxis < axis ? 1 : 0)}, operands);
    return result;
}

Operators moveOperators() {
    return {
        {"Concat", convertConcat, "axis"},
        {"Expand", convertExpand},
        {"Gather", convertGather, "axis"},
        {"GatherND", convertGatherNd, "batch_dims"},
        {"Pad", convertPad, "mode pads value"},
        {"ReverseSequence", convertReverseSequence, "batch_axis time_axis"},
        {"Slice", convertSlice, "starts ends axes"},
        {"Split", convertSplit, "axis split num_outputs"},
        {"Tile", convertTile},
    };
}

} // namespace lutra::onnx
