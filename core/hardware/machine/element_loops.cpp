#include "core/hardware/machine/element_loops.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/netlist/multipliers.hpp"
#include "core/hardware/schedule/products.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>

namespace lutra::folding {

using namespace primitives;

namespace {

/// A loop costs a LUT for each bit that it reads. Smaller tables and products cost little more than that.
constexpr int leastSharedAddressBits = 8;
constexpr int leastSharedFactorBits = 5;

bool isWorthSharing(const Plan& plan, const Node& node) {
    const auto bitsOfValue = [&](ValueId value) { return netlisting::bitsOf(plan.values[value].range); };
    if (const auto* table = std::get_if<Table>(&node.primitive)) {
        return std::min(ceilLog2(table->index.size), bitsOfValue(table->input)) >= leastSharedAddressBits;
    }
    const auto& elementwise = std::get<Elementwise>(node.primitive);
    if (elementwise.op != Elementwise::Op::Multiply) {
        return false;
    }
    const bool startsWithConstant = plan.program.isConstant(elementwise.operands[0]);
    const int bits = bitsOfValue(elementwise.operands[startsWithConstant ? 1 : 0]);
    const ValueId other = elementwise.operands[startsWithConstant ? 0 : 1];
    if (!plan.program.isConstant(other)) {
        return std::min(bits, bitsOfValue(other)) >= leastSharedFactorBits;
    }
    return std::ranges::any_of(plan.codesOf(other), [&](Wide code) {
        return netlisting::isWorthDsp(bits, signedBitLength(netlisting::Dyadic(code, 0).code()));
    });
}

/// The first nodes that each work on an output of those before, element by element. In a loop, adders that stand for
/// a constant would turn into a multiplier, and casts that differ by element would all be built for each.
std::span<const Node> chainOf(const Program& program, const Schedule& schedule, std::span<const Node> nodes) {
    std::set<ValueId> made;
    const auto goesOn = [&](const Node& node) {
        return isElementwise(node) && elementTypesOf(node) == nullptr &&
               !schedule.distributedScalings.contains(node.output) &&
               program.sizeOf(node.output) == program.sizeOf(nodes.front().output) &&
               std::ranges::any_of(inputsOf(node), [&](ValueId value) {
                   return made.empty() ? !program.isConstant(value) : made.contains(value);
               });
    };
    while (made.size() < nodes.size() && goesOn(nodes[made.size()])) {
        made.insert(nodes[made.size()].output);
    }
    return nodes.first(made.size());
}

/// In one turn, so that neither the interval grows nor a design without reuse gets slower.
int spareCyclesBefore(const Program& program, const Schedule& schedule, const Node& node, int turns) {
    std::int64_t cycles = 0;
    for (const Node* earlier : nodesWithBodies(program)) {
        if (earlier == &node) {
            break;
        }
        if (factorsOf(program, *earlier)) {
            const ProductSchedule& product = schedule.productOf(earlier->output);
            cycles = std::int64_t{product.reuse} * std::min(product.positions / product.parallel, turns) / turns;
        }
    }
    return static_cast<int>(cycles / partOfProductsTime);
}

/// An operand that has one element in a turn, as a softmax's sum has, stays for all passes.
bool takesPasses(const Program& program, const Node& node, int turns, int passes) {
    const int size = program.sizeOf(node.output);
    const auto isCutOrStays = [&](ValueId value) {
        return program.isConstant(value) || program.sizeOf(value) == size || program.sizeOf(value) == turns;
    };
    return slicesOf(program, node) % (turns * passes) == 0 || std::ranges::all_of(inputsOf(node), isCutOrStays);
}

} // namespace

bool isElementwise(const Node& node) {
    return std::holds_alternative<Elementwise>(node.primitive) || std::holds_alternative<Table>(node.primitive);
}

ElementLoop elementLoopOf(const Plan& plan, const Schedule& schedule, const KernelOrder& order,
                          std::span<const Node> nodes) {
    const Program& program = plan.program;
    const netlisting::Slicing& slicing = order.slicing;
    if (order.isElementLoop || order.scan != nullptr || slicing.rounds > 1 || slicing.feeds > 1) {
        return {};
    }
    const std::span<const Node> chain = chainOf(program, schedule, nodes);
    if (std::ranges::none_of(chain, [&](const Node& node) { return isWorthSharing(plan, node); })) {
        return {};
    }
    const int spare = spareCyclesBefore(program, schedule, chain.front(), slicing.turns);
    ElementLoop loop{sizeOf(chain)};
    for (const int passes : divisorsOf(slicing.lanesOf(program.sizeOf(chain.front().output)))) {
        const auto fits = [&](const Node& node) { return takesPasses(program, node, slicing.turns, passes); };
        if (passes <= spare && std::ranges::all_of(chain, fits)) {
            loop.passes = passes;
        }
    }
    return loop;
}

} // namespace lutra::folding
