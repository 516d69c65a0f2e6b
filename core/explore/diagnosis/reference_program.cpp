#include "core/explore/diagnosis/reference_program.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"

namespace lutra {
namespace {

/// The layers of `first` under their own numbers, and behind them those of `second`, which gives the outputs. Both
/// have the same graph, and read the same inputs.
Model sideBySide(Model first, const Model& second) {
    std::vector<LayerId> ids;
    const auto renumbered = [&](std::vector<Operand> operands) {
        for (Operand& operand : operands) {
            operand.layer = operand.constant ? noLayer : ids[operand.layer];
        }
        return operands;
    };
    for (Layer layer : second.layers) {
        if (std::holds_alternative<layers::Input>(layer.operation)) {
            ids.push_back(sizeOf(ids));
            continue;
        }
        layer.operands = renumbered(layer.operands);
        ids.push_back(sizeOf(first.layers));
        first.layers.push_back(std::move(layer));
    }
    first.outputs = renumbered(second.outputs);
    return first;
}

} // namespace

Program referenceProgram(const Model& model, const Plan& plan) {
    if (!plan.weights) {
        return lowerExactly(model);
    }
    Program program = lowerExactly(sideBySide(plan.weights->appliedTo(model), model));
    for (std::size_t i = 0; i < model.outputs.size(); ++i) {
        program.layerOutputs[model.outputs[i].layer][model.outputs[i].output] = program.outputs[i];
    }
    return program;
}

} // namespace lutra
