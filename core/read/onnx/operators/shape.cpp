#include "core/read/onnx/operators/operators.hpp"

#include <algorithm>
#include <ranges>

/// Operators that keep every element, and so only change how a value is viewed.
namespace lutra::onnx {
namespace {

Values convertIdentity(const Call& call) {
    return {call.input(0)};
}

Values convertDropout(const Call& call) {
    if (call.number(2, "training_mode").value_or(0) != 0) {
        fail("training_mode is set; export the model for inference, after model.eval()");
    }
    return {call.input(0)};
}

Values convertReshape(const Call& call) {
    const Shape before = call.input(0).fullShape();
    Shape shape = call.integers(1, "shape");
    for (int axis = 0; axis < std::min(sizeOf(shape), sizeOf(before)); ++axis) {
        if (shape[axis] == 0 && call.node.integer("allowzero", 0) == 0) {
            shape[axis] = before[axis];
        }
    }
    if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
        *open = 1;
        *open = std::max(elementCount(before) / elementCount(shape), 1);
    }
    return {reshaped(call.input(0), shape)};
}

Values convertFlatten(const Call& call) {
    const Value& x = call.input(0);
    const Shape shape = x.fullShape();
    const int number = call.node.integer("axis", 1);
    const int axis = number == x.rank() ? number : x.axis(number);
    return {reshaped(x, {elementCount(shape, 0, axis), elementCount(shape, axis, x.rank())})};
}

Values convertSqueeze(const Call& call) {
    const Value& x = call.input(0);
    std::vector<int> axes = x.axes(call.integers(1, "axes"));
    if (axes.empty()) {
        axes = countingTo(x.rank());
        std::erase_if(axes, [&](int axis) { return x.fullShape()[axis] != 1; });
    }
    return {squeezed(x, axes)};
}

Values convertUnsqueeze(const Call& call) {
    const std::vector<int> axes = call.integers(1, "axes");
    const Value result{.shape = Shape(call.input(0).shape.size() + axes.size(), 1)};
    return {unsqueezed(call.input(0), result.axes(axes))};
}

Values convertTranspose(const Call& call) {
    std::vector<int> reversed = countingTo(call.input(0).rank());
    std::ranges::reverse(reversed);
    return {call.emitter().transposed(call.input(0), call.node.integers("perm", reversed))};
}

/// The extents of an image (batch, channels, height, width), and the size of a block.
std::pair<Shape, int> imageAndBlock(const Call& call) {
    const Shape shape = call.input(0).fullShape();
    const int block = call.node.integer("blocksize", 0);
    if (shape.size() != 4) {
        fail("it needs an input of 4 axes, not of shape {}", toString(shape));
    }
    elementCount({elementCount(shape), block, block});
    return {shape, block};
}

Values convertDepthToSpace(const Call& call) {
    const auto [shape, block] = imageAndBlock(call);
    const int channels = shape[1] / (block * block);
    const bool isChannelMajor = call.node.text("mode", "DCR") == "CRD";
    const Shape split = isChannelMajor ? Shape{shape[0], channels, block, block, shape[2], shape[3]}
                                       : Shape{shape[0], block, block, channels, shape[2], shape[3]};
    const std::vector<int> axes = isChannelMajor ? std::vector{0, 1, 4, 2, 5, 3} : std::vector{0, 3, 4, 1, 5, 2};
    return {reshaped(call.emitter().transposed(reshaped(call.input(0), split), axes),
                     {shape[0], channels, shape[2] * block, shape[3] * block})};
}

Values convertSpaceToDepth(const Call& call) {
    const auto [shape, block] = imageAndBlock(call);
    const Value split = reshaped(call.input(0), {shape[0], shape[1], shape[2] / block, block, shape[3] / block, block});
    const bool isChannelMajor = call.node.text("mode", "DCR") == "CRD";
    const std::vector<int> axes = isChannelMajor ? std::vector{0, 1, 3, 5, 2, 4} : std::vector{0, 3, 5, 1, 2, 4};
    return {reshaped(call.emitter().transposed(split, axes),
                     {shape[0], shape[1] * block * block, shape[2] / block, shape[3] / block})};
}

} // namespace

Value squeezed(Value value, const std::vector<int>& axes) {
    Shape shape = value.shape;
    Batch batch = value.batch;
    for (const int axis : std::views::reverse(axes)) {
        if (value.fullShape()[axis] != 1) {
            fail("axis {} of the shape {} does not have the extent 1", axis, toString(value.fullShape()));
        }
        shape.erase(shape.begin() + axis);
        batch = axis == batch.axis ? Batch{} : batch.shifted(axis < batch.axis ? -1 : 0);
    }
    if (value.isConstant() || batch.axis == Batch::nowhere) {
        return reshaped(std::move(value), shape);
    }
    value.shape = shape;
    value.batch = batch;
    return value;
}

Value unsqueezed(Value value, const std::vector<int>& axes) {
    Shape shape = value.shape;
    for (const int axis : axes) {
        shape.insert(shape.begin() + axis, 1);
        value.batch = value.batch.shifted(axis <= value.batch.axis ? 1 : 0);
    }
    if (value.isConstant()) {
        return reshaped(std::move(value), shape);
    }
    elementCount(shape);
    value.shape = shape;
    return value;
}

Value alongAxis(const Value& list, int axis, int rank) {
    return unsqueezed(list, counting(list.rank(), rank - axis));
}

Operators shapeOperators() {
    return {
        {"DepthToSpace", convertDepthToSpace, "blocksize mode"},
        {"Dropout", convertDropout, "ratio seed"},
        {"Flatten", convertFlatten, "axis"},
        {"Identity", convertIdentity},
        {"Reshape", convertReshape, "allowzero"},
        {"SpaceToDepth", convertSpaceToDepth, "blocksize mode"},
        {"Squeeze", convertSqueeze, "axes"},
        {"Transpose", convertTranspose, "perm"},
        {"Unsqueeze", convertUnsqueeze, "axes"},
    };
}

} // namespace lutra::onnx
