#pragma once

#include "core/model/design/setting.hpp"
#include "core/model/model.hpp"

namespace lutra {

/// One of the types that hls4ml lets a config set on a layer.
struct Hls4mlVariable {
    /// What hls4ml makes of `auto`.
    enum class Inference { ModelDefault, Growth };

    /// Its key under Precision.
    std::string name;
    /// Empty if it has no effect on the numbers.
    std::string knob;
    Inference inference = Inference::ModelDefault;
};

/// One of hls4ml's layers. It splits the user's: `dense` becomes `dense`, `dense_alpha` and `dense_relu`.
struct Hls4mlLayer {
    enum class Role {
        Main,
        Activation,
        /// A cast that hls4ml drops where it changes nothing.
        Linear,
        /// The scale of a quantiser.
        Alpha,
        /// A half of a separable convolution, whose settings only repeat those of the whole.
        Copy,
    };

    std::string name;
    /// Its key under LayerType.
    std::string className;
    Role role = Role::Main;
    LayerId layer = noLayer;
    /// What the ids of its knobs begin with.
    std::string prefix;
    std::vector<Hls4mlVariable> variables;
    /// Other names that configs use for it, depending on how the model was loaded.
    std::vector<std::string> aliases;
    /// False for one that hls4ml makes from other versions of Keras only, or drops.
    bool exists = true;

    const Hls4mlVariable* find(std::string_view variable) const;
};

/// The names are generated from the model, and never parsed: a user's own layer may be called `fc1_relu`.
std::vector<Hls4mlLayer> hls4mlLayers(const Model& model);
/// By name, then by alias, and then ignoring case as hls4ml does. Null if there is none.
const Hls4mlLayer* findHls4mlLayer(const std::vector<Hls4mlLayer>& layers, std::string_view name);

} // namespace lutra
