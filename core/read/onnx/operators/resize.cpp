#include "core/read/onnx/operators/operators.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::onnx {
namespace {

struct ResizedAxis {
    int from = 1;
    int to = 1;
    /// In float32, as runtimes have it: nearest neighbours are often decided on a tie.
    float scale = 1;
    /// Whether the scale gives a whole length.
    bool isExact = true;
};

bool isOldForm(const Call& call) {
    return call.node.op == "Upsample" || call.opset() < 11;
}

std::vector<ResizedAxis> resizedAxes(const Call& call) {
    const Value& x = call.input(0);
    std::vector<ResizedAxis> result;
    for (const int length : x.fullShape()) {
        result.push_back({length, length});
    }
    const std::vector<double> scales = call.reals(isOldForm(call) ? 1 : 2, "scales");
    const std::vector<int> sizes = call.integers(3, "sizes");
    const std::vector<int> axes = call.node.integers("axes", countingTo(x.rank()));
    if ((sizes.empty() ? scales.size() : sizes.size()) != axes.size()) {
        fail("it needs a scale or a size for each of {} axes", axes.size());
    }
    for (int i = 0; i < sizeOf(axes); ++i) {
        ResizedAxis& axis = result[x.axis(axes[i])];
        const auto from = static_cast<float>(axis.from);
        axis.scale = sizes.empty() ? static_cast<float>(scales[i]) : static_cast<float>(sizes[i]) / from;
        axis.to = foldedCount({sizes.empty() ? toInteger(axis.scale * from) : sizes[i]});
        axis.isExact = !sizes.empty() || axis.scale * from == static_cast<float>(axis.to);
    }
    return result;
}

/// Where an output position lies in the input.
float coordinateOf(const std::string& mode, const ResizedAxis& axis, int position) {
    const auto at = static_cast<float>(position);
    const auto from = static_cast<float>(axis.from);
    const auto to = static_cast<float>(axis.to);
    const float centred = (at + 0.5F) / axis.scale - 0.5F;
    if (mode == "asymmetric") {
        return at / axis.scale;
    }
    if (mode == "half_pixel" || mode == "pytorch_half_pixel") {
        return axis.to > 1 || mode == "half_pixel" ? centred : 0;
    }
    if (mode == "half_pixel_symmetric") {
        return centred + from / 2 * (1 - to / (axis.scale * from));
    }
    if (mode == "tf_half_pixel_for_nn") {
        return (at + 0.5F) / axis.scale;
    }
    if (mode != "align_corners") {
        fail("coordinate_transformation_mode={} is not supported", mode);
    }
    if (!axis.isExact) {
        fail("runtimes disagree on align_corners with a scale that gives no whole length; give the size instead");
    }
    return axis.to > 1 ? at * (from - 1) / (to - 1) : 0;
}

std::vector<double> coordinatesOf(const Call& call, const ResizedAxis& axis) {
    const std::string mode =
        call.node.text("coordinate_transformation_mode", isOldForm(call) ? "asymmetric" : "half_pixel");
    std::vector<double> coordinates(axis.to);
    for (int position = 0; position < axis.to; ++position) {
        coordinates[position] = std::clamp<double>(coordinateOf(mode, axis, position), 0, axis.from - 1);
    }
    return coordinates;
}

int nearestTo(const std::string& mode, double coordinate) {
    if (mode == "floor" || mode == "round_prefer_ceil") {
        return toInteger(std::floor(coordinate + (mode == "floor" ? 0 : 0.5)));
    }
    if (mode != "ceil" && mode != "round_prefer_floor") {
        fail("nearest_mode={} is not supported", mode);
    }
    return toInteger(std::ceil(coordinate - (mode == "ceil" ? 0 : 0.5)));
}

Value resizedToNearest(const Call& call, const std::vector<ResizedAxis>& axes) {
    std::vector<std::vector<int>> positions(axes.size());
    for (int i = 0; i < sizeOf(axes); ++i) {
        const char* oldMode = axes[i].scale < 1 ? "ceil" : "floor";
        const std::string mode = call.node.text("nearest_mode", isOldForm(call) ? oldMode : "round_prefer_floor");
        for (const double coordinate : axes[i].scale == 1 ? std::vector<double>{} : coordinatesOf(call, axes[i])) {
            positions[i].push_back(nearestTo(mode, coordinate));
        }
    }
    return reindexed(call, call.input(0), std::move(positions));
}

Value resizedLinearly(const Call& call, const std::vector<ResizedAxis>& axes) {
    const Value& x = call.input(0);
    if (x.isConstant()) {
        fail("interpolating a constant is not supported");
    }
    std::vector<int> changed = countingTo(x.rank());
    std::erase_if(changed, [&](int axis) { return axes[axis].scale == 1; });
    const Placed input = call.emitter().placed(x, changed);
    layers::Interpolate layer;
    layer.coordinates.resize(call.emitter().shapeOf(input.operand).size());
    Shape shape = x.shape;
    for (const int axis : changed) {
        if (axes[axis].scale < 1) {
            call.require("antialias", 0);
        }
        layer.coordinates[input.axes[axis]] = coordinatesOf(call, axes[axis]);
        shape[axis] = axes[axis].to;
    }
    return stored(call.emitter().add(std::move(layer), {input.operand}), shape, x);
}

Values convertResize(const Call& call) {
    if (const std::string policy = call.node.text("keep_aspect_ratio_policy", "stretch"); policy != "stretch") {
        fail("keep_aspect_ratio_policy={} is not supported", policy);
    }
    if (call.node.text("coordinate_transformation_mode", "") == "tf_crop_and_resize") {
        fail("coordinate_transformation_mode=tf_crop_and_resize is not supported");
    }
    const std::string mode = call.node.text("mode", "nearest");
    if (mode != "nearest" && mode != "linear" && mode != "bilinear") {
        fail("mode={} is not supported; use nearest or linear", mode);
    }
    return {mode == "nearest" ? resizedToNearest(call, resizedAxes(call)) : resizedLinearly(call, resizedAxes(call))};
}

} // namespace

Operators resizeOperators() {
    return {
        {"Resize", convertResize,
         "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside extrapolation_value "
         "keep_aspect_ratio_policy mode nearest_mode"},
        {"Upsample", convertResize, "mode scales"},
    };
}

} // namespace lutra::onnx
