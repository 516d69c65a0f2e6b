#include "core/model/model_builder.hpp"

#include "core/base/utility.hpp"
#include "core/model/ancestry.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>

namespace lutra {
namespace {

void settleShapes(Layer& layer, const Model& model) {
    try {
        std::vector<Shape> operands;
        for (const Operand& operand : layer.operands) {
            operands.push_back(model.shapeOf(operand));
        }
        layer.outputShapes = inferShapes(layer, operands);
    } catch (const Error& error) {
        fail("layer '{}' ({}): {}", layer.name, layer.kind, error.what());
    }
}

bool isInput(const Layer& layer) {
    return std::holds_alternative<layers::Input>(layer.operation);
}

std::vector<bool> neededLayers(const Model& model) {
    for (const Operand& output : model.outputs) {
        if (output.constant) {
            fail("an output of the model is a constant");
        }
        model.shapeOf(output);
    }
    std::vector<bool> needed = layersFeeding(model, model.outputs);
    for (LayerId id = 0; id < sizeOf(model.layers); ++id) {
        needed[id] = needed[id] || isInput(model.layers[id]);
    }
    return needed;
}

void dropUnneededLayers(Model& model) {
    const std::vector<bool> needed = neededLayers(model);
    std::vector<LayerId> newIds(model.layers.size(), noLayer);
    const auto renumber = [&](std::vector<Operand>& operands) {
        for (Operand& operand : operands) {
            operand.layer = operand.constant ? noLayer : newIds[operand.layer];
        }
    };
    std::vector<Layer> kept;
    for (LayerId id = 0; id < sizeOf(model.layers); ++id) {
        if (needed[id]) {
            newIds[id] = sizeOf(kept);
            renumber(kept.emplace_back(std::move(model.layers[id])).operands);
        }
    }
    model.layers = std::move(kept);
    renumber(model.outputs);
    for (LayerId& input : model.inputs) {
        input = newIds[input];
    }
}

} // namespace

ModelBuilder::ModelBuilder(std::string name, Framework framework)
    : model_{.name = std::move(name), .framework = framework} {}

Operand ModelBuilder::add(Layer layer) {
    if (sizeOf(model_.layers) >= maxLayers) {
        fail("the model has more than {} layers, which is the limit", maxLayers);
    }
    const std::string wanted = layer.name.empty() ? layer.kind : layer.name;
    layer.name = wanted;
    for (int number = 2; hasLayer(layer.name); ++number) {
        layer.name = fmt::format("{}#{}", wanted, number);
    }
    settleShapes(layer, model_);
    const LayerId id = sizeOf(model_.layers);
    if (isInput(layer)) {
        model_.inputs.push_back(id);
    }
    names_.insert(layer.name);
    model_.layers.push_back(std::move(layer));
    return {.layer = id};
}

void ModelBuilder::replace(LayerId id, Layer layer) {
    Layer& old = model_.layers.at(id);
    layer.name = old.name;
    settleShapes(layer, model_);
    const auto comesLater = [&](const Operand& operand) { return !operand.constant && operand.layer >= id; };
    if (layer.outputShapes != old.outputShapes ||
        std::any_of(layer.operands.begin(), layer.operands.end(), comesLater)) {
        fail("layer '{}' cannot be replaced by one of another shape or with later operands", old.name);
    }
    old = std::move(layer);
}

void ModelBuilder::notice(std::string text) {
    if (std::find(model_.notices.begin(), model_.notices.end(), text) == model_.notices.end()) {
        model_.notices.push_back(std::move(text));
    }
}

Model ModelBuilder::finish(std::vector<Operand> outputs, std::vector<LayerId> inputs) && {
    if (outputs.empty() || model_.inputs.empty()) {
        fail("the model has no {}", outputs.empty() ? "outputs" : "inputs");
    }
    if (!inputs.empty()) {
        if (!std::is_permutation(inputs.begin(), inputs.end(), model_.inputs.begin(), model_.inputs.end())) {
            fail("the model's list of inputs does not match its input layers");
        }
        model_.inputs = std::move(inputs);
    }
    model_.outputs = std::move(outputs);
    dropUnneededLayers(model_);
    return std::move(model_);
}

} // namespace lutra
