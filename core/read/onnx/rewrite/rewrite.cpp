#include "core/read/onnx/rewrite/rewrite.hpp"

#include "core/model/model_builder.hpp"
#include "core/read/onnx/value.hpp"

namespace lutra::onnx {
namespace {

Model withoutUnusedLayers(Model model) {
    const auto bypassIdentities = [&](std::vector<Operand>& operands, const std::vector<Layer>& earlier) {
        for (Operand& operand : operands) {
            const Layer* layer = operand.constant ? nullptr : &earlier[operand.layer];
            if (as<layers::Identity>(layer) != nullptr && layer->activation.isIdentity()) {
                operand = layer->operands[0];
            }
        }
    };
    ModelBuilder builder(model.name, model.framework);
    for (Layer& layer : model.layers) {
        bypassIdentities(layer.operands, builder.model().layers);
        builder.add(std::move(layer));
    }
    bypassIdentities(model.outputs, builder.model().layers);
    for (std::string& notice : model.notices) {
        builder.notice(std::move(notice));
    }
    return std::move(builder).finish(model.outputs);
}

Model afterRule(Model model, Rule rule) {
    const Surroundings surroundings(model);
    bool hasChanged = false;
    for (Layer& layer : model.layers) {
        if (std::optional<Layer> replacement = rule(surroundings, layer)) {
            replacement->name = layer.name;
            replacement->outputShapes = layer.outputShapes;
            layer = std::move(*replacement);
            hasChanged = true;
        }
    }
    return hasChanged ? withoutUnusedLayers(std::move(model)) : std::move(model);
}

Tensor zippedTensors(const Tensor& a, const Tensor& b, const std::function<double(double, double)>& function) {
    return zipped(Value::of(a), Value::of(b), DataType::Double, function).numbers();
}

} // namespace

Surroundings::Surroundings(const Model& model) : model_(model), uses_(model.layers.size()) {
    const auto count = [&](const std::vector<Operand>& operands) {
        for (const Operand& operand : operands) {
            if (!operand.constant) {
                ++uses_[operand.layer];
            }
            if (operand.output > 0) {
                withLaterOutputs_.insert(&model.layers[operand.layer]);
            }
        }
    };
    count(model.outputs);
    for (const Layer& layer : model.layers) {
        count(layer.operands);
    }
}

const Layer* Surroundings::layerOf(const Operand& operand) const {
    return operand.constant || operand.output != 0 ? nullptr : &model_.layers[operand.layer];
}

const Layer* Surroundings::absorbable(const Operand& operand) const {
    const Layer* layer = layerOf(operand);
    return layer != nullptr && uses_[operand.layer] == 1 && layer->activation.isIdentity() ? layer : nullptr;
}

Model rewritten(Model model) {
    for (const Rule rule :
         {bypassJoin, absorbReshape, recogniseFunction, recognisePrelu, recogniseLayerNorm, absorbConstant,
          recogniseAttention, joinAffines, absorbPadding, dropUnreadStates, absorbReversal, absorbSteps}) {
        model = afterRule(std::move(model), rule);
    }
    return model;
}

bool isMerge(const Layer* layer, layers::Merge::Kind kind) {
    const auto* merge = as<layers::Merge>(layer);
    return merge != nullptr && merge->kind == kind && layer->operands.size() == 2;
}

bool isSame(const Operand& a, const Operand& b) {
    return !a.constant && !b.constant && a.layer == b.layer && a.output == b.output;
}

bool AffineForm::isProduct() const {
    return Value::of(bias).uniform() == 0.0;
}

AffineForm AffineForm::after(const AffineForm& inner) const {
    return {inner.input, zippedTensors(inner.scale, scale, std::multiplies{}),
            zippedTensors(zippedTensors(inner.bias, scale, std::multiplies{}), bias, std::plus{})};
}

std::optional<AffineForm> affineFormOf(const Surroundings& model, const Layer* layer) {
    using enum layers::Merge::Kind;
    if (const auto* affine = as<layers::Affine>(layer); affine != nullptr && layer->kind != "BatchNormalization") {
        return AffineForm{layer->operands[0], affine->scale.values, affine->bias.values};
    }
    if (!isMerge(layer, Add) && !isMerge(layer, Multiply) && !isMerge(layer, Subtract)) {
        return std::nullopt;
    }
    const int first = isMerge(layer, Subtract) ? 1 : 0;
    const Operand& input = layer->operands[first];
    const std::optional<Weights>& constant = layer->operands[1 - first].constant;
    if (!constant || constant->trained || model.shapeOf(input) != layer->outputShapes.front()) {
        return std::nullopt;
    }
    return isMerge(layer, Multiply) ? AffineForm{input, constant->values}
                                    : AffineForm{input, Tensor::scalar(first == 1 ? -1 : 1), constant->values};
}

} // namespace lutra::onnx
