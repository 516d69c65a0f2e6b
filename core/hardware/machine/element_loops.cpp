#include "core/hardware/machine/element_loops.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/machine/part_builder.hpp"
#include "core/hardware/netlist/multipliers.hpp"
#include "core/hardware/schedule/products.hpp"
#include "core/hardware/schedule/slices.hpp"

#include <algorithm>
#include <ranges>

namespace lutra::folding {

using namespace primitives;

namespace {

/// A loop costs a LUT and a flip-flop for each bit that it reads. Smaller tables and products cost little more.
constexpr int leastSharedAddressBits = 9;
constexpr int leastSharedFactorBits = 7;
/// It also serves the elements that would have cost nothing, so those must be few.
constexpr double leastCostlyShare = 0.75;

/// Of a node's elements, going by their widths and constants.
double costlyShareOf(const Plan& plan, const Node& node) {
    const auto bitsOfValue = [&](ValueId value) { return netlisting::bitsOf(plan.values[value].range); };
    if (const auto* table = std::get_if<Table>(&node.primitive)) {
        return std::min(ceilLog2(table->index.size), bitsOfValue(table->input)) >= leastSharedAddressBits ? 1 : 0;
    }
    const auto& elementwise = std::get<Elementwise>(node.primitive);
    if (elementwise.op != Elementwise::Op::Multiply) {
        return 0;
    }
    const bool startsWithConstant = plan.program.isConstant(elementwise.operands[0]);
    const int bits = bitsOfValue(elementwise.operands[startsWithConstant ? 1 : 0]);
    const ValueId other = elementwise.operands[startsWithConstant ? 0 : 1];
    if (!plan.program.isConstant(other)) {
        const int otherBits = bitsOfValue(other);
        return netlisting::isWorthDsp(bits, otherBits) || std::min(bits, otherBits) >= leastSharedFactorBits ? 1 : 0;
    }
    const auto costly = std::ranges::count_if(plan.codesOf(other), [&](Wide code) {
        return netlisting::isWorthDsp(bits, signedBitLength(netlisting::Dyadic(code, 0).code()));
    });
    return static_cast<double>(costly) / plan.program.sizeOf(other);
}

double liveShareOf(const KernelSite& site, ValueId value) {
    const int size = site.plan.program.sizeOf(value);
    const auto live =
        std::ranges::count_if(std::views::iota(0, size), [&](int i) { return site.bounds->at(value, i).isLive(); });
    return static_cast<double>(live) / size;
}

/// At most so many of a value's elements differ. A netlist works on the copies that upsampling makes only once.
int differentElementsOf(const Program& program, std::span<const Node> nodes, ValueId value) {
    std::map<ValueId, int> different;
    const auto countOf = [&](ValueId of) { return different.contains(of) ? different.at(of) : program.sizeOf(of); };
    for (const Node& node : nodes) {
        std::vector<ValueId> variables = inputsOf(node);
        std::erase_if(variables, [&](ValueId input) { return program.isConstant(input); });
        if (variables.size() == 1 && (worksOnElements(node) || std::holds_alternative<Move>(node.primitive))) {
            different[node.output] = std::min(countOf(variables.front()), program.sizeOf(node.output));
        }
    }
    return countOf(value);
}

bool isWorthSharing(const KernelSite& site, const KernelOrder& order, const Node& node) {
    const Program& program = site.plan.program;
    const double costly = costlyShareOf(site.plan, node);
    return costly >= leastCostlyShare && costly * liveShareOf(site, node.output) >= leastCostlyShare &&
           differentElementsOf(program, order.nodes, node.output) >= leastCostlyShare * program.sizeOf(node.output);
}

/// As far as each node reads one before it. In a loop, adders that stand for a constant would turn into a multiplier,
/// and casts that differ by element would all be built for each.
std::span<const Node> chainOf(const Program& program, const Schedule& schedule, std::span<const Node> run) {
    std::set<ValueId> made;
    const auto goesOn = [&](const Node& node) {
        return worksOnElements(node) && elementTypesOf(node) == nullptr &&
               !schedule.distributedScalings.contains(node.output) &&
               std::ranges::any_of(inputsOf(node), [&](ValueId value) {
                   return made.empty() ? !program.isConstant(value) : made.contains(value);
               });
    };
    while (made.size() < run.size() && goesOn(run[made.size()])) {
        made.insert(run[made.size()].output);
    }
    return run.first(made.size());
}

/// The cycles that the slowest of the products which feed a value, with no other between, takes for one turn of it.
/// They are at most its reuse factor, so a design without reuse has no loop.
std::int64_t cyclesOfFeeders(const Program& program, const Schedule& schedule, ValueId value, int turns) {
    std::int64_t most = 0;
    const auto takeProduct = [&](const Node& node, int steps) {
        if (!factorsOf(program, node)) {
            return false;
        }
        const ProductSchedule& product = schedule.productOf(node.output);
        const std::int64_t starts = std::int64_t{steps} * product.positions / product.parallel;
        most = std::max(most, product.reuse * std::min<std::int64_t>(starts, turns) / turns);
        return true;
    };
    std::set<ValueId> wanted{value};
    for (const Node& node : std::views::reverse(program.nodes)) {
        if (std::ranges::none_of(outputsOf(node), [&](ValueId output) { return wanted.contains(output); })) {
            continue;
        }
        for (const Node& inner : bodyOf(node)) {
            takeProduct(inner, stepsOf(program, node));
        }
        if (!takeProduct(node, 1)) {
            std::ranges::copy(inputsOf(node), std::inserter(wanted, wanted.end()));
        }
    }
    return most;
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

ElementLoop elementLoopOf(const KernelSite& site, const KernelOrder& order, std::span<const Node> nodes) {
    const Program& program = site.plan.program;
    const netlisting::Slicing& slicing = order.slicing;
    if (order.isElementLoop || order.scan != nullptr || slicing.rounds > 1 || slicing.feeds > 1) {
        return {};
    }
    const std::span<const Node> chain = chainOf(program, site.schedule, firstRunOf(program, nodes));
    if (chain.empty()) {
        return {};
    }
    const ValueId result = chain.back().output;
    const std::int64_t allowed = cyclesOfFeeders(program, site.schedule, result, slicing.turns) / productCyclesPerPass;
    if (allowed < 2 ||
        std::ranges::none_of(chain, [&](const Node& node) { return isWorthSharing(site, order, node); })) {
        return {};
    }
    ElementLoop loop{sizeOf(chain)};
    for (const int passes : divisorsOf(slicing.lanesOf(program.sizeOf(result)))) {
        const auto fits = [&](const Node& node) { return takesPasses(program, node, slicing.turns, passes); };
        if (passes <= allowed && std::ranges::all_of(chain, fits)) {
            loop.passes = passes;
        }
    }
    return loop;
}

} // namespace lutra::folding
