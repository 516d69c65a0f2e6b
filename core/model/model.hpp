#pragma once

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/model/layers.hpp"

#include <memory>

namespace lutra {

/// An index into Model::layers.
using LayerId = int;
inline constexpr LayerId noLayer = -1;
inline constexpr int maxLayers = 20000;

using Operation = std::variant<layers::Input, layers::Identity, layers::Dense, layers::Convolution,
                               layers::SeparableConvolution, layers::Einsum, layers::Affine, layers::LayerNorm,
                               layers::Pool, layers::Reduction, layers::Rearrange, layers::Reindex, layers::Interpolate,
                               layers::Merge, layers::Concatenate, layers::Embedding, layers::Recurrent,
                               layers::Attention, layers::Lookup, layers::TableSoftmax, layers::QuantisedAttention>;

/// One output of a layer, or a constant.
struct Operand {
    LayerId layer = noLayer;
    int output = 0;
    std::optional<Weights> constant;
};

/// One call of one of the user's layers.
struct Layer {
    /// Unique in the model. It is the user's name, qualified only where that would clash: "block/dense" for a member
    /// of a nested model, "dense#2" for the second call of a shared layer.
    std::string name;
    /// The user's word for what it is: "QDense", "Conv".
    std::string kind;
    Operation operation;
    std::vector<Operand> operands;
    /// Applied to the first output.
    Activation activation;
    /// What a reader of the graph should know, such as the order in which steps are returned.
    std::string note;

    /// The name in the file, if it is not `name`.
    std::string sourceName;
    /// Counts the calls of a shared layer from 0.
    int call = 0;
    /// The name of the layer inside a TimeDistributed.
    std::string wrappedName;

    /// The trained quantisers of its operands, as far as it has any.
    std::vector<std::optional<Quantiser>> inputQuantisers;

    /// Set by ModelBuilder.
    std::vector<Shape> outputShapes;
};

enum class Framework { Keras2, Keras3, Onnx };

/// An anomaly score that a design adds to a model; see anomaly_score.hpp.
struct AddedScore {
    /// A word of the knob `score`.
    std::string form;
    /// A layer's name; empty means the model's output.
    std::string layer;
    std::optional<double> cut;

    bool operator==(const AddedScore&) const = default;
};

/// A network as its author wrote it, with every layer after its operands. Made by ModelBuilder, then never changed.
struct Model {
    std::string name;
    Framework framework = Framework::Keras3;
    std::vector<Layer> layers;
    /// The Input layers, in the file's order.
    std::vector<LayerId> inputs;
    std::vector<Operand> outputs;
    /// Of the files that it was read from.
    Hash hash = 0;
    /// Their paths, unless a project held them.
    std::vector<std::string> sourcePaths;
    /// What the importer has to say.
    Notices notices;
    /// Both are set if the last layers are a design's: the score, and the model as its author wrote it.
    std::optional<AddedScore> score;
    std::shared_ptr<const Model> unscored;

    const Shape& shapeOf(const Operand& operand) const;
    std::vector<Shape> inputShapes() const;
    std::vector<Shape> outputShapes() const;
    /// The layer of this name, or noLayer.
    LayerId find(std::string_view layerName) const;
    /// For each layer, those that read it, once for each use.
    std::vector<std::vector<LayerId>> consumers() const;
};

} // namespace lutra
