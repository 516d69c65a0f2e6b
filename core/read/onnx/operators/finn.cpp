#include "core/read/onnx/operators/operators.hpp"

#include <algorithm>
#include <cmath>

/// The operators that FINN's early steps leave in a QONNX model.
namespace lutra::onnx {
namespace {

int thresholdAxisOf(const Call& call) {
    const Value& x = call.input(0);
    const std::string layout = call.node.text("data_layout", "");
    if (layout.empty()) {
        return x.axis(x.rank() == 3 ? 2 : 1);
    }
    // Older files say NCHW or NHWC of a vector too.
    const std::size_t letter = layout.find('C');
    return letter == std::string::npos || x.rank() == 2 ? x.axis(1) : x.axis(static_cast<int>(letter));
}

/// Counts the thresholds of its channel that a value has reached.
Values convertMultiThreshold(const Call& call) {
    Value x = call.input(0);
    const Value& table = call.constant(1, "thresholds");
    const int axis = thresholdAxisOf(call);
    if (table.rank() != 2 || table.isEmpty() || (table.shape[0] != 1 && table.shape[0] != x.fullShape()[axis])) {
        fail("thresholds of shape {} do not fit the shape {}", toString(table.shape), toString(x.fullShape()));
    }
    const double scale = call.node.real("out_scale", 1);
    const double bias = call.node.real("out_bias", 0);
    const int count = table.shape[1];
    if (x.isConstant()) {
        const Value reached =
            call.invoke("GreaterOrEqual", {unsqueezed(x, {x.rank()}), unsqueezed(table, counting(1, x.rank() - axis))});
        const Value total =
            reduced(call, layers::Reduction::Kind::Sum, mapped(reached, x.type, std::identity{}), {x.rank()});
        return {mapped(squeezed(total, {x.rank()}), x.type, [&](double n) { return scale * n + bias; })};
    }
    const Tensor numbers = table.numbers();
    std::vector<double> ascending(numbers.values().begin(), numbers.values().end());
    if (std::ranges::any_of(ascending, [](double threshold) { return std::isnan(threshold); })) {
        fail("a threshold is not a number");
    }
    for (auto row = ascending.begin(); row != ascending.end(); row += count) {
        std::sort(row, row + count);
    }
    const Value sorted = Value::of({table.shape, std::move(ascending)});
    x = call.emitter().settled(x);
    StepQuantiser steps{.levels = {bias}};
    for (int step = 0; step < count; ++step) {
        const Value column = alongAxis(squeezed(taken(sorted, 1, {step}), {1}), axis, x.rank());
        steps.edges.push_back(column.uniform() ? StepQuantiser::Edge{*column.uniform()}
                                               : StepQuantiser::Edge{.each = call.emitter().against(x, column).values});
        steps.levels.push_back(roundedTo(x.type, scale * (step + 1) + bias));
    }
    return {call.emitter().activated(x, {.name = "thresholds", .quantiser = std::move(steps)})};
}

/// Counts the places at which two vectors of zeros and ones agree: a (2b - 1), and the zeros of b.
Values convertXnorPopcount(const Call& call) {
    const Value& bits = call.constant(1, "B");
    const Value signs = mapped(bits, bits.type, [](double bit) { return 2 * bit - 1; });
    const Value zeros = reduced(call, layers::Reduction::Kind::Sum,
                                mapped(bits, bits.type, [](double bit) { return 1 - bit; }), {bits.axis(0)});
    return {call.invoke("Add", {call.invoke("MatMul", {call.input(0), signs}), zeros})};
}

/// The sum of a window, without as many low bits as leave `obits`.
Values convertQuantAvgPool(const Call& call) {
    const bool isChannelsLast = call.node.text("data_layout", "NCHW") == "NHWC";
    const Value x = isChannelsLast ? channelsFirst(call, call.input(0)) : call.input(0);
    const int channels = x.fullShape()[x.axis(1)];
    const int size = call.node.integer("kernel", 1);
    const double stride = call.node.real("stride", 1);
    foldedCount({channels, size, size});
    const Value sum = call.invoke("Conv", {x, Value::of(Tensor::filled({channels, 1, size, size}, 1))},
                                  {{"group", {{1.0 * channels}}}, {"strides", {{stride, stride}}}});
    const double largest = (std::exp2(call.node.real("ibits", 1)) - 1) * size * size;
    const double dropped = std::max(std::floor(std::log2(largest)) + 1 - call.node.real("obits", 1), 0.0);
    const Value whole = call.invoke("Round", {sum});
    const Value result = call.invoke("Floor", {call.invoke("Mul", {whole, Value::scalar(std::exp2(-dropped))})});
    return {isChannelsLast ? channelsLast(call, result) : result};
}

/// Lists the cells of each window of an image (batch, height, width, channels) along its last axis.
Values convertIm2Col(const Call& call) {
    const Value& x = call.input(0);
    const std::vector<int> sizes = call.node.integers("kernel_size");
    const std::vector<int> strides = call.node.integers("stride");
    const std::vector<int> dilations = call.node.integers("dilations", {1, 1});
    const std::vector<int> pads = call.node.integers("pad_amount", {0, 0, 0, 0});
    if (x.rank() != 4 || sizes.size() != 2 || strides.size() != 2 || dilations.size() != 2 || pads.size() != 4) {
        fail("it needs an image of 4 axes, and a kernel_size, stride, dilations and pad_amount for two of them");
    }
    const Shape image = x.fullShape();
    std::vector<std::vector<int>> positions(4);
    Shape windows;
    for (int i = 0; i < 2; ++i) {
        elementCount({sizes[i], dilations[i]});
        const int room = image[1 + i] + pads[i] + pads[2 + i] - (sizes[i] - 1) * dilations[i];
        windows.push_back(ceilDivide(elementCount({room}), elementCount({strides[i]})));
        for (int cell = 0; cell < foldedCount({windows[i], sizes[i]}); ++cell) {
            const int position = cell / sizes[i] * strides[i] + cell % sizes[i] * dilations[i] - pads[i];
            positions[1 + i].push_back(position >= 0 && position < image[1 + i] ? position : -1);
        }
    }
    const Value cells = reshaped(reindexed(call, x, std::move(positions), call.node.real("pad_value", 0)),
                                 {image[0], windows[0], sizes[0], windows[1], sizes[1], image[3]});
    return {reshaped(call.emitter().transposed(cells, {0, 1, 3, 2, 4, 5}),
                     {image[0], windows[0], windows[1], sizes[0] * sizes[1] * image[3]})};
}

} // namespace

Operators finnOperators() {
    constexpr Operator::Domain any = Operator::Domain::Any;
    return {
        {"DebugMarker", [](const Call& call) { return Values{call.input(0)}; }, "export_debug_name", any},
        {"Im2Col", convertIm2Col, "depthwise dilations input_shape kernel_size pad_amount pad_value stride", any},
        {"MultiThreshold", convertMultiThreshold, "data_layout out_bias out_dtype out_scale", any},
        {"QuantAvgPool2d", convertQuantAvgPool, "data_layout ibits kernel obits signed stride", any},
        {"XnorPopcountMatMul", convertXnorPopcount, "", any},
    };
}

} // namespace lutra::onnx
