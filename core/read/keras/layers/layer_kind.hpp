#pragma once

#include "core/read/keras/file/saved_layer.hpp"

namespace lutra::keras {

class LayerCall;
using Operands = std::vector<Operand>;

struct WeightRole {
    /// One that belongs to a part of the layer is under that part's attribute: "cell/kernel".
    std::string name;
    bool isTrainable = true;
    /// A file has either all of a layer's optional variables, or none.
    bool isOptional = false;
};
using WeightRoles = std::vector<WeightRole>;

/// For layers whose options are all for training.
inline constexpr std::string_view anyOptions = "*";

/// All that the importer knows about one or more classes of layer. Lists are words with a blank between them.
struct LayerKind {
    /// Keras's class names, and for an operator the names of TensorFlow's functions as "tf.math.add".
    std::string_view classNames;
    /// Adds one call of the layer to the model and returns its outputs.
    Operands (*convert)(LayerCall&) = nullptr;
    /// The options and keyword arguments that `convert` honours or that change nothing. Others must not be set.
    std::string_view options;
    /// The layer's variables, in the order in which Keras creates them.
    WeightRoles (*weights)(const SavedLayer&) = nullptr;
    /// The further options of QKeras's variants.
    std::string_view quantisers;
};
using LayerKinds = std::vector<LayerKind>;

/// Null for a model, an input, a wrapper, and a layer that is not supported.
const LayerKind* findKind(const SavedLayer& layer);

bool listsWord(std::string_view list, std::string_view word);

/// One function a family, each in the file of its name.
LayerKinds activationKinds();
LayerKinds attentionKinds();
LayerKinds hgqKinds();
LayerKinds linearKinds();
LayerKinds logicKinds();
LayerKinds mergingKinds();
LayerKinds normalisationKinds();
LayerKinds operatorKinds();
LayerKinds poolingKinds();
LayerKinds recurrentKinds();
LayerKinds reshapingKinds();
LayerKinds splittingKinds();

} // namespace lutra::keras
