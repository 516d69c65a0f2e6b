#include "core/hardware/stream/piecewise_products.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/machine/kernel_tasks.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>
#include <numeric>

namespace lutra::streaming {
namespace {

/// Counters and handshakes cost about as much as so many flip-flops.
constexpr int controlBits = 96;

/// Whether each sum has one term for each element of a variable, in their order, and constant weights.
bool sumsWholeOperand(const Program& program, const Schedule& schedule, const Node& node) {
    if (!factorsOf(program, node) || folding::variableSidesOf(program, node) != std::vector{0}) {
        return false;
    }
    const ProductSchedule& product = schedule.productOf(node.output);
    const netlisting::OperandView view(program, node, 0);
    return product.strategy != Strategy::Distributed && product.positions == 1 &&
           product.inputs == program.sizeOf(view.value()) && view.width() == product.inputs &&
           std::ranges::all_of(countingTo(view.width()), [&](int term) { return view.elementOf(0, term) == term; });
}

/// Whether it is a table or a multiplication. With no rounds to follow, those are better off in a loop of their own.
bool mayBeShared(const Node& node) {
    const auto* elementwise = std::get_if<primitives::Elementwise>(&node.primitive);
    return elementwise != nullptr ? elementwise->op == primitives::Elementwise::Op::Multiply : worksOnElements(node);
}

/// Whether the nodes read no variable but one, and what they make themselves.
bool needOnly(const Program& program, std::span<const Node> nodes, ValueId given) {
    std::set<ValueId> known{given};
    const auto isAtHand = [&](ValueId value) { return program.isConstant(value) || known.contains(value); };
    return std::ranges::all_of(nodes, [&](const Node& node) {
        const bool hasInputs = std::ranges::all_of(inputsOf(node), isAtHand);
        std::ranges::copy(outputsOf(node), std::inserter(known, known.end()));
        return hasInputs;
    });
}

/// The most nodes, from the product on, that follow its rounds and hand only their last output to the others.
int lengthInPassing(const Program& program, std::span<const Node> nodes, int rounds) {
    const auto follows = [&](const Node& node) {
        return folding::followsRounds(program, node, nodes.front()) && (rounds > 1 || !mayBeShared(node));
    };
    int length = 1;
    for (int last = 1; last < sizeOf(nodes) && follows(nodes[last]); ++last) {
        length = needOnly(program, nodes.subspan(last + 1), nodes[last].output) ? last + 1 : length;
    }
    return length;
}

/// The first node that cannot work on the words one by one, or the last.
int firstNeedingAllWords(const Program& program, const Stage& stage, const StreamChannel& input) {
    const auto takesWords = [&](const Node& node) {
        return (isReshape(program, node) || (worksOnElements(node) && slicesOf(program, node) % input.words == 0)) &&
               program.sizeOf(node.output) == input.words * input.lanes;
    };
    int index = stage.head;
    while (index + 1 < stage.endNode && takesWords(program.nodes[index])) {
        ++index;
    }
    return index;
}

} // namespace

std::optional<PiecewiseProduct> piecewiseProductOf(const Plan& plan, const Schedule& schedule, const Stage& stage,
                                                   const StreamChannel& input) {
    if (input.words == 1 || stage.outputs.size() != 1 ||
        (stage.kind != Stage::Kind::Slices && stage.kind != Stage::Kind::LineBuffer)) {
        return std::nullopt;
    }
    const Program& program = plan.program;
    const int first = firstNeedingAllWords(program, stage, input);
    const std::span<const Node> nodes = stage.nodesIn(program).subspan(first - stage.head);
    const Node& head = nodes.front();
    if (schedule.links[stage.outputs.front()].value != nodes.back().output ||
        !sumsWholeOperand(program, schedule, head) || !needOnly(program, nodes.subspan(1), head.output) ||
        (first > stage.head && !needOnly(program, nodes, program.nodes[first - 1].output))) {
        return std::nullopt;
    }
    const ProductSchedule& product = schedule.productOf(head.output);
    const folding::ProductFold fold = folding::foldOf(program, schedule, {}, head);
    const int length = lengthInPassing(program, nodes, fold.rounds);

    // A piece is put together from the parts that it has in common with a word, one a cycle.
    const int lanes = product.inputs / fold.steps;
    const int parts = lanes / std::gcd(input.lanes, lanes);
    const auto keepsUp = [&](int cyclesOfPiece) { return fold.steps * cyclesOfPiece < product.reuse + input.words; };
    const bool copiesPieces = !keepsUp(fold.rounds + parts - 1);

    const int heldLanes = lanes * (copiesPieces ? 2 : 1) + (lanes % input.lanes != 0 ? input.lanes : 0);
    const double savedBits = (product.inputs - heldLanes) * input.laneBits * input.liveShare;
    const int bitsOfNewFifo =
        length < sizeOf(nodes) ? product.outputs * plan.typeOf(nodes[length - 1].output).width : 0;
    if (!keepsUp(std::max(fold.rounds, parts)) || savedBits < controlBits + bitsOfNewFifo) {
        return std::nullopt;
    }
    return PiecewiseProduct{first, first + length, fold.steps, copiesPieces};
}

} // namespace lutra::streaming
