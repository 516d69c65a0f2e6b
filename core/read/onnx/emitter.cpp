#include "core/read/onnx/emitter.hpp"

#include <algorithm>

namespace lutra::onnx {
namespace {

/// For each axis of `shape`, the axis of `other` that it is, if the two differ only by axes of extent 1.
std::optional<std::vector<int>> matchAxes(const Shape& shape, const Shape& other) {
    std::vector<int> axes(shape.size(), Placed::dropped);
    int next = 0;
    for (int axis = 0; axis < sizeOf(shape); ++axis) {
        if (shape[axis] == 1) {
            continue;
        }
        while (next < sizeOf(other) && other[next] == 1) {
            ++next;
        }
        if (next == sizeOf(other) || other[next] != shape[axis]) {
            return std::nullopt;
        }
        axes[axis] = next++;
    }
    return axes;
}

} // namespace

Emitter::Emitter(std::string modelName) : builder_(std::move(modelName), Framework::Onnx) {}

void Emitter::setOrigin(std::string name, std::string kind) {
    name_ = std::move(name);
    kind_ = std::move(kind);
}

std::string Emitter::nextName() {
    const int use = ++nameUses_[name_];
    return use == 1 ? name_ : fmt::format("{}#{}", name_, use);
}

Operand Emitter::add(Operation operation, std::vector<Operand> operands, Activation activation) {
    return builder_.add({.name = nextName(),
                         .kind = kind_,
                         .operation = std::move(operation),
                         .operands = std::move(operands),
                         .activation = std::move(activation),
                         .sourceName = name_});
}

Operand Emitter::laidOut(const Value& value, const Shape& shape) {
    if (value.isConstant()) {
        return {.constant = kernelOf(reshaped(value, shape)).withScaleApplied()};
    }
    const Layout layout{value.source.layer, value.source.output, value.order, shape};
    if (!layouts_.contains(layout)) {
        Operand operand = value.source;
        for (const layers::Rearrange& step : value.order.steps(shapeOf(operand), shape)) {
            const bool flattens = shape.size() == 1 && step.shape == shape && shapeOf(operand).size() > 1;
            const char* kind = step.axes.empty() ? "Reshape" : "Transpose";
            operand = builder_.add({.name = nextName(),
                                    .kind = flattens ? "Flatten" : kind,
                                    .operation = step,
                                    .operands = {operand},
                                    .sourceName = name_});
        }
        layouts_[layout] = operand;
    }
    return layouts_[layout];
}

Placed Emitter::placed(const Value& value, const std::vector<int>& axes) {
    value.requireWithinSample(axes);
    const auto matched = value.order.isStraight() ? matchAxes(value.shape, shapeOf(value.source)) : std::nullopt;
    if (matched && std::ranges::none_of(axes, [&](int axis) { return (*matched)[axis] == Placed::dropped; })) {
        return {value.source, *matched};
    }
    Shape shape;
    std::vector<int> places(value.rank(), Placed::dropped);
    for (int axis = 0; axis < value.rank(); ++axis) {
        if (axis != value.batch.axis || value.shape[axis] > 1 || std::ranges::count(axes, axis) > 0) {
            places[axis] = sizeOf(shape);
            shape.push_back(value.shape[axis]);
        }
    }
    return {laidOut(value, shape), places};
}

Weights Emitter::against(Value& value, const Value& constant) {
    const Value part = forOneSample(withRank(constant, value.rank()), value.batch);
    if (elementCount(part.shape) == 1) {
        return *laidOut(part, {}).constant;
    }
    const std::vector<int> met = broadcastSources(part.shape, value.shape);
    const auto inStorage = [&] {
        const std::vector<int> sources = value.order.sources(sizeOf(met));
        std::vector<double> indices(met.size());
        for (int i = 0; i < sizeOf(met); ++i) {
            indices[sources[i]] = met[i];
        }
        return withoutRepeats({shapeOf(value.source), std::move(indices)});
    };
    Tensor indices = inStorage();
    if (indices.size() > elementCount(part.shape)) {
        value = settled(value);
        indices = inStorage();
    }
    return *laidOut(gathered(part, indices.shape(), toIntegers(indices.values())), indices.shape()).constant;
}

Value Emitter::activated(Value value, Activation activation) {
    value.source = add(layers::Identity{}, {value.source}, std::move(activation));
    return value;
}

Value Emitter::transposed(Value value, const std::vector<int>& axes) {
    if (sizeOf(axes) != value.rank() || !std::ranges::is_permutation(axes, countingTo(value.rank()))) {
        fail("{} is not an order of the axes of the shape {}", toString(axes), toString(value.shape));
    }
    if (value.isConstant()) {
        return gathered(value, permuted(value.shape, axes), transposeSources(value.shape, axes));
    }
    if (!value.order.transposed(value.shape, axes)) {
        value = settled(value);
    }
    value.order = *value.order.transposed(value.shape, axes);
    value.shape = permuted(value.shape, axes);
    if (value.batch.axis != Batch::nowhere) {
        value.batch.axis = static_cast<int>(std::ranges::find(axes, value.batch.axis) - axes.begin());
    }
    return value;
}

Value Emitter::settled(Value value) {
    if (value.isConstant()) {
        return value;
    }
    value.source = laidOut(value, value.sampleShape());
    value.order = {};
    return value;
}

Value stored(Operand operand, Shape shape, const Value& like) {
    elementCount(shape);
    return {std::move(shape), like.type, std::move(operand), {}, like.batch};
}

} // namespace lutra::onnx
