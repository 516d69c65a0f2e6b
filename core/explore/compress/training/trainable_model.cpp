#include "core/explore/compress/training/trainable_model.hpp"

#include "core/base/utility.hpp"
#include "core/compile/lower/lower.hpp"
#include "core/compile/lower/model_traits.hpp"
#include "core/model/weight_slots.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace lutra::training {
namespace {

Tensor tensorOf(const Shape& shape, const std::function<double(int)>& element) {
    std::vector<double> values(elementCount(shape));
    for (int i = 0; i < sizeOf(values); ++i) {
        values[i] = element(i);
    }
    return {shape, std::move(values)};
}

double cyclic(const Tensor& tensor, int index) {
    return tensor[index % tensor.size()];
}

Tensor slotValues(const Layer& layer, std::string_view name) {
    const std::vector<WeightSlot> slots = weightSlotsOf(layer);
    return std::ranges::find(slots, name, &WeightSlot::name)->weights->values;
}

void dropQuantisersAndAddBiases(Layer& layer) {
    for (const WeightSlot& slot : weightSlotsOf(layer)) {
        if (slot.weights != nullptr) {
            putWeights(layer, slot.name, {slot.weights->withScaleApplied().values});
        } else if (slot.name == knobs::bias && kernelOf(layer) != nullptr) {
            putWeights(layer, slot.name, {Tensor::filled({kernelOf(layer)->values.shape().back()}, 0)});
        }
    }
}

void foldIntoProducer(const layers::Affine& affine, Layer& producer) {
    const Tensor kernel = slotValues(producer, "kernel");
    const Tensor bias = slotValues(producer, "bias");
    const Tensor& scale = affine.scale.values;
    const int filters = kernel.shape().back();
    putWeights(producer, "kernel", {tensorOf(kernel.shape(), [&](int i) { return kernel[i] * cyclic(scale, i); })});
    putWeights(producer, "bias", {tensorOf(bias.size() > filters ? bias.shape() : Shape{filters}, [&](int i) {
                   return cyclic(bias, i) * cyclic(scale, i) + cyclic(affine.bias.values, i);
               })});
}

void foldIntoReader(const layers::Affine& affine, Layer& dense) {
    const Tensor kernel = slotValues(dense, "kernel");
    const Tensor bias = slotValues(dense, "bias");
    const int units = kernel.shape().back();
    std::vector<double> added(units);
    for (int i = 0; i < kernel.size(); ++i) {
        added[i % units] += kernel[i] * cyclic(affine.bias.values, i / units);
    }
    putWeights(dense, "kernel",
               {tensorOf(kernel.shape(), [&](int i) { return kernel[i] * cyclic(affine.scale.values, i / units); })});
    putWeights(dense, "bias", {tensorOf(bias.size() > units ? bias.shape() : Shape{units}, [&](int i) {
                   return cyclic(bias, i) + added[i % units];
               })});
}

/// The dense layer that alone reads a normalisation along its last axis, or noLayer.
LayerId denseReaderOf(const Model& model, const ModelTraits& traits, LayerId id) {
    const auto& affine = std::get<layers::Affine>(model.layers[id].operation);
    const auto runsAlongLastAxis = [](const Tensor& values) {
        return values.size() == 1 || values.size() == values.shape().back();
    };
    const std::vector<LayerId>& readers = traits.consumersOf(id);
    const bool folds = readers.size() == 1 && model.layers[id].activation.isIdentity() &&
                       std::holds_alternative<layers::Dense>(model.layers[readers.front()].operation) &&
                       std::ranges::count(model.outputs, id, &Operand::layer) == 0 &&
                       runsAlongLastAxis(affine.scale.values) && runsAlongLastAxis(affine.bias.values);
    return folds ? readers.front() : noLayer;
}

std::set<LayerId> foldNormalisations(Model& model, const Design& base) {
    const auto isFree = [&](LayerId id) {
        return id != noLayer &&
               std::ranges::none_of(std::array{knobs::weight, knobs::bias, "scale", knobs::result},
                                    [&](const char* knob) { return base.isLocked(model.layers[id], knob); });
    };
    const ModelTraits traits(model);
    std::set<LayerId> folded;
    for (LayerId id = 0; id < sizeOf(model.layers); ++id) {
        auto* affine = std::get_if<layers::Affine>(&model.layers[id].operation);
        if (affine == nullptr || !isFree(id)) {
            continue;
        }
        if (const LayerId producer = traits.foldTarget(id); isFree(producer)) {
            foldIntoProducer(*affine, model.layers[producer]);
        } else if (const LayerId reader = denseReaderOf(model, traits, id); isFree(reader)) {
            foldIntoReader(*affine, model.layers[reader]);
        } else {
            continue;
        }
        *affine = {{Tensor::scalar(1)}, {Tensor::scalar(0)}};
        folded.insert(id);
    }
    return folded;
}

bool isTrained(const Layer& layer, const Tensor& values) {
    // What is so far below zero is a mask, which the lowering must still recognise.
    constexpr double masked = -1e4;
    const auto* merge = std::get_if<layers::Merge>(&layer.operation);
    return !std::holds_alternative<layers::Embedding>(layer.operation) &&
           (merge == nullptr || merge->kind != layers::Merge::Kind::Divide) &&
           std::ranges::min(values.values()) > masked;
}

/// Lowers the model with the number of each element, counted from `origin`, in place of its value.
Program lowerNumbered(Model model, const std::vector<TrainableModel::Slot>& slots, int origin) {
    for (const TrainableModel::Slot& slot : slots) {
        putWeights(model.layers[model.find(slot.place.layer)], slot.place.slot,
                   {tensorOf(slot.values.shape(), [&](int i) { return origin + slot.first + i; })});
    }
    return lowerExactly(model);
}

} // namespace

Function stripToLogits(Model& model, int output) {
    const std::vector<std::vector<LayerId>> consumers = model.consumers();
    LayerId id = model.outputs[output].layer;
    std::size_t readers = 0;
    while (std::holds_alternative<layers::Identity>(model.layers[id].operation) &&
           model.layers[id].activation.isIdentity() && consumers[id].size() == readers &&
           model.layers[id].operands.front().layer != noLayer) {
        id = model.layers[id].operands.front().layer;
        readers = 1;
    }
    Activation& last = model.layers[id].activation;
    const Function function = last.function;
    const bool squashes =
        function == Function::Softmax || function == Function::LogSoftmax || function == Function::Sigmoid;
    if (!squashes || last.quantiser || consumers[id].size() != readers) {
        return Function::Linear;
    }
    last = {};
    return function;
}

TrainableModel::TrainableModel(Model source, const Design& base) : model(std::move(source)) {
    std::ranges::for_each(model.layers, dropQuantisersAndAddBiases);
    folded = foldNormalisations(model, base);
    for (LayerId id = 0; id < sizeOf(model.layers); ++id) {
        for (const WeightSlot& slot : weightSlotsOf(model.layers[id])) {
            if (slot.weights != nullptr && !folded.contains(id) && isTrained(model.layers[id], slot.weights->values)) {
                const Tensor& values = slot.weights->values;
                slots.push_back({{model.layers[id].name, slot.name}, values, sizeOf(elements)});
                elements.insert(elements.end(), values.values().begin(), values.values().end());
            }
        }
    }
    // A lowering only moves and scales weights, so two numberings show where each one went.
    program = lowerNumbered(model, slots, 1);
    const Program next = lowerNumbered(model, slots, 2);
    sources.resize(program.values.size());
    for (ValueId value = 0; value < sizeOf(sources); ++value) {
        for (int i = 0; program.isConstant(value) && i < program.sizeOf(value); ++i) {
            const double number = (*program.values[value].constant)[i];
            const double rise = (*next.values.at(value).constant)[i] - number;
            const int element = rise > 0 ? static_cast<int>(std::lround(number / rise)) - 1 : -1;
            sources[value].push_back({element, element < 0 ? 1 : number / (element + 1)});
        }
    }
}

} // namespace lutra::training
