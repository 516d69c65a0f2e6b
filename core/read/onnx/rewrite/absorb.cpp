#include "core/read/onnx/order.hpp"
#include "core/read/onnx/rewrite/rewrite.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

/// Rules that make one layer of two neighbours.
namespace lutra::onnx {
namespace {

using namespace layers;

/// Fills an empty place; whether it was empty.
bool fill(std::optional<Weights>& place, const Weights& weights) {
    if (place) {
        return false;
    }
    place = weights;
    return true;
}

bool takeBias(Convolution& convolution, Weights bias) {
    const int filters = convolution.kernel.values.shape().back();
    Shape perFilter(convolution.window.size() + 1, 1);
    perFilter.front() = filters;
    if (bias.values.size() > 1 && bias.values.shape() != perFilter) {
        return false;
    }
    bias.values = bias.values.reshaped({bias.values.size()}).broadcastTo({filters});
    return fill(convolution.bias, bias);
}

bool takeAddend(Operation& operation, const Weights& addend) {
    return std::visit(Overloaded{[&](Dense& dense) { return fill(dense.bias, addend); },
                                 [&](Einsum& einsum) { return fill(einsum.bias, addend); },
                                 [&](Convolution& convolution) { return takeBias(convolution, addend); },
                                 [&](LayerNorm& norm) { return fill(norm.beta, addend); }, [](auto&) { return false; }},
                      operation);
}

bool takeFactor(Operation& operation, const Weights& factor) {
    auto* norm = std::get_if<LayerNorm>(&operation);
    return norm != nullptr && !norm->beta && fill(norm->gamma, factor);
}

/// Adds to a window's pads those that a list of positions stands for; whether it stands for padding at all.
bool takePadding(WindowAxis& axis, const std::vector<int>& positions, int length) {
    const int before = static_cast<int>(std::ranges::find(positions, 0) - positions.begin());
    std::vector<int> padded = countingTo(length);
    padded.insert(padded.begin(), before, -1);
    padded.resize(std::max(padded.size(), positions.size()), -1);
    axis.padBefore += before;
    axis.padAfter += sizeOf(padded) - length - before;
    return positions == padded;
}

/// The steps that a layer picks from a sequence (steps, features), if that is all that it does.
std::optional<std::vector<int>> stepsPickedBy(const Layer* layer) {
    const auto* reindex = as<Reindex>(layer);
    const bool picksSteps = reindex != nullptr && reindex->positions.size() == 2 && reindex->positions[1].empty();
    return picksSteps ? std::optional(reindex->positions[0]) : std::nullopt;
}

bool reversesSteps(const Surroundings& model, const Layer* layer) {
    std::optional<std::vector<int>> steps = stepsPickedBy(layer);
    if (!steps || layer->outputShapes[0] != model.shapeOf(layer->operands[0])) {
        return false;
    }
    std::ranges::reverse(*steps);
    return *steps == countingTo(layer->outputShapes[0][0]);
}

/// A copy of a recurrent layer, if it has one direction.
std::optional<Layer> oneWay(const Layer* layer) {
    const auto* recurrent = as<Recurrent>(layer);
    return recurrent != nullptr && recurrent->directions.size() == 1 ? std::optional(*layer) : std::nullopt;
}

} // namespace

std::optional<Layer> absorbConstant(const Surroundings& model, const Layer& layer) {
    const bool adds = isMerge(&layer, Merge::Kind::Add);
    if ((!adds && !isMerge(&layer, Merge::Kind::Multiply)) || !layer.operands[1].constant) {
        return std::nullopt;
    }
    const Layer* before = model.absorbable(layer.operands[0]);
    if (before == nullptr || before->outputShapes != layer.outputShapes) {
        return std::nullopt;
    }
    Layer joined = *before;
    const Weights& constant = *layer.operands[1].constant;
    const bool isTaken = adds ? takeAddend(joined.operation, constant) : takeFactor(joined.operation, constant);
    return isTaken ? std::optional(joined) : std::nullopt;
}

std::optional<Layer> joinAffines(const Surroundings& model, const Layer& layer) {
    const std::optional<AffineForm> outer = affineFormOf(model, &layer);
    const std::optional<AffineForm> inner = outer ? affineFormOf(model, model.absorbable(outer->input)) : std::nullopt;
    if (!inner) {
        return std::nullopt;
    }
    const AffineForm both = outer->after(*inner);
    return Layer{.kind = "Scale",
                 .operation = Affine{{both.scale}, {both.bias}},
                 .operands = {both.input},
                 .sourceName = layer.sourceName};
}

std::optional<Layer> absorbReshape(const Surroundings& model, const Layer& layer) {
    const auto* reshape = as<Rearrange>(&layer);
    const Layer* before = reshape != nullptr && reshape->axes.empty() ? model.absorbable(layer.operands[0]) : nullptr;
    if (before == nullptr) {
        return std::nullopt;
    }
    Layer joined = *before;
    if (auto* reindex = std::get_if<Reindex>(&joined.operation)) {
        reindex->shape = reshape->shape;
    } else if (auto* rearrange = std::get_if<Rearrange>(&joined.operation)) {
        rearrange->shape = reshape->shape;
    } else if (auto* reduction = std::get_if<Reduction>(&joined.operation)) {
        reduction->keepsAxes = false;
    } else {
        return std::nullopt;
    }
    const bool fits = inferShapes(joined, {model.shapeOf(joined.operands[0])}) == layer.outputShapes;
    return fits ? std::optional(joined) : std::nullopt;
}

std::optional<Layer> absorbPadding(const Surroundings& model, const Layer& layer) {
    const Layer* before = as<Convolution>(&layer) != nullptr ? model.absorbable(layer.operands[0]) : nullptr;
    const auto* pad = as<Reindex>(before);
    if (pad == nullptr || pad->fill != 0 || pad->shape || as<Convolution>(&layer)->transposed) {
        return std::nullopt;
    }
    Layer joined = layer;
    joined.operands = before->operands;
    Window& window = std::get<Convolution>(joined.operation).window;
    const Shape& shape = model.shapeOf(joined.operands[0]);
    const int firstSpatial = sizeOf(shape) - sizeOf(window);
    for (int axis = 0; axis < sizeOf(shape); ++axis) {
        if (!pad->positions[axis].empty() &&
            (axis < firstSpatial || !takePadding(window[axis - firstSpatial], pad->positions[axis], shape[axis]))) {
            return std::nullopt;
        }
    }
    return joined;
}

std::optional<Layer> dropUnreadStates(const Surroundings& model, const Layer& layer) {
    if (as<Recurrent>(&layer) == nullptr || !as<Recurrent>(&layer)->returnsState || model.readsLaterOutputs(layer)) {
        return std::nullopt;
    }
    Layer plain = layer;
    std::get<Recurrent>(plain.operation).returnsState = false;
    return plain;
}

std::optional<Layer> absorbReversal(const Surroundings& model, const Layer& layer) {
    std::optional<Layer> joined = oneWay(&layer);
    if (!joined || !reversesSteps(model, model.absorbable(layer.operands[0]))) {
        return std::nullopt;
    }
    joined->operands[0] = model.layerOf(layer.operands[0])->operands[0];
    bool& readsBackwards = std::get<Recurrent>(joined->operation).directions[0].readsBackwards;
    readsBackwards = !readsBackwards;
    return joined;
}

std::optional<Layer> absorbSteps(const Surroundings& model, const Layer& layer) {
    const std::optional<std::vector<int>> steps = stepsPickedBy(&layer);
    std::optional<Layer> joined = steps ? oneWay(model.absorbable(layer.operands[0])) : std::nullopt;
    if (!joined) {
        return std::nullopt;
    }
    auto& recurrent = std::get<Recurrent>(joined->operation);
    bool& writesBackwards = recurrent.directions[0].writesBackwards;
    const Shape& sequence = model.shapeOf(layer.operands[0]);
    if (reversesSteps(model, &layer)) {
        writesBackwards = !writesBackwards;
    } else if (*steps == std::vector{writesBackwards ? 0 : sequence[0] - 1} && layer.outputShapes[0].size() == 1) {
        recurrent.returnsSequences = false;
    } else {
        return std::nullopt;
    }
    recurrent.returnsState = false;
    return joined;
}

} // namespace lutra::onnx
