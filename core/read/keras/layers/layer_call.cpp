#include "core/read/keras/layers/layer_call.hpp"

#include "core/base/utility.hpp"
#include "core/read/keras/activations.hpp"

#include <algorithm>

namespace lutra::keras {

const Argument& findArgument(const std::vector<Argument>& arguments, int position, std::string_view keyword) {
    static const Argument absent;
    if (const auto named = std::ranges::find(arguments, keyword, &Argument::keyword); named != arguments.end()) {
        return *named;
    }
    return position < sizeOf(arguments) && arguments[position].keyword.empty() ? arguments[position] : absent;
}

void appendNote(std::string& note, std::string_view sentence) {
    note += note.empty() ? "" : " ";
    note += sentence;
}

LayerCall::LayerCall(const SavedLayer& layer, const std::vector<Argument>& arguments, int repeats, Layer label,
                     ModelBuilder& builder)
    : layer_(layer), arguments_(arguments), repeats_(repeats), label_(std::move(label)), builder_(builder) {
    if (const Value function = option("function"); function.isText()) {
        label_.kind = function.text().substr(function.text().rfind('.') + 1);
    }
    if (repeats > 0 && sizeOf(shapeOf(inputs().front())) < repeats) {
        fail("TimeDistributed needs an input with an axis of steps");
    }
}

const Argument& LayerCall::argument(int position, std::string_view keyword) const {
    return findArgument(arguments_, position, keyword);
}

Value LayerCall::parameter(int position, std::string_view keyword) const {
    const Argument& given = argument(position, keyword);
    if (!given.tensors.empty()) {
        fail("its argument '{}' is computed by another layer, and must be a constant", keyword);
    }
    return given.value.orElse(option(keyword));
}

Activation LayerCall::activation() const {
    return isGated(layer_) ? Activation() : readActivation(layer_, "activation", framework());
}

const Operands& LayerCall::inputs() const {
    const Operands& tensors = argument(0, "inputs").tensors;
    if (tensors.empty()) {
        fail("it is called without an input");
    }
    return tensors;
}

Operand LayerCall::input() const {
    if (inputs().size() != 1) {
        fail("it takes one input, not {}", inputs().size());
    }
    return inputs().front();
}

int LayerCall::axis(int kerasAxis, int rank) const {
    const int own = kerasAxis < 0 ? rank + kerasAxis : repeats_ + kerasAxis - 1;
    if (own == repeats_ - 1) {
        fail("it acts on the batch axis, so one sample's result would depend on other samples");
    }
    if (own < repeats_ || own >= rank) {
        fail("it names axis {}, which its input does not have", kerasAxis);
    }
    return own;
}

std::vector<int> LayerCall::axes(const Value& kerasAxes) const {
    const int rank = sizeOf(inputShape());
    std::set<int> ascending;
    for (const int kerasAxis : kerasAxes.integers()) {
        ascending.insert(axis(kerasAxis, rank));
    }
    return {ascending.begin(), ascending.end()};
}

int LayerCall::spatialRank() const {
    const std::size_t digit = layer_.className.find_first_of("123");
    return digit == std::string::npos ? 2 : layer_.className[digit] - '0';
}

bool LayerCall::channelsFirst() const {
    const std::string format = option("data_format").text("channels_last");
    if (format != "channels_first" && format != "channels_last") {
        option("data_format").failExpecting("channels_first or channels_last");
    }
    return format == "channels_first";
}

int LayerCall::firstSpatialAxis() const {
    const int outer = sizeOf(inputShape()) - spatialRank() - 1;
    if (outer < repeats_) {
        fail("it needs an input with {} spatial axes and one of channels, not {}", spatialRank(),
             toString(inputShape()));
    }
    return outer + (channelsFirst() ? 1 : 0);
}

int LayerCall::channelAxis() const {
    return firstSpatialAxis() + (channelsFirst() ? -1 : spatialRank());
}

Window LayerCall::window(const Shape& sizes, const Shape& strides, const Shape& dilations) const {
    const std::string padding = option("padding").text("valid");
    Window result;
    for (int i = 0; i < sizeOf(sizes); ++i) {
        WindowAxis windowAxis{sizes[i], strides[i], dilations[i]};
        // Keeps the span within an int.
        elementCount({sizes[i], dilations[i]});
        if (padding == "same") {
            windowAxis = windowAxis.paddedSame(inputShape()[firstSpatialAxis() + i]);
        } else if (padding == "causal") {
            windowAxis.padBefore = windowAxis.span() - 1;
        } else if (padding != "valid") {
            option("padding").failExpecting("valid, same or causal");
        }
        result.push_back(windowAxis);
    }
    return result;
}

/// Without the batch axis, if it has one of length 1.
Operand LayerCall::constantOperand(const Value& value, int rank) const {
    Tensor tensor = value.tensor();
    if (tensor.rank() > rank - repeats_) {
        if (tensor.rank() > rank - repeats_ + 1 || tensor.shape().front() != 1) {
            fail("its constant of shape {} reaches into the batch axis", toString(tensor.shape()));
        }
        tensor = tensor.reshaped({tensor.shape().begin() + 1, tensor.shape().end()});
    }
    return {.constant = Weights{tensor}};
}

Operands LayerCall::operands(const std::vector<std::string_view>& keywords) const {
    std::set<int> ranks;
    for (int position = 0; position < sizeOf(keywords); ++position) {
        const Argument& given = argument(position, keywords[position]);
        if (given.tensors.size() + (given.value.isNull() ? 0 : 1) != 1) {
            fail("it needs {} operands", keywords.size());
        }
        if (!given.tensors.empty()) {
            ranks.insert(sizeOf(shapeOf(given.tensors.front())));
        }
    }
    if (ranks.size() != 1) {
        fail("its operands differ in rank, so it would broadcast along the batch axis or the steps");
    }
    Operands result;
    for (int position = 0; position < sizeOf(keywords); ++position) {
        const Argument& given = argument(position, keywords[position]);
        result.push_back(given.tensors.empty() ? constantOperand(given.value, *ranks.begin()) : given.tensors.front());
    }
    return result;
}

Operands LayerCall::add(Operation operation, Activation activation, Operands operands) {
    operands = operands.empty() ? Operands{input()} : std::move(operands);
    if (!isGated(layer_)) {
        return addLayer(std::move(operation), std::move(activation), std::move(operands));
    }
    const Operand both = addStep("linear", std::move(operation), std::move(operands));
    return addGated(both, axis(-1, sizeOf(shapeOf(both))));
}

Operand LayerCall::addPart(std::string_view step, const Operand& whole, int axis, int first, int end,
                           Activation activation) {
    layers::Reindex part{.positions = std::vector<std::vector<int>>(shapeOf(whole).size())};
    for (int position = first; position < end; ++position) {
        part.positions[axis].push_back(position);
    }
    if (first >= end) {
        fail("one of its parts is empty");
    }
    return addStep(step, std::move(part), {whole}, std::move(activation));
}

Operands LayerCall::addGated(const Operand& both, int axis) {
    const int length = shapeOf(both)[axis];
    if (length % 2 != 0) {
        fail("glu needs an axis of even length, not {}", length);
    }
    return addLayer(layers::Merge{layers::Merge::Kind::Multiply}, {},
                    {addPart("value", both, axis, 0, length / 2),
                     addPart("gate", both, axis, length / 2, length, Activation::of(Function::Sigmoid))});
}

Operands LayerCall::addLayer(Operation operation, Activation activation, Operands operands) {
    Layer layer = label_;
    layer.operation = std::move(operation);
    layer.operands = std::move(operands);
    layer.activation = std::move(activation);
    const LayerId id = builder_.add(std::move(layer)).layer;
    Operands outputs;
    for (int output = 0; output < sizeOf(builder_.model().layers[id].outputShapes); ++output) {
        outputs.push_back({.layer = id, .output = output});
    }
    return outputs;
}

Operands LayerCall::amend(Operands outputs, const std::function<void(Layer&)>& change) {
    Layer layer = builder_.model().layers.at(outputs.front().layer);
    change(layer);
    builder_.replace(outputs.front().layer, std::move(layer));
    return outputs;
}

Operand LayerCall::addStep(std::string_view step, Operation operation, Operands operands, Activation activation) {
    return builder_.add({.name = fmt::format("{}/{}", label_.name, step),
                         .kind = std::holds_alternative<layers::Rearrange>(operation) ? "Reshape" : label_.kind,
                         .operation = std::move(operation),
                         .operands = std::move(operands),
                         .activation = std::move(activation),
                         .note = fmt::format("A step of {}.", label_.name)});
}

} // namespace lutra::keras
