#pragma once

#include "core/model/model_builder.hpp"

namespace lutra::testing {

/// An Input named "x", and then each of the layers on the one before.
inline Model chainModel(const Shape& inputShape, std::vector<Layer> chain) {
    ModelBuilder builder("chain", Framework::Keras3);
    Operand last = builder.add({.name = "x", .kind = "InputLayer", .operation = layers::Input{inputShape}});
    for (Layer& layer : chain) {
        layer.operands = {last};
        last = builder.add(std::move(layer));
    }
    return std::move(builder).finish({last});
}

inline Layer denseLayer(std::string name, const Tensor& kernel, const Tensor& bias,
                        Function function = Function::Linear) {
    return {.name = std::move(name),
            .kind = "Dense",
            .operation = layers::Dense{{kernel}, Weights{bias}},
            .activation = Activation::of(function)};
}

inline Layer activationLayer(std::string name, Activation activation) {
    return {.name = std::move(name),
            .kind = "Activation",
            .operation = layers::Identity{},
            .activation = std::move(activation)};
}

/// One unit that adds each step's only feature to `keep` times its state, and returns every step.
inline Layer runningSumLayer(std::string name, double keep, bool readsBackwards = false) {
    const layers::Recurrent::Direction direction{.kernel = {Tensor({1, 1}, {1})},
                                                 .recurrentKernel = {Tensor({1, 1}, {keep})},
                                                 .activation = {},
                                                 .readsBackwards = readsBackwards};
    return {.name = std::move(name),
            .kind = "SimpleRNN",
            .operation = layers::Recurrent{
                .cell = layers::Recurrent::Cell::Simple, .directions = {direction}, .returnsSequences = true}};
}

} // namespace lutra::testing
