#include "core/base/utility.hpp"
#include "core/model/shape_inference.hpp"
#include "core/read/keras/layers/layer_call.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::keras {
namespace {

/// The repeated axes of the input, followed by the given ones.
Shape afterRepeats(const LayerCall& call, Shape own) {
    const Shape input = call.inputShape();
    own.insert(own.begin(), input.begin(), input.begin() + call.repeats());
    return own;
}

int ownElements(const LayerCall& call) {
    const Shape input = call.inputShape();
    return elementCount(input, call.repeats(), sizeOf(input));
}

Operands flatten(LayerCall& call) {
    layers::Rearrange rearrange{.shape = afterRepeats(call, {ownElements(call)})};
    const int rank = sizeOf(call.inputShape());
    if (call.channelsFirst() && rank > call.repeats() + 1) {
        rearrange.axes = channelsLastAxes(rank, rank - call.repeats() - 1);
    }
    return call.add(std::move(rearrange));
}

/// The shape of a sample: the layer's own option, or an operator's shape without its batch axis.
Shape targetShape(const LayerCall& call) {
    if (const Value own = call.option("target_shape"); !own.isNull()) {
        return own.integers();
    }
    const Value whole = call.parameter(1, "shape").orElse(call.option("newshape"));
    Shape shape = whole.integers();
    if (shape.empty() || shape.front() != -1) {
        whole.failExpecting("a shape that starts with -1 for the batch axis");
    }
    return {shape.begin() + 1, shape.end()};
}

Operands reshape(LayerCall& call) {
    Shape shape = targetShape(call);
    if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
        *open = 1;
        *open = std::max(ownElements(call) / elementCount(shape), 1);
    }
    return call.add(layers::Rearrange{.shape = afterRepeats(call, shape)});
}

Operands permute(LayerCall& call) {
    std::vector<int> order;
    if (const Value own = call.option("dims"); !own.isNull()) {
        order = own.integers();
    } else {
        order = call.parameter(1, "perm").orElse(call.option("axes")).integers();
        if (order.empty() || order.front() != 0) {
            fail("it moves the batch axis");
        }
        order.erase(order.begin());
    }
    std::vector<int> axes = countingTo(call.repeats());
    for (const int kerasAxis : order) {
        axes.push_back(call.axis(kerasAxis, sizeOf(call.inputShape())));
    }
    return call.add(layers::Rearrange{axes});
}

Operands expandDims(LayerCall& call) {
    Shape shape = call.inputShape();
    shape.insert(shape.begin() + call.axis(call.parameter(1, "axis").integer(), sizeOf(shape) + 1), 1);
    return call.add(layers::Rearrange{.shape = shape});
}

Operands squeeze(LayerCall& call) {
    const Shape input = call.inputShape();
    const Value named = call.parameter(1, "axis");
    const std::vector<int> axes = named.isNull() ? countingTo(sizeOf(input)) : call.axes(named);
    Shape shape;
    for (int axis = 0; axis < sizeOf(input); ++axis) {
        if (axis < call.repeats() || input[axis] != 1 || !std::ranges::binary_search(axes, axis)) {
            shape.push_back(input[axis]);
        }
    }
    return call.add(layers::Rearrange{.shape = shape});
}

Operands repeatVector(LayerCall& call) {
    const Shape input = call.inputShape();
    const Shape repeated{call.option("n").integer(), input[call.axis(-1, sizeOf(input))]};
    layers::Reindex reindex{.positions = std::vector<std::vector<int>>(input.size())};
    elementCount(repeated);
    reindex.positions.back() = broadcastSources({repeated.back()}, repeated);
    reindex.shape = afterRepeats(call, repeated);
    return call.add(std::move(reindex));
}

/// The cells before and after one spatial axis, from any of the ways in which Keras spells them.
std::pair<int, int> marginsOf(const Value& option, int axis, int rank) {
    const std::vector<Value> items = option.items();
    const bool hasOneAnAxis = sizeOf(items) == rank;
    const std::vector<int> margins = (hasOneAnAxis ? items[axis] : option).integers();
    if (margins.empty() || margins.size() > 2 || std::ranges::min(margins) < 0) {
        option.failExpecting("one or two numbers an axis, none of them negative");
    }
    return {margins.front(), margins.back()};
}

/// Adds margins of zeros to the spatial axes if `sign` is 1, and takes margins away if it is -1.
Operands withMargins(LayerCall& call, const Value& option, int sign) {
    const Shape input = call.inputShape();
    layers::Reindex reindex{.positions = std::vector<std::vector<int>>(input.size())};
    for (int i = 0; i < call.spatialRank(); ++i) {
        const int axis = call.firstSpatialAxis() + i;
        const auto [before, after] = marginsOf(option, i, call.spatialRank());
        reindex.positions[axis] = countingTo(elementCount({input[axis] + sign * (before + after)}));
        for (int& position : reindex.positions[axis]) {
            position -= sign * before;
            position = position >= 0 && position < input[axis] ? position : -1;
        }
    }
    return call.add(std::move(reindex));
}

/// Resamples the spatial axes to the given lengths, with the centres of the cells aligned.
Operands resampled(LayerCall& call, const Shape& lengths, const std::string& method) {
    if (method != "nearest" && method != "bilinear") {
        fail("the interpolation '{}' is not supported; nearest and bilinear are", method);
    }
    const Shape input = call.inputShape();
    layers::Reindex nearest{.positions = std::vector<std::vector<int>>(input.size())};
    layers::Interpolate bilinear{std::vector<std::vector<double>>(input.size())};
    elementCount(lengths);
    for (int i = 0; i < sizeOf(lengths); ++i) {
        const int axis = call.firstSpatialAxis() + i;
        for (int position = 0; position < lengths[i]; ++position) {
            const double centre = (position + 0.5) * input[axis] / lengths[i];
            nearest.positions[axis].push_back(static_cast<int>(centre));
            bilinear.coordinates[axis].push_back(std::clamp(centre - 0.5, 0.0, input[axis] - 1.0));
        }
    }
    return method == "nearest" ? call.add(std::move(nearest)) : call.add(std::move(bilinear));
}

Operands upsample(LayerCall& call) {
    Shape lengths = call.option("size").extents(call.spatialRank());
    for (int i = 0; i < sizeOf(lengths); ++i) {
        lengths[i] = elementCount({lengths[i], call.inputShape()[call.firstSpatialAxis() + i]});
    }
    return resampled(call, lengths, call.option("interpolation").text("nearest"));
}

Operands resize(LayerCall& call) {
    return resampled(call, {call.option("height").integer(), call.option("width").integer()},
                     call.option("interpolation").text("bilinear"));
}

} // namespace

LayerKinds reshapingKinds() {
    return {
        {"Flatten", flatten, "data_format"},
        {"Reshape tf.reshape", reshape, "target_shape newshape shape function"},
        {"Permute Transpose tf.transpose tf.compat.v1.transpose", permute, "dims axes perm function"},
        {"ExpandDims tf.expand_dims", expandDims, "axis function"},
        {"Squeeze tf.squeeze tf.compat.v1.squeeze", squeeze, "axis function"},
        {"RepeatVector", repeatVector, "n"},
        {"ZeroPadding1D ZeroPadding2D ZeroPadding3D",
         [](LayerCall& call) { return withMargins(call, call.option("padding"), 1); }, "padding data_format"},
        {"Cropping1D Cropping2D Cropping3D",
         [](LayerCall& call) { return withMargins(call, call.option("cropping"), -1); }, "cropping data_format"},
        {"UpSampling1D UpSampling2D UpSampling3D", upsample, "size interpolation data_format"},
        {"Resizing", resize, "height width interpolation data_format fill_mode"},
    };
}

} // namespace lutra::keras
