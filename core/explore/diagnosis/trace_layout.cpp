#include "core/explore/diagnosis/trace_layout.hpp"

#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/explore/diagnosis/output_checks.hpp"
#include "core/explore/diagnosis/reference_program.hpp"
#include "core/model/model.hpp"

#include <set>

namespace lutra {
namespace {

/// For each value, the layer whose nodes compute it; for inputs and constants, the layer that they belong to.
std::vector<int> producersOf(const Program& program) {
    std::vector<int> producers;
    for (const Value& value : program.values) {
        producers.push_back(value.layer);
    }
    for (const Node* node : nodesWithBodies(program)) {
        std::vector<ValueId> computed = outputsOf(*node);
        computed.push_back(accumulatorOf(*node));
        for (const ValueId value : computed) {
            if (value != noValue) {
                producers[value] = node->layer;
            }
        }
    }
    return producers;
}

std::set<ValueId> exportedValues(const Program& program, const std::vector<int>& producers) {
    std::set<ValueId> exported;
    for (const std::vector<Port>& ports : program.layerOutputs) {
        for (const Port& port : ports) {
            exported.insert(port.value);
        }
    }
    for (const Node& node : program.nodes) {
        for (const ValueId value : inputsOf(node)) {
            if (producers[value] != node.layer) {
                exported.insert(value);
            }
        }
    }
    return exported;
}

} // namespace

TraceLayout::TraceLayout(const Model& model, const Plan& tracedPlan)
    : plan(tracedPlan), exact(referenceProgram(model, plan)), producers(producersOf(plan.program)),
      layers(model.layers.size()) {
    const Program& program = plan.program;
    const std::set<ValueId> exported = exportedValues(program, producers);
    for (const Node* node : nodesWithBodies(program)) {
        Layer& layer = layers[node->layer];
        layer.computes = true;
        for (const ValueId value : {accumulatorOf(*node), node->output}) {
            if (value != noValue && !onlyCopies(*node) && !program.values[value].knob.empty()) {
                layer.typed.push_back(value);
            }
        }
        for (const ValueId value : outputsOf(*node)) {
            if (exported.contains(value)) {
                layer.exported.push_back(value);
            }
        }
        if (std::holds_alternative<primitives::Table>(node->primitive)) {
            layer.tables.push_back(sizeOf(tables));
            tables.push_back(node);
        }
    }
    for (int layer = 0; layer < sizeOf(layers); ++layer) {
        const Activation& activation = model.layers[layer].activation;
        if (activation.function == Function::Softmax && !activation.quantiser && !program.layerOutputs[layer].empty()) {
            layers[layer].softmaxRows = softmaxRows(program.layerOutputs[layer].front().shape, activation.axes);
        }
    }
}

} // namespace lutra
