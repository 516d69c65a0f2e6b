#include "core/hardware/schedule/slices.hpp"

#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace lutra {

using namespace primitives;

namespace {

bool keepsAxis(const Move& move, const Shape& input, int axis) {
    return move.axes[axis].source == axis && move.axes[axis].positions == countingTo(input[axis]);
}

int slicesOfElementwise(const Program& program, const Elementwise& elementwise, const Shape& output) {
    int slices = elementCount(output);
    for (const ValueId operand : elementwise.operands) {
        if (program.isConstant(operand)) {
            continue;
        }
        Shape shape = program.shapeOf(operand);
        shape.insert(shape.begin(), output.size() - std::min(shape.size(), output.size()), 1);
        const auto firstBroadcast = std::mismatch(output.begin(), output.end(), shape.begin()).first;
        slices = std::gcd(slices, elementCount(output, 0, static_cast<int>(firstBroadcast - output.begin())));
    }
    return slices;
}

int slicesOfWindow(const Program& program, ValueId input, const Window& window) {
    if (program.isConstant(input)) {
        return 1;
    }
    const Shape& shape = program.shapeOf(input);
    return elementCount(shape, 0, sizeOf(shape) - 1 - (isPointwise(window) ? 0 : sizeOf(window)));
}

int slicesOfMatMul(const Program& program, const MatMul& matMul) {
    const Shape& left = program.shapeOf(matMul.left);
    if (program.isConstant(matMul.left)) {
        return 1;
    }
    if (program.isConstant(matMul.right)) {
        return left[0] == 1 ? left[1] : 1;
    }
    return left[0];
}

int slicesOfMove(const Program& program, const Move& move) {
    if (program.isConstant(move.input)) {
        return 1;
    }
    const Shape& shape = program.shapeOf(move.input);
    return elementCount(shape, 0, keptAxesOf(move, shape));
}

int slicesOfConcat(const Program& program, const Concat& concat, const Shape& output) {
    const bool hasConstant = std::any_of(concat.operands.begin(), concat.operands.end(),
                                         [&](ValueId operand) { return program.isConstant(operand); });
    return hasConstant ? 1 : elementCount(output, 0, concat.axis);
}

} // namespace

int slicesOf(const Program& program, const Node& node) {
    return std::visit(
        Overloaded{[&](const Elementwise& p) { return slicesOfElementwise(program, p, program.shapeOf(node.output)); },
                   [&](const Contract& p) { return slicesOfWindow(program, p.input, p.window); },
                   [&](const MatMul& p) { return slicesOfMatMul(program, p); },
                   [&](const Reduce& p) { return slicesOfWindow(program, p.input, p.window); },
                   [&](const Table& p) { return program.sizeOf(p.input); },
                   [&](const Move& p) { return slicesOfMove(program, p); },
                   [&](const Concat& p) { return slicesOfConcat(program, p, program.shapeOf(node.output)); },
                   [&](const Gather& p) { return program.isConstant(p.input) ? 1 : program.sizeOf(p.input); },
                   [](const Scan&) { return 1; }},
        node.primitive);
}

ValueId streamedInputOf(const Node& node) {
    return std::visit(Overloaded{[](const OneOf<Contract, Reduce, Move> auto& p) { return p.input; },
                                 [](const Scan& scan) { return scan.sequence; },
                                 [](const OneOf<Elementwise, MatMul, Table, Concat, Gather> auto&) { return noValue; }},
                      node.primitive);
}

std::span<const Node> firstLayerOf(std::span<const Node> nodes) {
    const auto isOfAnother = [&](const Node& node) { return node.layer != nodes.front().layer; };
    return {nodes.begin(), std::ranges::find_if(nodes, isOfAnother)};
}

bool worksOnElements(const Node& node) {
    return std::visit(
        Overloaded{[](const OneOf<Elementwise, Table> auto&) { return true; },
                   [](const OneOf<Contract, MatMul, Reduce, Move, Concat, Gather, Scan> auto&) { return false; }},
        node.primitive);
}

std::span<const Node> firstRunOf(const Program& program, std::span<const Node> nodes) {
    const auto endsRun = [&](const Node& node) {
        return !worksOnElements(node) || program.sizeOf(node.output) != program.sizeOf(nodes.front().output);
    };
    return {nodes.begin(), std::max(std::ranges::find_if(nodes, endsRun), nodes.begin() + 1)};
}

bool needsCellOrder(const Plan& plan, const Reduce& reduce) {
    const FixedType& type = plan.typeOf(reduce.accumulator);
    const bool adds = reduce.op == Reduce::Op::Sum || reduce.op == Reduce::Op::Mean;
    const bool roundsAlikeEverywhere =
        type.rounding == Rounding::Trn || type.rounding == Rounding::Rnd || type.rounding == Rounding::RndMinInf;
    return adds && type.overflow == Overflow::Wrap && !roundsAlikeEverywhere &&
           type.fraction() < plan.typeOf(reduce.input).fraction();
}

bool divides(const Node& node) {
    const auto* reduce = std::get_if<Reduce>(&node.primitive);
    return reduce != nullptr && reduce->op == Reduce::Op::Mean &&
           (isPadded(reduce->window) || !std::has_single_bit(static_cast<unsigned>(cellCount(reduce->window))));
}

bool hasElementTypes(const Program& program) {
    return std::ranges::any_of(nodesWithBodies(program),
                               [](const Node* node) { return elementTypesOf(*node) != nullptr; });
}

int pixelSizeOf(const Program& program, ValueId value) {
    const Shape& shape = program.shapeOf(value);
    return shape.empty() ? 1 : shape.back();
}

bool isPointwise(const Window& window) {
    return std::all_of(window.begin(), window.end(), [](const WindowAxis& axis) {
        return axis.size == 1 && axis.stride == 1 && axis.padBefore == 0 && axis.padAfter == 0;
    });
}

bool isPadded(const Window& window) {
    return std::ranges::any_of(window, [](const WindowAxis& axis) { return axis.padBefore > 0 || axis.padAfter > 0; });
}

Shape spatialShapeOf(const Shape& input, const Window& window) {
    return {input.end() - 1 - sizeOf(window), input.end() - 1};
}

bool coversWholeAxes(const Window& window, const Shape& input) {
    const Shape lengths = spatialShapeOf(input, window);
    return std::equal(window.begin(), window.end(), lengths.begin(), [](const WindowAxis& axis, int length) {
        return axis.size == length && axis.span() == length && axis.padBefore == 0 && axis.padAfter == 0;
    });
}

int keptAxesOf(const Move& move, const Shape& input) {
    if (move.axes.empty()) {
        return sizeOf(input);
    }
    int kept = 0;
    while (kept < sizeOf(input) && keepsAxis(move, input, kept)) {
        ++kept;
    }
    return kept;
}

bool isReshape(const Program& program, const Node& node) {
    const auto* move = std::get_if<Move>(&node.primitive);
    if (move == nullptr) {
        return false;
    }
    const Shape& input = program.shapeOf(move->input);
    return keptAxesOf(*move, input) == sizeOf(input);
}

bool isMonotonic(const Move& move, const Shape& input) {
    for (int axis = 0; axis < sizeOf(move.axes); ++axis) {
        std::vector<int> positions = move.axes[axis].positions;
        std::erase(positions, -1);
        if (move.axes[axis].source != axis || !std::is_sorted(positions.begin(), positions.end())) {
            return false;
        }
    }
    return move.axes.empty() || keepsAxis(move, input, sizeOf(input) - 1);
}

std::vector<ResampleStep> resampleSteps(const std::vector<int>& positions, int length) {
    using enum ResampleStep::Action;
    std::vector<ResampleStep> steps;
    int unread = 0;
    const auto skipTo = [&](int position) {
        for (; unread < position; ++unread) {
            steps.push_back({Skip, unread});
        }
    };
    for (const int position : positions) {
        if (position < 0) {
            steps.push_back({Zero, 0});
        } else if (position < unread) {
            steps.push_back({Repeat, position});
        } else {
            skipTo(position);
            steps.push_back({Copy, unread++});
        }
    }
    skipTo(length);
    return steps;
}

} // namespace lutra
