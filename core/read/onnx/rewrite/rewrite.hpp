#pragma once

#include "core/model/model.hpp"
#include "core/read/onnx/graph.hpp"

#include <set>

/// Exporters spell one of the user's layers as several nodes. Rules put the layers back together.
namespace lutra::onnx {

/// A model, as a rule sees it.
class Surroundings {
public:
    explicit Surroundings(const Model& model);

    const Shape& shapeOf(const Operand& operand) const { return model_.shapeOf(operand); }
    /// The layer whose first output the operand is, or null.
    const Layer* layerOf(const Operand& operand) const;
    /// The same, if nothing else reads that layer and it has no activation, so that its reader can absorb it.
    const Layer* absorbable(const Operand& operand) const;

    /// Whether anything reads an output of this layer other than the first.
    bool readsLaterOutputs(const Layer& layer) const { return withLaterOutputs_.contains(&layer); }

private:
    const Model& model_;
    std::set<const Layer*> withLaterOutputs_;
    std::vector<int> uses_;
};

/// A layer to put in a layer's place, with the same first output, or nothing. Layers that lose their readers vanish,
/// and so does an Identity that does nothing.
using Rule = std::optional<Layer> (*)(const Surroundings& model, const Layer& layer);

/// Swish, Gelu and the like, in whichever way they were spelt.
std::optional<Layer> recogniseFunction(const Surroundings& model, const Layer& layer);
std::optional<Layer> recognisePrelu(const Surroundings& model, const Layer& layer);
std::optional<Layer> recogniseLayerNorm(const Surroundings& model, const Layer& layer);
/// Matches at the output's projection.
std::optional<Layer> recogniseAttention(const Surroundings& model, const Layer& layer);
/// A constant after a product is its bias, and those after a LayerNorm are its gamma and beta.
std::optional<Layer> absorbConstant(const Surroundings& model, const Layer& layer);
std::optional<Layer> joinAffines(const Surroundings& model, const Layer& layer);
std::optional<Layer> absorbReshape(const Surroundings& model, const Layer& layer);
/// Parts that are joined and picked again, or cut from one tensor and joined, are picked from their source.
std::optional<Layer> bypassJoin(const Surroundings& model, const Layer& layer);
std::optional<Layer> absorbPadding(const Surroundings& model, const Layer& layer);
/// A recurrent layer that reads a reversed sequence reads the sequence backwards.
std::optional<Layer> absorbReversal(const Surroundings& model, const Layer& layer);
/// Reversing the steps that a recurrent layer returns, or picking the last one.
std::optional<Layer> absorbSteps(const Surroundings& model, const Layer& layer);

std::optional<Layer> dropUnreadStates(const Surroundings& model, const Layer& layer);

/// The model after all rules.
Model rewritten(Model model);
/// Gives the layers short, unique names, after the modules or layers that their nodes came from.
void nameLayers(Model& model, const Graph& graph);

/// A layer's operation if it is of this type; null also if there is no layer.
template <typename Kind>
const Kind* as(const Layer* layer) {
    return layer == nullptr ? nullptr : std::get_if<Kind>(&layer->operation);
}

/// Whether a layer is a Merge of this kind, of two operands.
bool isMerge(const Layer* layer, layers::Merge::Kind kind);
bool isSame(const Operand& a, const Operand& b);

/// A tensor of this shape that holds each element's index, counted from `first`.
Tensor indicesOf(const Shape& shape, int first = 0);
/// Whether a layer is a Rearrange, or a Reindex that fills nothing in.
bool isMove(const Layer* layer);
/// What such a layer makes of a tensor.
Tensor moved(const Layer& layer, Tensor tensor);

/// input * scale + bias
struct AffineForm {
    Operand input;
    Tensor scale = Tensor::scalar(1);
    Tensor bias;

    bool isProduct() const;
    /// This after `inner`.
    AffineForm after(const AffineForm& inner) const;
};

/// What a layer computes, if it only applies untrained constants that do not enlarge its input.
/// A batch normalisation does not count: it stays a layer of its own.
std::optional<AffineForm> affineFormOf(const Surroundings& model, const Layer* layer);

} // namespace lutra::onnx
