#include "core/compile/lower/model_traits.hpp"

#include "core/base/one_of.hpp"
#include "core/base/utility.hpp"
#include "core/compile/lower/ports.hpp"
#include "core/compile/lower/ties.hpp"
#include "core/model/anomaly_score.hpp"
#include "core/model/shape_inference.hpp"

#include <algorithm>
#include <set>

namespace lutra {
namespace {

using namespace layers;

template <typename... Operations>
bool isOneOf(const Layer& layer) {
    return (std::holds_alternative<Operations>(layer.operation) || ...);
}

bool hasQuantiser(const Layer& layer) {
    const auto hasTrainedKernel =
        Overloaded{[&](const OneOf<Dense, Convolution, SeparableConvolution> auto&) {
                       return kernelOf(layer)->trained.has_value();
                   },
                   [](const Recurrent& recurrent) { return recurrent.directions.front().kernel.trained.has_value(); },
                   [](const OneOf<Input, Identity, layers::Einsum, Affine, LayerNorm, Pool, Reduction, Rearrange,
                                  Reindex, Interpolate, Merge, Concatenate, Embedding, Attention, Lookup, TableSoftmax,
                                  QuantisedAttention> auto&) { return false; }};
    return !isScoreLayer(layer) && (layer.activation.quantiser || std::visit(hasTrainedKernel, layer.operation));
}

/// Whether a quantiser after the layer sees the last bits of its operands, with no weights or table in between.
bool passesBitsOn(const Layer& layer) {
    return std::visit(
        Overloaded{
            [](const OneOf<Identity, Affine, Pool, Reduction, Rearrange, Reindex, Merge, Concatenate> auto&) {
                return true;
            },
            [](const OneOf<Input, Dense, Convolution, SeparableConvolution, layers::Einsum, LayerNorm, Interpolate,
                           Embedding, Recurrent, Attention, Lookup, TableSoftmax, QuantisedAttention> auto&) {
                return false;
            }},
        layer.operation);
}

/// Whether the signs of the layer's results follow from the signs of its operands.
bool passesSignsOn(const Layer& layer) {
    return std::visit(Overloaded{[](const OneOf<Identity, Rearrange, Reindex, Concatenate> auto&) { return true; },
                                 [](const Pool& pool) { return pool.kind == Pool::Kind::Max; },
                                 [](const Reduction& reduction) {
                                     return reduction.kind == Reduction::Kind::Max ||
                                            reduction.kind == Reduction::Kind::Min;
                                 },
                                 [](const OneOf<Input, Dense, Convolution, SeparableConvolution, layers::Einsum, Affine,
                                                LayerNorm, Interpolate, Merge, Embedding, Recurrent, Attention, Lookup,
                                                TableSoftmax, QuantisedAttention> auto&) { return false; }},
                      layer.operation);
}

bool onlyMoves(const Layer& layer) {
    return isOneOf<Identity, Rearrange, Reindex, Concatenate>(layer) && layer.activation.function == Function::Linear;
}

/// Whether rounding the layer's operands down comes to the same as rounding its results down.
bool commutesWithRounding(const Layer& layer) {
    const Activation& activation = layer.activation;
    const bool rectifies = activation.function == Function::Relu && activation.slope == 0 && activation.threshold == 0;
    return passesSignsOn(layer) && (activation.function == Function::Linear || (rectifies && !activation.ceiling));
}

bool passesSignsOn(const Activation& activation) {
    return activation.function == Function::Linear || activation.function == Function::Prelu ||
           (activation.function == Function::Relu && activation.threshold == 0) ||
           (activation.function == Function::Clamp && activation.offset == 0);
}

bool takesSign(const Quantiser& quantiser) {
    const auto isAtZero = [](const StepQuantiser::Edge& edge) { return edge.at == 0 && !edge.each; };
    return std::visit(
        Overloaded{
            [](const OneOf<GridQuantiser, ElementTypes, AffineQuantiser, RoundingQuantiser> auto&) { return false; },
            [&](const StepQuantiser& steps) { return std::ranges::all_of(steps.edges, isAtZero); }},
        quantiser);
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

/// Whether the layer hands on each value as it is, and in the same order.
bool keepsValuesAndOrder(const Layer& layer) {
    const auto* rearrange = std::get_if<Rearrange>(&layer.operation);
    return (isOneOf<Identity>(layer) || (rearrange != nullptr && rearrange->axes.empty())) &&
           layer.activation.isIdentity() && layer.inputQuantisers.empty();
}

/// Whether some of the layer's products are of padding, which a normalisation before it never saw.
bool readsPadding(const Layer& layer) {
    const auto* convolution = std::get_if<Convolution>(&layer.operation);
    const auto pads = [](const WindowAxis& axis) { return axis.padBefore != 0 || axis.padAfter != 0; };
    return convolution != nullptr && (convolution->transposed || std::ranges::any_of(convolution->window, pads));
}

/// The number of spatial axes, if the layer has a window and its channels come before them.
std::optional<int> channelsFirstAxes(const Layer& layer) {
    const auto of = [](const auto& windowed) {
        return windowed.channelsFirst ? std::optional(sizeOf(windowed.window)) : std::nullopt;
    };
    return std::visit(
        Overloaded{[&](const Convolution& convolution) { return of(convolution); },
                   [&](const SeparableConvolution& separable) { return of(separable.depthwise); },
                   [&](const Pool& pool) { return of(pool); },
                   [](const OneOf<Input, Identity, Dense, layers::Einsum, Affine, LayerNorm, Reduction, Rearrange,
                                  Reindex, Interpolate, Merge, Concatenate, Embedding, Recurrent, Attention, Lookup,
                                  TableSoftmax, QuantisedAttention> auto&) { return std::optional<int>(); }},
        layer.operation);
}

} // namespace

const Weights* kernelOf(const Layer& layer) {
    return std::visit(
        Overloaded{[](const Dense& dense) { return &dense.kernel; },
                   [](const Convolution& convolution) { return &convolution.kernel; },
                   [](const SeparableConvolution& separable) { return &separable.pointwise.kernel; },
                   [](const OneOf<Input, Identity, layers::Einsum, Affine, LayerNorm, Pool, Reduction, Rearrange,
                                  Reindex, Interpolate, Merge, Concatenate, Embedding, Recurrent, Attention, Lookup,
                                  TableSoftmax, QuantisedAttention> auto&) -> const Weights* { return nullptr; }},
        layer.operation);
}

const GridQuantiser* gridOf(const Activation& activation) {
    return activation.quantiser ? std::get_if<GridQuantiser>(&*activation.quantiser) : nullptr;
}

ModelTraits::ModelTraits(const Model& model)
    : model_(model), consumers_(model.consumers()), isOutput_(model.layers.size()),
      feedsQuantiser_(model.layers.size()), endsInSign_(model.layers.size()),
      tieFractions_(lowering::tieFractions(model)),
      learnedWidths_(std::ranges::any_of(model.layers, lutra::hasLearnedWidths)),
      quantised_(learnedWidths_ || std::ranges::any_of(model.layers, hasQuantiser)) {
    for (const Operand& output : model.outputs) {
        isOutput_[output.layer] = true;
    }
    const auto leadsToQuantiser = [&](LayerId id) {
        const Layer& reader = model.layers[id];
        return !quantisersReading(reader, 0).empty() ||
               (passesBitsOn(reader) && !isScoreLayer(reader) && (reader.activation.quantiser || feedsQuantiser_[id]));
    };
    const auto leadsToSign = [&](LayerId id) { return passesSignsOn(model.layers[id]) && endsInSign_[id]; };
    for (LayerId id = sizeOf(model.layers) - 1; id >= 0; --id) {
        feedsQuantiser_[id] = !consumers_[id].empty() && std::ranges::all_of(consumers_[id], leadsToQuantiser);
        const Activation& activation = model.layers[id].activation;
        endsInSign_[id] = passesSignsOn(activation) &&
                          (activation.quantiser ? takesSign(*activation.quantiser)
                                                : !isOutput_[id] && std::ranges::all_of(consumers_[id], leadsToSign));
    }
}

bool ModelTraits::feedsSign(LayerId layer) const {
    return endsInSign_[layer] && isOneOf<Dense, Convolution, Affine, LayerNorm>(model_.layers[layer]);
}

const GridQuantiser* ModelTraits::gridAfter(LayerId layer) const {
    const LayerId next = soleConsumer(layer);
    // These two have activations inside them, which the next layer does not read.
    if (next == noLayer || isOneOf<SeparableConvolution, Recurrent>(model_.layers[layer])) {
        return nullptr;
    }
    const Layer& reader = model_.layers[next];
    return isOneOf<Identity>(reader) && reader.activation.function == Function::Linear ? gridOf(reader.activation)
                                                                                       : nullptr;
}

std::optional<Resolution> ModelTraits::resolutionAhead(LayerId layer) const {
    const std::vector<Quantiser> ahead =
        learnedWidths_ ? quantisersAhead(layer, commutesWithRounding) : std::vector<Quantiser>();
    std::optional<Resolution> all = ahead.empty() ? std::nullopt : resolutionOf(ahead.front());
    for (const Quantiser& quantiser : ahead) {
        all = finerOf(all, resolutionOf(quantiser));
    }
    return all;
}

std::vector<Quantiser> ModelTraits::quantisersAhead(LayerId layer, bool (*passesOn)(const Layer&)) const {
    std::vector<Quantiser> found;
    // Readers come after what they read, so the set grows only beyond the one in hand.
    std::set<LayerId> sources{layer};
    for (const LayerId source : sources) {
        if (isOutput_[source]) {
            return {};
        }
        for (const LayerId id : std::set(consumers_[source].begin(), consumers_[source].end())) {
            const Layer& reader = model_.layers[id];
            for (int operand = 0; operand < sizeOf(reader.operands); ++operand) {
                if (reader.operands[operand].layer != source) {
                    continue;
                }
                if (std::vector<Quantiser> own = quantisersReading(reader, operand); !own.empty()) {
                    std::ranges::move(own, std::back_inserter(found));
                } else if (!passesOn(reader)) {
                    return {};
                } else if (reader.activation.quantiser) {
                    found.push_back(*reader.activation.quantiser);
                } else {
                    sources.insert(id);
                }
            }
        }
    }
    return found;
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
    const bool folds = axis && model_.layers[normalisation].inputQuantisers.empty() && layer.activation.isIdentity() &&
                       !kernelOf(layer)->trained && !affine->scale.trained &&
                       variesOnlyAlong(affine->scale, *axis, rank) && variesOnlyAlong(affine->bias, *axis, rank);
    return folds ? target : noLayer;
}

LayerId ModelTraits::foldSource(LayerId layer) const {
    const LayerId consumer = soleConsumer(layer);
    return consumer != noLayer && foldTarget(consumer) == layer ? consumer : noLayer;
}

LayerId ModelTraits::nextFoldTarget(LayerId normalisation) const {
    const Layer& own = model_.layers[normalisation];
    const auto* affine = std::get_if<Affine>(&own.operation);
    if (affine == nullptr || affine->scale.trained || !own.activation.isIdentity() || !own.inputQuantisers.empty()) {
        return noLayer;
    }
    LayerId target = soleConsumer(normalisation);
    while (target != noLayer && keepsValuesAndOrder(model_.layers[target])) {
        target = soleConsumer(target);
    }
    if (target == noLayer) {
        return noLayer;
    }
    const Layer& layer = model_.layers[target];
    const std::optional<int> axis = filterAxis(layer);
    if (!axis || kernelOf(layer)->trained || !layer.inputQuantisers.empty() || readsPadding(layer)) {
        return noLayer;
    }
    const Shape& read = model_.shapeOf(layer.operands.front());
    const bool isAlongChannels = read == own.outputShapes.front() &&
                                 variesOnlyAlong(affine->scale, *axis, sizeOf(read)) &&
                                 variesOnlyAlong(affine->bias, *axis, sizeOf(read));
    return isAlongChannels || read[*axis] == elementCount(read) ? target : noLayer;
}

LayerId ModelTraits::normalisationBefore(LayerId layer) const {
    const auto before = [&](LayerId id) {
        const std::vector<Operand>& operands = model_.layers[id].operands;
        return operands.empty() ? noLayer : operands.front().layer;
    };
    LayerId source = before(layer);
    while (source != noLayer && keepsValuesAndOrder(model_.layers[source])) {
        source = before(source);
    }
    return source != noLayer && nextFoldTarget(source) != noLayer ? source : noLayer;
}

std::optional<FixedType> ModelTraits::dictatedType(LayerId input) const {
    if (const std::optional<FixedType>& declared = std::get<Input>(model_.layers[input].operation).declared) {
        return declared;
    }
    std::vector<ElementTypes> casts;
    const std::vector<Quantiser> ahead = quantisersAhead(input, onlyMoves);
    for (const Quantiser& quantiser : ahead) {
        if (const ElementTypes* types = unscaledTypesOf(quantiser)) {
            casts.push_back(*types);
        }
    }
    if (!casts.empty() && casts.size() == ahead.size()) {
        return portTypeFor(casts);
    }
    const auto typeWantedBy = [&](const Layer& reader) -> std::optional<FixedType> {
        if (const auto* embedding = std::get_if<Embedding>(&reader.operation)) {
            const int bits = std::max(1, ceilLog2(embedding->table.values.shape().front()));
            return FixedType{bits, bits, false, Rounding::Trn, Overflow::Sat};
        }
        const Activation& activation = reader.activation;
        const auto* grid = gridOf(activation);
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
    return isOutput_[source] ? std::nullopt : type;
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
    return consumers_[layer].size() == 1 && !isOutput_[layer] ? consumers_[layer].front() : noLayer;
}

} // namespace lutra
