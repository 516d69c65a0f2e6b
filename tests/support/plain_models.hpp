#pragma once

#include "core/model/model_builder.hpp"

namespace lutra::testing {

/// A model whose output has the given shape, for tests that never run it. One dense layer joins the flattened shapes.
inline Model modelOfShapes(const Shape& input, const Shape& output, Function activation = Function::Linear) {
    ModelBuilder builder("shapes", Framework::Keras3);
    Operand last = builder.add({.name = "in", .operation = layers::Input{input}});
    const auto append = [&](const char* name, Operation operation, Function function = Function::Linear) {
        last = builder.add({name, name, std::move(operation), {last}, Activation::of(function)});
    };
    append("flat", layers::Rearrange{.shape = Shape{elementCount(input)}});
    append("dense", layers::Dense{{Tensor::filled({elementCount(input), elementCount(output)}, 0.25)}});
    append("out", layers::Rearrange{.shape = output}, activation);
    return std::move(builder).finish({last});
}

} // namespace lutra::testing
