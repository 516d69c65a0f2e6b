#pragma once

#include "core/model/model.hpp"
#include "core/read/keras/file/value.hpp"

#include <map>

namespace lutra::keras {

/// One output of one call of a member of the same model.
struct TensorSource {
    int member = 0;
    int node = 0;
    int output = 0;
};

struct SavedArgument {
    /// Empty for a positional argument.
    std::string keyword;
    /// Null if the argument is made of tensors.
    Value value;
    std::vector<TensorSource> sources;
};

/// One call of a layer.
using SavedNode = std::vector<SavedArgument>;

/// A layer or a model as the file describes it, in one form for every vintage. A Sequential becomes a graph.
struct SavedLayer {
    enum class Form { Plain, Input, Model, TimeDistributed, Pruned };

    Form form = Form::Plain;
    std::string className;
    std::string name;
    Value options;
    /// The members of a model, the layer in a wrapper, the two halves of a Bidirectional, the cell of an RNN, or a
    /// PReLU that is the layer's activation.
    std::vector<SavedLayer> inner;
    /// Where a .keras file keeps this layer's weights, relative to its parent's: "layers/dense_1", "forward_layer".
    std::string attribute;

    /// Its calls by the model that it is a member of.
    std::vector<SavedNode> nodes;
    /// Whether an output of that model depends on it; one that only feeds a loss does not count.
    bool isUsed = true;

    /// A model's.
    std::vector<TensorSource> inputs;
    std::vector<TensorSource> outputs;

    /// An input's shape, with the batch axis, and its element type.
    Value batchShape;
    Value dataType;

    /// By role, such as "kernel". Filled by loadWeights.
    std::map<std::string, Tensor> weights;

    bool hasWeight(const std::string& role) const { return weights.contains(role); }
    /// Throws an Error if the weight has another shape than the configuration calls for.
    Tensor weight(const std::string& role, const Shape& expected) const;
    const Tensor& weight(const std::string& role) const;
    /// Whether it is QKeras's variant of a layer.
    bool isQuantised() const { return className.starts_with('Q'); }
};

/// Reads the configuration of a Sequential or Functional model, without judging its layers.
SavedLayer readArchitecture(const Value& model, Framework framework);

/// The class that a serialised object names. That of a user's own class keeps its package: "Custom>Dense".
std::string classNameOf(const Value& object);
std::string withoutPackage(const std::string& className);

} // namespace lutra::keras
