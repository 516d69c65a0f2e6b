#include "core/hardware/netlist/slicing.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/schedule/slices.hpp"
#include "core/model/shape_inference.hpp"

namespace lutra::netlisting {

int Slicing::elementOf(int size, int turn, int lane) const {
    if (size < turns) {
        return turn / (turns / size);
    }
    const int share = outputs / rounds;
    const int position = turn / rounds * (lanesOf(size) / share) + lane / share;
    return position * outputs + turn % rounds * share + lane % share;
}

std::vector<ElementBound> laneBoundsOf(const Program& program, const ElementBounds& bounds, const Slicing& slicing,
                                       ValueId value) {
    const int size = program.sizeOf(value);
    std::vector<ElementBound> lanes(slicing.lanesOf(size));
    for (int turn = 0; turn < slicing.turns; ++turn) {
        for (int lane = 0; lane < sizeOf(lanes); ++lane) {
            ElementBound bound = bounds.at(value, slicing.elementOf(size, turn, lane));
            bound.isNeeded = bound.isLive();
            lanes[lane] = turn == 0 ? bound : joined(lanes[lane], bound);
        }
    }
    return lanes;
}

OperandView::OperandView(const Program& program, const Node& node, int side) {
    const std::optional<Factors> factors = factorsOf(program, node);
    value_ = side == 1 ? factors->right : factors ? factors->left : streamedInputOf(node);
    const Shape& shape = program.shapeOf(value_);
    const Window* window = slidingWindowOf(node);
    const int size = program.sizeOf(value_);
    const int positions = program.sizeOf(node.output) / pixelSizeOf(program, node.output);
    if (window == nullptr) {
        const int rows = positions / shape[0];
        pattern_ = countingTo(side == 0 ? shape[2] : size / shape[0]);
        axes_ = {{rows, side == 0 ? shape[2] : 0}, {shape[0], size / shape[0]}};
    } else if (side == 1 || isPointwise(*window)) {
        pattern_ = countingTo(side == 0 ? shape.back() : size);
        axes_ = {{positions, side == 0 ? shape.back() : 0}};
    } else {
        slide(shape, *window);
    }
}

void OperandView::slide(const Shape& input, const Window& window) {
    const Shape lengths = spatialShapeOf(input, window);
    int stride = input.back();
    pattern_ = countingTo(stride);
    padded_ = {{stride, 0, stride}};
    for (int index = sizeOf(window) - 1; index >= 0; --index) {
        const WindowAxis& axis = window[index];
        const int positions = axis.outputLength(lengths[index]);
        const int inner = width();
        for (int next = inner; next < inner * axis.size; ++next) {
            pattern_.push_back(pattern_[next - inner] + axis.dilation * stride);
        }
        axes_.push_back({positions, axis.stride * stride});
        padded_.push_back({(positions - 1) * axis.stride + axis.span(), axis.padBefore, lengths[index]});
        stride *= padded_.back().places;
    }
    axes_.push_back({elementCount(input, 0, sizeOf(input) - 1 - sizeOf(window)), stride});
}

int OperandView::placeOf(int position, int index) const {
    int place = pattern_[index];
    for (const Axis& axis : axes_) {
        place += position % axis.positions * axis.stride;
        position /= axis.positions;
    }
    return place;
}

int OperandView::elementAt(int place) const {
    int element = 0;
    int stride = 1;
    for (const PaddedAxis& axis : padded_) {
        const int at = place % axis.places - axis.padding;
        if (at < 0 || at >= axis.length) {
            return -1;
        }
        element += at * stride;
        stride *= axis.length;
        place /= axis.places;
    }
    return element + place * stride;
}

Wide paddingCodeOf(const Plan& plan, const Node& node) {
    using primitives::Reduce;
    const auto* reduce = std::get_if<Reduce>(&node.primitive);
    if (reduce == nullptr) {
        return 0;
    }
    const CodeRange& range = plan.values[reduce->input].range;
    return reduce->op == Reduce::Op::Max ? range.low : reduce->op == Reduce::Op::Min ? range.high : 0;
}

std::vector<ElementBound> channelBoundsOf(const Plan& plan, const ElementBounds& bounds, const Node& node,
                                          ValueId operand) {
    const int pixels = plan.program.sizeOf(operand) / pixelSizeOf(plan.program, operand);
    std::vector<ElementBound> channels = laneBoundsOf(plan.program, bounds, {.turns = pixels}, operand);
    if (const Window* window = slidingWindowOf(node); window != nullptr && isPadded(*window)) {
        for (ElementBound& channel : channels) {
            channel = joined(channel, boundOfCode(paddingCodeOf(plan, node)));
        }
    }
    return channels;
}

std::vector<ElementBound> operandBoundsOf(const Plan& plan, const ElementBounds& bounds, const Node& node,
                                          ValueId operand, const Slicing& slicing) {
    return slicing.pieces > 1 ? laneBoundsOf(plan.program, bounds, {.turns = slicing.pieces}, operand)
                              : channelBoundsOf(plan, bounds, node, operand);
}

} // namespace lutra::netlisting
