#include "core/read/onnx/operators/operators.hpp"

#include <algorithm>

/// Convolutions and pools. Their input is (batch, channels, spatial...).
namespace lutra::onnx {
namespace {

constexpr int firstSpatial = 2;

/// An attribute with `count` entries, none below `least`.
std::vector<int> listOf(const Call& call, std::string_view key, int count, int otherwise, int least) {
    std::vector<int> list = call.node.integers(key, std::vector(count, otherwise));
    if (sizeOf(list) != count || std::ranges::min(list) < least) {
        fail("{}={} does not fit the input", key, toString(list));
    }
    return list;
}

/// The window as its attributes give it, before any automatic padding.
Window windowOf(const Call& call, const Shape& sizes) {
    const Value& x = call.input(0);
    const int count = sizeOf(sizes);
    if (x.isConstant() || count == 0 || x.rank() != firstSpatial + count) {
        fail("a window of shape {} does not fit {} of shape {}", toString(sizes),
             x.isConstant() ? "a constant" : "an input", toString(x.shape));
    }
    x.requireWithinSample(counting(1, x.rank()));
    const std::vector<int> strides = listOf(call, "strides", count, 1, 1);
    const std::vector<int> dilations = listOf(call, "dilations", count, 1, 1);
    const bool isValid = call.node.text("auto_pad", "") == "VALID";
    const std::vector<int> pads = isValid ? std::vector(2 * sizes.size(), 0) : listOf(call, "pads", 2 * count, 0, 0);
    Window window;
    for (int i = 0; i < count; ++i) {
        elementCount({sizes[i], dilations[i]});
        elementCount({x.shape[firstSpatial + i], strides[i]});
        window.push_back({sizes[i], strides[i], dilations[i], pads[i], pads[count + i]});
    }
    return window;
}

/// Whether auto_pad puts an odd cell after the input, or before it; nothing if the pads are given.
std::optional<bool> padsSameUpper(const Call& call) {
    const std::string mode = call.node.text("auto_pad", "NOTSET");
    if (mode == "SAME_UPPER" || mode == "SAME_LOWER") {
        return mode == "SAME_UPPER";
    }
    if (mode != "NOTSET" && mode != "VALID" && !mode.empty()) {
        fail("auto_pad={} is not supported", mode);
    }
    return std::nullopt;
}

Window slidingWindowOf(const Call& call, const Shape& sizes) {
    Window window = windowOf(call, sizes);
    if (const std::optional<bool> isUpper = padsSameUpper(call)) {
        for (int i = 0; i < sizeOf(window); ++i) {
            window[i] = window[i].paddedSame(call.input(0).shape[firstSpatial + i]);
            if (!*isUpper) {
                std::swap(window[i].padBefore, window[i].padAfter);
            }
        }
    }
    return window;
}

Window scatteringWindowOf(const Call& call, const Shape& sizes) {
    Window window = windowOf(call, sizes);
    const std::vector<int> extra = listOf(call, "output_padding", sizeOf(window), 0, 0);
    const std::optional<bool> isUpper = padsSameUpper(call);
    for (int i = 0; i < sizeOf(window); ++i) {
        WindowAxis& axis = window[i];
        if (isUpper || call.node.has("output_shape")) {
            const int length = call.input(0).shape[firstSpatial + i];
            const int wanted = listOf(call, "output_shape", sizeOf(window), length * axis.stride, 1)[i];
            const int total = (length - 1) * axis.stride + axis.span() + extra[i] - wanted;
            axis.padBefore = (std::max(total, 0) + (isUpper == true ? 0 : 1)) / 2;
            axis.padAfter = total - axis.padBefore;
        }
        axis.padAfter -= extra[i];
    }
    return window;
}

/// The axes of a window that do something. Converters write a 1-D layer as a 2-D one on a single row.
std::vector<int> activeAxes(const Value& x, const Window& window) {
    std::vector<int> axes = countingTo(sizeOf(window));
    std::erase_if(axes, [&](int i) {
        return x.shape[firstSpatial + i] == 1 && window[i].size == 1 && window[i].padBefore == 0 &&
               window[i].padAfter == 0;
    });
    return axes.empty() ? countingTo(sizeOf(window)) : axes;
}

template <typename Element>
std::vector<Element> chosen(const std::vector<Element>& all, const std::vector<int>& indices) {
    std::vector<Element> result;
    for (const int index : indices) {
        result.push_back(all[index]);
    }
    return result;
}

/// Adds a layer that has these spatial axes of the input. A batch axis that is shared counts repeats.
Value addWindowed(const Call& call, Operation operation, const std::vector<int>& axes) {
    const Value& x = call.input(0);
    const bool repeats = x.shape[0] > 1;
    Shape input(x.shape.begin() + (repeats ? 0 : 1), x.shape.begin() + firstSpatial);
    const int first = sizeOf(input);
    for (const int axis : axes) {
        input.push_back(x.shape[firstSpatial + axis]);
    }
    const Operand operand = call.emitter().add(std::move(operation), {call.emitter().laidOut(x, input)});
    const Shape& output = call.emitter().shapeOf(operand);
    Shape shape = x.shape;
    shape[1] = output[first - 1];
    for (int i = 0; i < sizeOf(axes); ++i) {
        shape[firstSpatial + axes[i]] = output[first + i];
    }
    return stored(operand, shape, x);
}

/// From (filters, channels / groups, window...), or (channels, filters / groups, window...) if transposed,
/// to (cells, channels / groups, filters).
Value kernelByCell(const Call& call, const Value& weights, int groups, bool isTransposed) {
    const int cells = elementCount(weights.shape, firstSpatial, weights.rank());
    if (groups < 1 || weights.shape[0] % groups != 0) {
        fail("group={} does not fit weights of shape {}", groups, toString(weights.shape));
    }
    const Value grouped = reshaped(weights, {groups, weights.shape[0] / groups, weights.shape[1], cells});
    const Value moved =
        call.emitter().transposed(grouped, isTransposed ? std::vector{3, 1, 0, 2} : std::vector{3, 2, 0, 1});
    return reshaped(moved, {cells, moved.shape[1], groups * moved.shape[3]});
}

Values convertConvolution(const Call& call) {
    const bool isTransposed = call.node.op == "ConvTranspose";
    const Value& weights = call.constant(1, "W");
    const Shape sizes(weights.shape.begin() + weights.axis(firstSpatial), weights.shape.end());
    const Window window = isTransposed ? scatteringWindowOf(call, sizes) : slidingWindowOf(call, sizes);
    const std::vector<int> axes = activeAxes(call.input(0), window);
    const int groups = call.node.integer("group", 1);
    const Value kernel = kernelByCell(call, weights, groups, isTransposed);
    Shape shape = chosen(sizes, axes);
    shape.insert(shape.end(), {kernel.shape[1], kernel.shape[2]});
    layers::Convolution layer{kernelOf(reshaped(kernel, shape)), {}, chosen(window, axes), groups, true, isTransposed};
    if (call.has(2)) {
        layer.bias = call.emitter().laidOut(call.constant(2, "B"), {shape.back()}).constant;
    }
    return {addWindowed(call, std::move(layer), axes)};
}

/// The cells that ceil_mode adds for a last window, which must begin before the input ends.
int overhangOf(const WindowAxis& axis, int length) {
    const int room = length + axis.padBefore + axis.padAfter - axis.span();
    const int overhang = (axis.stride - room % axis.stride) % axis.stride;
    return room + overhang < length + axis.padBefore ? overhang : 0;
}

Values convertPool(const Call& call) {
    const Window window = slidingWindowOf(call, toIntegers(call.node.attribute("kernel_shape").numbers));
    const std::vector<int> axes = activeAxes(call.input(0), window);
    layers::Pool layer{.kind = call.node.op == "MaxPool" ? layers::Pool::Kind::Max : layers::Pool::Kind::Average,
                       .window = chosen(window, axes),
                       .channelsFirst = true,
                       .countsPadding = call.node.integer("count_include_pad", 0) != 0};
    if (call.node.integer("ceil_mode", 0) != 0) {
        for (int i = 0; i < sizeOf(axes); ++i) {
            layer.overhang.push_back(overhangOf(layer.window[i], call.input(0).shape[firstSpatial + axes[i]]));
            layer.window[i].padAfter += layer.overhang.back();
        }
    }
    return {addWindowed(call, std::move(layer), axes)};
}

} // namespace

Operators windowOperators() {
    return {
        {"AveragePool", convertPool, "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides"},
        {"Conv", convertConvolution, "auto_pad dilations group kernel_shape pads strides"},
        {"ConvTranspose", convertConvolution,
         "auto_pad dilations group kernel_shape output_padding output_shape pads strides"},
        {"MaxPool", convertPool, "auto_pad ceil_mode dilations kernel_shape pads storage_order strides"},
    };
}

} // namespace lutra::onnx
