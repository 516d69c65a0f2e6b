#pragma once

#include "core/model/model_builder.hpp"
#include "core/read/keras/layers/layer_kind.hpp"

#include <functional>

namespace lutra::keras {

struct Argument {
    /// Empty for a positional argument.
    std::string keyword;
    /// Null if the argument is made of tensors.
    Value value;
    Operands tensors;
};

/// The argument with this keyword, else the one at this position, else an empty one.
const Argument& findArgument(const std::vector<Argument>& arguments, int position, std::string_view keyword);

void appendNote(std::string& note, std::string_view sentence);

/// One call of one layer, as its converter sees it.
class LayerCall {
public:
    /// `repeats` counts the TimeDistributed wrappers around the layer; `label` holds its names and note.
    LayerCall(const SavedLayer& layer, const std::vector<Argument>& arguments, int repeats, Layer label,
              ModelBuilder& builder);

    const SavedLayer& layer() const { return layer_; }
    Framework framework() const { return builder_.model().framework; }
    Value option(std::string_view key) const { return layer_.options[key]; }
    const Argument& argument(int position, std::string_view keyword) const;
    /// An operator's parameter, which Keras 2 saves as an argument and Keras 3 as an option.
    Value parameter(int position, std::string_view keyword) const;
    /// The layer's built-in activation.
    Activation activation() const;

    /// The tensors of the first argument; there is at least one.
    const Operands& inputs() const;
    /// The only tensor of the first argument.
    Operand input() const;
    Shape shapeOf(const Operand& operand) const { return builder_.shapeOf(operand); }
    Shape inputShape() const { return shapeOf(input()); }

    /// The number of leading axes that the layer does not see, because it is applied to each of their positions.
    int repeats() const { return repeats_; }
    /// The axis of a sample of this rank that Keras, which counts the batch axis, calls `kerasAxis`.
    int axis(int kerasAxis, int rank) const;
    /// The input's axes that an option names, ascending.
    std::vector<int> axes(const Value& kerasAxes) const;

    /// The number of spatial axes that the class name states: 2 for Conv2D.
    int spatialRank() const;
    bool channelsFirst() const;
    /// The input's first spatial axis. Throws an Error unless the input has the spatial axes and one of channels.
    int firstSpatialAxis() const;
    int channelAxis() const;
    /// A window on the input's spatial axes, padded as the option "padding" says.
    Window window(const Shape& sizes, const Shape& strides, const Shape& dilations) const;

    void note(std::string_view sentence) { appendNote(label_.note, sentence); }
    void notice(std::string text) { builder_.notice(std::move(text)); }
    /// Adds the layer and returns its outputs. Without operands it takes the input.
    Operands add(Operation operation, Activation activation = {}, Operands operands = {});
    /// Changes the layer that has these outputs, and returns them.
    Operands amend(Operands outputs, const std::function<void(Layer&)>& change);
    /// The same call, as if it were made to another layer.
    LayerCall of(const SavedLayer& other) const { return {other, arguments_, repeats_, label_, builder_}; }
    /// Adds a step ahead of a layer that takes several, under the name "LAYER/STEP".
    Operand addStep(std::string_view step, Operation operation, Operands operands, Activation activation = {});
    /// Adds the layer as a gated linear unit: the first half of an axis times the sigmoid of the second.
    Operands addGated(const Operand& both, int axis);
    /// A step that picks positions along one axis.
    Operand addPart(std::string_view step, const Operand& whole, int axis, int first, int end,
                    Activation activation = {});
    /// An operator's arguments, by position or keyword, which broadcast together. Any but one may be constants.
    Operands operands(const std::vector<std::string_view>& keywords) const;

private:
    Operands addLayer(Operation operation, Activation activation, Operands operands);
    Operand constantOperand(const Value& value, int rank) const;

    const SavedLayer& layer_;
    const std::vector<Argument>& arguments_;
    int repeats_;
    Layer label_;
    ModelBuilder& builder_;
};

} // namespace lutra::keras
