// Operators that cut a tensor into several, or stack several into one. Each part is a layer, "LAYER/0" and so on.

#include "core/base/utility.hpp"
#include "core/read/keras/layers/layer_call.hpp"

#include <algorithm>

namespace lutra::keras {
namespace {

/// Where the parts begin and end. Keras 3 lists the cuts, and TensorFlow the sizes, of which one may be -1.
std::vector<int> cutsOf(const LayerCall& call, int length) {
    const Value sizes = call.parameter(1, "num_or_size_splits");
    const Value given = sizes.orElse(call.option("indices_or_sections"));
    std::vector<int> cuts{0};
    if (!given.isList()) {
        const int parts = given.integer();
        if (parts < 1 || length % parts != 0) {
            fail("a length of {} does not split into {} equal parts", length, parts);
        }
        while (cuts.back() < length) {
            cuts.push_back(cuts.back() + length / parts);
        }
        return cuts;
    }
    const std::vector<int> numbers = given.integers();
    long long rest = length;
    for (const int number : numbers) {
        rest -= std::max(number, 0);
    }
    for (const int number : numbers) {
        const long long cut =
            sizes.isNull() ? (number < 0 ? number + length : number) : cuts.back() + (number < 0 ? rest : number);
        cuts.push_back(static_cast<int>(std::clamp<long long>(cut, 0, length)));
    }
    if (sizes.isNull()) {
        cuts.push_back(length);
    }
    return cuts;
}

Operands splitOperator(LayerCall& call) {
    const Shape shape = call.inputShape();
    const int axis = call.axis(call.parameter(2, "axis").integer(0), sizeOf(shape));
    const std::vector<int> cuts = cutsOf(call, shape[axis]);
    Operands parts;
    for (int part = 0; part + 1 < sizeOf(cuts); ++part) {
        parts.push_back(call.addPart(std::to_string(part), call.input(), axis, cuts[part], cuts[part + 1]));
    }
    return parts;
}

Operands unstack(LayerCall& call) {
    const Shape shape = call.inputShape();
    const int axis = call.axis(call.parameter(2, "axis").integer(0), sizeOf(shape));
    layers::Reindex slice{.positions = std::vector<std::vector<int>>(shape.size()), .shape = shape};
    slice.shape->erase(slice.shape->begin() + axis);
    Operands parts;
    for (int part = 0; part < shape[axis]; ++part) {
        slice.positions[axis] = {part};
        parts.push_back(call.addStep(std::to_string(part), slice, {call.input()}));
    }
    return parts;
}

Operands stack(LayerCall& call) {
    const int rank = sizeOf(call.shapeOf(call.inputs().front()));
    const int axis = call.axis(call.parameter(1, "axis").integer(0), rank + 1);
    Operands parts;
    for (const Operand& input : call.inputs()) {
        Shape shape = call.shapeOf(input);
        shape.insert(shape.begin() + std::min(axis, sizeOf(shape)), 1);
        parts.push_back(call.addStep(std::to_string(parts.size()), layers::Rearrange{.shape = shape}, {input}));
    }
    return call.add(layers::Concatenate{axis}, {}, parts);
}

Operands gatedUnit(LayerCall& call) {
    return call.addGated(call.input(), call.axis(call.option("axis").integer(-1), sizeOf(call.inputShape())));
}

} // namespace

LayerKinds splittingKinds() {
    return {
        {"Split tf.split", splitOperator, "indices_or_sections num_or_size_splits axis num function"},
        {"Unstack tf.unstack", unstack, "axis num function"},
        {"Stack tf.stack", stack, "axis function"},
        {"Glu", gatedUnit, "axis"},
    };
}

} // namespace lutra::keras
