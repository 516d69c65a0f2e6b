#pragma once

#include "core/compile/lower/resolution.hpp"

namespace lutra {

/// What a layer's neighbours mean for its lowering.
class ModelTraits {
public:
    explicit ModelTraits(const Model& model);

    /// The model was trained with quantisers.
    bool isQuantised() const { return quantised_; }
    /// Its widths were learned element by element. Such a model loses no bits but in its quantisers.
    bool hasLearnedWidths() const { return learnedWidths_; }
    /// All that the layer passes on reaches a trained quantiser before any other weights do.
    bool feedsQuantiser(LayerId layer) const { return feedsQuantiser_[layer]; }
    /// The layer is one sum of products, or one scaling, and nothing but the signs of its results is ever used.
    bool feedsSign(LayerId layer) const;
    /// The grid of the quantiser that alone reads the layer's activation, or null.
    const GridQuantiser* gridAfter(LayerId layer) const;
    /// What serves all readers of the layer's results, if those are quantisers with learned widths.
    std::optional<Resolution> resolutionAhead(LayerId layer) const;
    /// See tieFractions.
    std::optional<int> tieFraction(LayerId layer) const { return tieFractions_[layer]; }
    const std::vector<LayerId>& consumersOf(LayerId layer) const { return consumers_[layer]; }
    /// The dense or convolutional layer that this normalisation can be folded into, or noLayer.
    LayerId foldTarget(LayerId normalisation) const;
    /// The normalisation that can be folded into this layer, or noLayer.
    LayerId foldSource(LayerId layer) const;
    /// The dense or convolutional layer after this normalisation that it can be folded into, or noLayer. Dropout and
    /// flattening may lie between the two.
    LayerId nextFoldTarget(LayerId normalisation) const;
    /// The normalisation whose results this layer passes on unchanged or, with its weights, can take in; or noLayer.
    LayerId normalisationBefore(LayerId layer) const;
    /// The type that an input's readers dictate: that of their quantiser, or of an index into their embeddings.
    std::optional<FixedType> dictatedType(LayerId input) const;
    /// The order in which to store an input's axes, so that the first layer with a window finds channels last.
    std::vector<int> portAxes(LayerId input) const;

private:
    LayerId soleConsumer(LayerId layer) const;
    /// The quantisers that read the layer's results, be it through layers that pass them on. None if anything else
    /// does.
    std::vector<Quantiser> quantisersAhead(LayerId layer, bool (*passesOn)(const Layer&)) const;

    const Model& model_;
    std::vector<std::vector<LayerId>> consumers_;
    std::vector<bool> isOutput_;
    std::vector<bool> feedsQuantiser_;
    /// Only the signs of what enters the layer's activation matter.
    std::vector<bool> endsInSign_;
    std::vector<std::optional<int>> tieFractions_;
    bool learnedWidths_ = false;
    bool quantised_ = false;
};

/// The kernel of a dense or convolutional layer (a separable one's pointwise kernel), or null.
const Weights* kernelOf(const Layer& layer);
/// An activation's quantiser if it is a grid, or null.
const GridQuantiser* gridOf(const Activation& activation);

} // namespace lutra
