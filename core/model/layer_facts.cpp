#include "core/model/layer_facts.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/model/weight_slots.hpp"

#include <algorithm>
#include <functional>

namespace lutra {
namespace {

template <typename Items, typename TextOf>
std::string listed(const Items& items, std::string_view separator, const TextOf& textOf) {
    std::vector<std::string> texts;
    for (const auto& item : items) {
        texts.push_back(fmt::format("{}", std::invoke(textOf, item)));
    }
    return join(texts, separator);
}

/// As the frameworks count them, with the batch as axis 0.
std::string axesText(const std::vector<int>& axes) {
    return listed(axes, ", ", [](int axis) { return axis + 1; });
}

template <typename Kind>
std::string wordFor(Kind kind, std::initializer_list<const char*> words) {
    return std::data(words)[static_cast<std::size_t>(kind)];
}

LayerAttributes operator+(LayerAttributes first, const LayerAttributes& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

LayerAttributes onlyIf(bool holds, std::string name, std::string value) {
    return holds ? LayerAttributes{{std::move(name), std::move(value)}} : LayerAttributes();
}

LayerAttributes countOf(const char* name, int count) {
    return {{name, std::to_string(count)}};
}

LayerAttributes windowAttributes(const char* name, const Window& window, bool channelsFirst) {
    const auto isPadded = [](const WindowAxis& axis) { return axis.padBefore != 0 || axis.padAfter != 0; };
    const auto padding = [](const WindowAxis& axis) { return fmt::format("{}+{}", axis.padBefore, axis.padAfter); };
    const auto isDilated = [](const WindowAxis& axis) { return axis.dilation != 1; };
    return LayerAttributes{
               {name, listed(window, "×", &WindowAxis::size)},
               {"stride", listed(window, "×", &WindowAxis::stride)},
               {"padding", std::ranges::any_of(window, isPadded) ? listed(window, " × ", padding) : "none"}} +
           onlyIf(std::ranges::any_of(window, isDilated), "dilation", listed(window, "×", &WindowAxis::dilation)) +
           onlyIf(channelsFirst, "channels", "first");
}

LayerAttributes productAttributes(const char* name, const Weights& kernel, bool hasBias) {
    return countOf(name, kernel.values.shape().back()) + onlyIf(!hasBias, "bias", "none");
}

LayerAttributes recurrentAttributes(const layers::Recurrent& layer) {
    const layers::Recurrent::Direction& first = layer.directions.front();
    return countOf("units", first.recurrentKernel.values.shape().front()) +
           onlyIf(true, "activation", first.activation.name) +
           onlyIf(layer.cell != layers::Recurrent::Cell::Simple, "gates", first.gateActivation.name) +
           onlyIf(layer.directions.size() > 1, "directions", "both") +
           onlyIf(true, "returns", layer.returnsSequences ? "every step" : "the last step");
}

LayerAttributes attentionAttributes(int heads, const layers::Dense& key, bool causal) {
    return countOf("heads", heads) + countOf("key size", key.kernel.values.shape().back() / heads) +
           onlyIf(causal, "mask", "causal");
}

LayerAttributes operationAttributes(const Operation& operation) {
    using namespace layers;
    return std::visit(
        Overloaded{[](const Input&) { return LayerAttributes(); },
                   [](const Identity&) { return LayerAttributes(); },
                   [](const Affine&) { return LayerAttributes(); },
                   [](const Reindex&) { return LayerAttributes(); },
                   [](const Interpolate&) { return onlyIf(true, "interpolation", "linear"); },
                   [](const Lookup& of) { return onlyIf(of.sums, "tables", "summed"); },
                   [](const Dense& of) { return productAttributes("units", of.kernel, of.bias.has_value()); },
                   [](const Convolution& of) {
                       return windowAttributes("kernel", of.window, of.channelsFirst) +
                              productAttributes("filters", of.kernel, of.bias.has_value()) +
                              onlyIf(of.groups > 1, "groups", std::to_string(of.groups));
                   },
                   [](const SeparableConvolution& of) {
                       return windowAttributes("kernel", of.depthwise.window, of.depthwise.channelsFirst) +
                              productAttributes("filters", of.pointwise.kernel, of.pointwise.bias.has_value());
                   },
                   [](const Einsum& of) { return onlyIf(true, "equation", of.equation); },
                   [](const LayerNorm& of) {
                       return LayerAttributes{{"axes", axesText(of.axes)},
                                              {"epsilon", fmt::format("{:g}", of.epsilon)}};
                   },
                   [](const Pool& of) { return windowAttributes("window", of.window, of.channelsFirst); },
                   [](const Reduction& of) {
                       return LayerAttributes{
                           {"takes", wordFor(of.kind, {"the maximum", "the minimum", "the sum", "the mean"})},
                           {"axes", axesText(of.axes)}};
                   },
                   [](const Rearrange& of) { return onlyIf(!of.axes.empty(), "axes", axesText(of.axes)); },
                   [](const Merge&) { return LayerAttributes(); },
                   [](const Concatenate& of) { return onlyIf(true, "axis", axesText({of.axis})); },
                   [](const Embedding& of) {
                       return countOf("rows", of.table.values.shape().front()) +
                              countOf("width", of.table.values.shape().back());
                   },
                   [](const Recurrent& of) { return recurrentAttributes(of); },
                   [](const Attention& of) { return attentionAttributes(of.heads, of.key, of.causal); },
                   [](const TableSoftmax& of) { return onlyIf(true, "axes", axesText(of.axes)); },
                   [](const QuantisedAttention& of) { return attentionAttributes(of.heads, of.key.dense, of.causal); }},
        operation);
}

template <typename CountIn>
std::int64_t sumOverWeights(const Layer& layer, const CountIn& countIn) {
    std::int64_t count = 0;
    for (const WeightSlot& slot : weightSlotsOf(layer)) {
        count += slot.weights != nullptr ? countIn(slot.weights->values) : 0;
    }
    return count;
}

} // namespace

LayerAttributes attributesOf(const Layer& layer) {
    return operationAttributes(layer.operation) +
           onlyIf(!layer.activation.isIdentity(), "activation", layer.activation.name);
}

std::string toString(const LayerAttributes& attributes) {
    return listed(attributes, ", ", [](const auto& attribute) { return attribute.first + ' ' + attribute.second; });
}

std::int64_t parameterCount(const Layer& layer) {
    return sumOverWeights(layer, [](const Tensor& values) { return values.size(); });
}

std::int64_t zeroParameterCount(const Layer& layer) {
    return sumOverWeights(layer, [](const Tensor& values) { return std::ranges::count(values.values(), 0.0); });
}

} // namespace lutra
