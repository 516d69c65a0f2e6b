#include "core/model/design/own_weights.hpp"

#include "core/model/shape_inference.hpp"
#include "core/model/weight_slots.hpp"

#include <bit>

namespace lutra {
namespace {

void addTensor(Hasher& hasher, const Tensor& tensor) {
    hasher.add(toString(tensor.shape()));
    for (const double value : tensor.values()) {
        // Adding zero gives -0 the bits of 0, as which it may be read back.
        hasher.add(std::bit_cast<std::uint64_t>(value + 0.0));
    }
}

void checkStillFits(const Layer& layer, const Model& model) {
    std::vector<Shape> operands;
    for (const Operand& operand : layer.operands) {
        operands.push_back(model.shapeOf(operand));
    }
    if (inferShapes(layer, operands) != layer.outputShapes) {
        fail("they would change the shape of its output");
    }
}

} // namespace

OwnWeights::OwnWeights(const Model& model, Tensors tensors)
    : OwnWeights(weightsFingerprint(model), std::move(tensors)) {
    appliedTo(model);
}

OwnWeights::OwnWeights(Hash madeFor, Tensors tensors)
    : tensors_(std::make_shared<const Tensors>(std::move(tensors))), madeFor_(madeFor) {
    Hasher hasher;
    hasher.add(madeFor_);
    for (const auto& [place, tensor] : *tensors_) {
        addTensor(hasher.add(place.layer).add(place.slot), tensor);
    }
    hash_ = hasher.value();
}

bool OwnWeights::changes(const std::string& layer) const {
    const auto found = tensors_->lower_bound({layer, ""});
    return found != tensors_->end() && found->first.layer == layer;
}

Model OwnWeights::appliedTo(const Model& model) const {
    if (weightsFingerprint(model) != madeFor_) {
        fail("the design's weights were retrained from another model, whose weights differ from those of '{}'; use "
             "the model that was compressed, or compress this one",
             model.name);
    }
    constexpr int widestTrained = 32;
    Model retrained = model;
    for (const auto& [place, tensor] : *tensors_) {
        const LayerId id = model.find(place.layer);
        if (id == noLayer) {
            fail("the design has weights for '{}', but the model has no such layer", place.layer);
        }
        try {
            // Shapes and values are checked first, as no type holds what is not finite.
            putWeights(retrained.layers[id], place.slot, {tensor});
            checkStillFits(retrained.layers[id], retrained);
            putWeights(retrained.layers[id], place.slot, {tensor, exactTypeOf(tensor, widestTrained)});
        } catch (const Error& error) {
            fail("the design's weights do not fit layer '{}': {}", place.layer, error.what());
        }
    }
    return retrained;
}

Hash weightsFingerprint(const Model& model) {
    Hasher hasher;
    for (const Layer& layer : model.layers) {
        for (const WeightSlot& slot : weightSlotsOf(layer)) {
            if (slot.weights != nullptr) {
                addTensor(hasher.add(layer.name).add(slot.name), slot.weights->withScaleApplied().values);
            }
        }
    }
    return hasher.value();
}

} // namespace lutra
