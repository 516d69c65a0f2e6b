#pragma once

#include "core/model/model.hpp"

#include <set>

namespace lutra {

/// Assembles a Model, inferring shapes and refusing whatever does not fit together.
class ModelBuilder {
public:
    ModelBuilder(std::string name, Framework framework);

    /// Appends a layer and returns its first output. A name that is taken gets a number.
    /// Throws an Error that names the layer if its weights are not finite or do not fit its operands.
    Operand add(Layer layer);
    /// The layers so far.
    const Model& model() const { return model_; }
    const Shape& shapeOf(const Operand& operand) const { return model_.shapeOf(operand); }
    bool hasLayer(const std::string& name) const { return names_.contains(name); }
    /// Replaces a layer by one with the same name and output shapes, as when a bias is fused into it.
    void replace(LayerId id, Layer layer);
    void notice(std::string text);

    /// Drops the layers that no output depends on, inputs excepted. `inputs` gives their order; none means as added.
    Model finish(std::vector<Operand> outputs, std::vector<LayerId> inputs = {}) &&;

private:
    Model model_;
    std::set<std::string> names_;
};

} // namespace lutra
