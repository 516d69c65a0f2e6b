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
/// Pieces that straddle words take cycles to put together. They may add one to every so many of the product's own.
constexpr int cyclesPerExtraCycle = 16;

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

/// Without rounds such a node is better off in a loop over its elements.
bool mayBeShared(const Node& node) {
    const auto* elementwise = std::get_if<primitives::Elementwise>(&node.primitive);
    return elementwise != nullptr ? elementwise->op == primitives::Elementwise::Op::Multiply : worksOnElements(node);
}

/// Whether the nodes read no variable but one, and what they make themselves.
bool readOnly(const Program& program, std::span<const Node> nodes, ValueId given) {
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
        return (worksOnElements(node) || isReshape(program, node)) && (rounds > 1 || !mayBeShared(node)) &&
               program.sizeOf(node.output) == program.sizeOf(nodes.front().output);
    };
    int length = 1;
    for (int last = 1; last < sizeOf(nodes) && follows(nodes[last]); ++last) {
        length = readOnly(program, nodes.subspan(last + 1), nodes[last].output) ? last + 1 : length;
    }
    return length;
}

} // namespace

std::optional<PiecewiseProduct> piecewiseProductOf(const Plan& plan, const Schedule& schedule, const Stage& stage,
                                                   const StreamChannel& input) {
    const Program& program = plan.program;
    std::span<const Node> nodes = stage.nodesIn(program);
    while (nodes.size() > 1 && isReshape(program, nodes.front())) {
        nodes = nodes.subspan(1);
    }
    const Node& head = nodes.front();
    const bool startsWithInput = stage.kind == Stage::Kind::Slices || stage.kind == Stage::Kind::LineBuffer;
    if (input.words == 1 || !startsWithInput || stage.outputs.size() != 1 ||
        schedule.links[stage.outputs.front()].value != nodes.back().output ||
        !sumsWholeOperand(program, schedule, head) || !readOnly(program, nodes.subspan(1), head.output)) {
        return std::nullopt;
    }
    const ProductSchedule& product = schedule.productOf(head.output);
    const folding::ProductFold fold = folding::foldOf(program, schedule, {}, head);
    const int length = lengthInPassing(program, nodes, fold.rounds);
    const int lanes = product.inputs / fold.steps;
    const int fifoBits = length < sizeOf(nodes) ? product.outputs * plan.typeOf(nodes[length - 1].output).width : 0;
    const int scatteredBits = lanes % input.lanes != 0 ? input.bits() : 0;
    const int extraCycles = product.inputs / std::gcd(input.lanes, lanes) - fold.steps - (input.words - 1);
    if ((product.inputs - lanes) * input.laneBits < controlBits + fifoBits + scatteredBits ||
        extraCycles > product.reuse / cyclesPerExtraCycle) {
        return std::nullopt;
    }
    const int first = stage.endNode - sizeOf(nodes);
    return PiecewiseProduct{first, first + length, fold.steps};
}

} // namespace lutra::streaming
