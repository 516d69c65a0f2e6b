#include "core/read/onnx/operators/operators.hpp"

#include <algorithm>

/// QONNX's forms of ONNX's own operators for images whose channels come last. The transpositions around each cancel.
namespace lutra::onnx {
namespace {

Values convertChannelsLast(const Call& call) {
    Values operands{channelsFirst(call, call.input(0))};
    if (call.node.op == "Conv") {
        operands.push_back(channelsFirst(call, call.input(1)));
    }
    while (call.has(sizeOf(operands))) {
        operands.push_back(call.input(sizeOf(operands)));
    }
    const std::string op = call.node.op == "MaxPoolNHWC" ? "MaxPool" : call.node.op;
    return {channelsLast(call, call.invoke(op, operands, call.node.attributes))};
}

} // namespace

Value channelsFirst(const Call& call, const Value& image) {
    std::vector<int> axes = counting(0, image.axis(-1));
    axes.insert(axes.begin() + image.axis(1), image.rank() - 1);
    return call.emitter().transposed(image, axes);
}

Value channelsLast(const Call& call, const Value& image) {
    std::vector<int> axes = countingTo(image.rank());
    std::erase(axes, 1);
    axes.push_back(1);
    return call.emitter().transposed(image, axes);
}

Operators channelsLastOperators() {
    using enum Operator::Domain;
    const auto attributesOf = [](const Operators& family, std::string_view name) {
        return std::ranges::find(family, name, &Operator::name)->attributes;
    };
    const std::string_view pooling = attributesOf(windowOperators(), "MaxPool");
    return {
        {"BatchNormalization", convertChannelsLast, attributesOf(normalisationOperators(), "BatchNormalization"),
         ChannelsLast},
        {"Conv", convertChannelsLast, attributesOf(windowOperators(), "Conv"), ChannelsLast},
        {"MaxPool", convertChannelsLast, pooling, ChannelsLast},
        {"MaxPoolNHWC", convertChannelsLast, pooling, Any},
    };
}

} // namespace lutra::onnx
