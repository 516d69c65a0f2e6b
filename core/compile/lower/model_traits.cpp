#include "core/compile/lower/model_traits.hpp"

#include "core/base/utility.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>

namespace lutra {
namespace {

using namespace layers;

template <typename... Operations>
bool isOneOf(const Layer& layer) {
    return (std::holds_alternative<Operations>(layer.operation) || ...);
}

bool hasQuantiser(const Layer& layer) {
    const Weights* kernel = kernelOf(layer);
    const auto* recurrent = std::get_if<Recurrent>(&layer.operation);
    return layer.activation.quantiser || (kernel != nullptr && kernel->trained) ||
           (recurrent != nullptr && recurrent->directions.front().kernel.trained);
}

/// The axis of a dense or convolutional layer's output along which its filters lie.
std::optional<int> filterAxis(const Layer& layer) {
    const int last = sizeOf(layer.outputShapes.front()) - 1;
    if (const auto* convolution = std::get_if<Convolution>(&layer.operation)) {
        return convolution->channelsFirst ? last - sizeOf(convolution->window) : last;
    }
    return isOneOf<Dense>(layer) ? std::optional(last) : std::nullopt;
}

bool variesOnlyAlong(const Weights& weights, int axis, int rank) {
    const Shape& shape = weights.values.shape();
    const int own = axis - (rank - sizeOf(shape));
    return weights.values.size() == 1 || (own >= 0 && shape[own] == weights.values.size());
}

/// The number of spatial axes, if the layer has a window and its channels come before them.
std::optional<int> channelsFirstAxes(const Layer& layer) {
    const auto of = [](const auto& windowed) {
        return windowed.channelsFirst ? std::optional(sizeOf(windowed.window)) : std::nullopt;
    };
    return std::visit(Overloaded{[&](const Convolution& convolution) { return of(convolution); },
                                 [&](const SeparableConvolution& separable) { return of(separable.depthwise); },
                                 [&](const Pool& pool) { return of(pool); },
                                 [](const auto&) { return std::optional<int>(); }},
                      layer.operation);
}

} // namespace

const Weights* kernelOf(const Layer& layer) {
    return std::visit(Overloaded{[](const Dense& dense) { return &dense.kernel; },
                                 [](const Convolution& convolution) { return &convolution.kernel; },
                                 [](const SeparableConvolution& separable) { return &separable.pointwise.kernel; },
                                 [](const auto&) -> const Weights* { return nullptr; }},
                      layer.operation);
}

ModelTraits::ModelTraits(const Model& model)
    : model_(model), consumers_(model.consumers()), feedsQuantiser_(model.layers.size()),
      quantised_(std::any_of(model.layers.begin(), model.layers.end(), hasQuantiser)) {
    const auto leadsToQuantiser = [&](LayerId id) {
        const Layer& layer = model.layers[id];
        return isOneOf<Identity, Affine, Pool, Reduction, Rearrange, Reindex, Merge, Concatenate>(layer) &&
               (layer.activation.quantiser || feedsQuantiser_[id]);
    };
    for (LayerId id = sizeOf(model.layers) - 1; id >= 0; --id) {
        feedsQuantiser_[id] =
            !consumers_[id].empty() && std::all_of(consumers_[id].begin(), consumers_[id].end(), leadsToQuantiser);
    }
}

LayerId ModelTraits::foldTarget(LayerId normalisation) const {
    const auto* affine = std::get_if<Affine>(&model_.layers[normalisation].operation);
    const LayerId target = affine != nullptr ? model_.layers[normalisation].operands.front().layer : noLayer;
    if (target == noLayer || soleConsumer(target) != normalisation) {
        return noLayer;
    }
    const Layer& layer = model_.layers[target];
    const std::optional<int> axis = filterAxis(layer);
    const int rank = sizeOf(layer.outputShapes.front());
    const bool folds = axis && layer.activation.isIdentity() && !kernelOf(layer)->trained && !affine->scale.trained &&
                       variesOnlyAlong(affine->scale, *axis, rank) && variesOnlyAlong(affine->bias, *axis, rank);
    return folds ? target : noLayer;
}

LayerId ModelTraits::foldSource(LayerId layer) const {
    const LayerId consumer = soleConsumer(layer);
    return consumer != noLayer && foldTarget(consumer) == layer ? consumer : noLayer;
}

std::optional<FixedType> ModelTraits::dictatedType(LayerId input) const {
    const auto typeWantedBy = [&](const Layer& reader) -> std::optional<FixedType> {
        if (const auto* embedding = std::get_if<Embedding>(&reader.operation)) {
            const int bits = std::max(1, ceilLog2(embedding->table.values.shape().front()));
            return FixedType{bits, bits, false, Rounding::Trn, Overflow::Sat};
        }
        const Activation& activation = reader.activation;
        const auto* grid = activation.quantiser ? std::get_if<GridQuantiser>(&*activation.quantiser) : nullptr;
        if (isOneOf<Identity>(reader) && activation.function == Function::Linear && grid != nullptr && !grid->scale &&
            !grid->zeroPoint) {
            return grid->type;
        }
        return std::nullopt;
    };
    LayerId source = input;
    for (LayerId next = soleConsumer(source);
         next != noLayer && isOneOf<Rearrange, Reindex, Identity>(model_.layers[next]) &&
         model_.layers[next].activation.isIdentity();
         next = soleConsumer(source)) {
        source = next;
    }
    std::optional<FixedType> type;
    for (const LayerId reader : consumers_[source]) {
        const std::optional<FixedType> wanted = typeWantedBy(model_.layers[reader]);
        if (!wanted || (type && type != wanted)) {
            return std::nullopt;
        }
        type = wanted;
    }
    return model_.isOutput(source) ? std::nullopt : type;
}

std::vector<int> ModelTraits::portAxes(LayerId input) const {
    const int rank = sizeOf(model_.layers[input].outputShapes.front());
    for (LayerId id = input; !consumers_[id].empty();) {
        id = consumers_[id].front();
        const Layer& layer = model_.layers[id];
        if (sizeOf(layer.outputShapes.front()) != rank) {
            break;
        }
        if (const std::optional<int> spatial = channelsFirstAxes(layer)) {
            return channelsLastAxes(rank, *spatial);
        }
        if (!isOneOf<Identity, Affine, Reindex, Interpolate, Merge, Concatenate>(layer)) {
            break;
        }
    }
    return countingTo(rank);
}

LayerId ModelTraits::soleConsumer(LayerId layer) const {
    return consumers_[layer].size() == 1 && !model_.isOutput(layer) ? consumers_[layer].front() : noLayer;
}

} // namespace lutra
