#include "core/hardware/schedule/operations.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"

#include <algorithm>
#include <numeric>

namespace lutra {
namespace {

std::int64_t allOperations(const std::vector<std::int64_t>& byLayer) {
    return std::accumulate(byLayer.begin(), byLayer.end(), std::int64_t{0});
}

} // namespace

std::int64_t operationsOf(const Plan& plan, const Node& node) {
    const Program& program = plan.program;
    if (onlyCopies(node)) {
        return 0;
    }
    const std::int64_t elements = program.sizeOf(node.output);
    if (const std::optional<Factors> factors = factorsOf(program, node)) {
        const ValueId weights = program.isConstant(factors->right) ? factors->right : factors->left;
        if (!program.isConstant(weights)) {
            return elements * factors->depth;
        }
        const std::vector<Wide>& codes = plan.codesOf(weights);
        const std::int64_t usesOfWeight = elements * factors->depth / sizeOf(codes);
        return usesOfWeight * (sizeOf(codes) - std::ranges::count(codes, 0));
    }
    const Window* window = slidingWindowOf(node);
    return elements * (window == nullptr ? 1 : cellCount(*window));
}

std::vector<std::int64_t> operationsByLayer(const Plan& plan) {
    std::vector<std::int64_t> operations(plan.program.layerOutputs.size());
    for (const Port& port : plan.program.inputs) {
        operations[plan.program.values[port.value].layer] += plan.program.sizeOf(port.value);
    }
    for (const Node* node : nodesWithBodies(plan.program)) {
        operations[node->layer] += operationsOf(plan, *node);
    }
    return operations;
}

bool isSmallEnoughToUnroll(const Plan& plan) {
    return allOperations(operationsByLayer(plan)) <= mostOperations;
}

bool isUnrolled(const Program& program, const Schedule& schedule) {
    const auto takesTurns = [](const ProductSchedule& p) { return p.reuse > 1 || p.parallel < p.positions; };
    return schedule.target.io == IoType::Parallel && std::ranges::none_of(schedule.products, takesTurns) &&
           std::ranges::all_of(program.nodes, [](const Node& node) { return bodyOf(node).empty(); });
}

void requireFewOperations(const Model& model, const std::vector<std::int64_t>& byLayer) {
    if (const auto most = std::ranges::max_element(byLayer); allOperations(byLayer) > mostOperations) {
        const Layer& layer = model.layers[most - byLayer.begin()];
        const bool hasNoReuse = std::holds_alternative<layers::Pool>(layer.operation) ||
                                std::holds_alternative<layers::Input>(layer.operation);
        fail("{}: this layer builds {} operations side by side, and the Verilog back end builds at most {} in a "
             "design; {}set io_type to stream",
             layer.name, *most, mostOperations,
             hasNoReuse ? "" : "set strategy to resource and raise reuse, lower parallel, or ");
    }
}

} // namespace lutra
