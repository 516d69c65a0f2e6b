#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/netlist/build_netlist.hpp"

#include <algorithm>
#include <numeric>

namespace lutra {
namespace {

/// The products with weights that are not zero, the cells under windows, or else the elements that a node computes.
std::int64_t operationsOf(const Plan& plan, const Node& node) {
    const Program& program = plan.program;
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
    return onlyCopies(node) ? 0 : elements * (window == nullptr ? 1 : cellCount(*window));
}

void requireSmall(const Model& model, const Plan& plan) {
    std::vector<std::int64_t> operations(model.layers.size());
    for (const Port& port : plan.program.inputs) {
        operations[plan.program.values[port.value].layer] += plan.program.sizeOf(port.value);
    }
    for (const Node& node : plan.program.nodes) {
        operations[node.layer] += operationsOf(plan, node);
    }
    const std::int64_t total = std::accumulate(operations.begin(), operations.end(), std::int64_t{0});
    if (const auto most = std::ranges::max_element(operations); total > mostUnrolledOperations) {
        fail("{}: this layer has {} of the model's {} operations, and the Verilog back end unrolls at most {}; set "
             "backend to vitis, which can reuse multipliers and stream pixels",
             model.layers[most - operations.begin()].name, *most, total, mostUnrolledOperations);
    }
}

} // namespace

void requireUnrolled(const Model& model, const Plan& plan, const Schedule& schedule) {
    for (const Node& node : plan.program.nodes) {
        if (std::holds_alternative<primitives::Scan>(node.primitive)) {
            fail("{}: the Verilog back end cannot build a recurrent layer; set backend to vitis",
                 model.layers[node.layer].name);
        }
    }
    requireSmall(model, plan);
    if (schedule.target.io == IoType::Stream) {
        fail("{}: the Verilog back end takes a whole sample in each cycle, and no stream; set io_type to parallel, or "
             "backend to vitis",
             model.layers[plan.program.values[plan.program.inputs[0].value].layer].name);
    }
    for (const ProductSchedule& product : schedule.products) {
        const std::string& name = model.layers[product.layer].name;
        if (product.reuse > 1) {
            fail("{}: its reuse factor is {}, but the Verilog back end unrolls every product; set reuse to 1, or "
                 "backend to vitis",
                 name, product.reuse);
        }
        if (product.parallel < product.positions) {
            fail("{}: it computes {} of its {} positions at once, but the Verilog back end unrolls all; set parallel "
                 "to all, or backend to vitis",
                 name, product.parallel, product.positions);
        }
    }
}

} // namespace lutra
