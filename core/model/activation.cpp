#include "core/model/activation.hpp"

#include "core/model/selu.hpp"

namespace lutra {

Activation Activation::of(Function function) {
    constexpr std::array names{"linear",      "relu",        "prelu",       "elu",         "selu",       "clip",
                               "hard_swish",  "sigmoid",     "tanh",        "softplus",    "softsign",   "swish",
                               "gelu",        "gelu",        "mish",        "exponential", "log",        "sqrt",
                               "reciprocal",  "erf",         "abs",         "log_sigmoid", "squareplus", "sparse_plus",
                               "hard_shrink", "soft_shrink", "tanh_shrink", "sparsemax",   "softmax",    "log_softmax"};
    static_assert(names.size() == static_cast<std::size_t>(Function::LogSoftmax) + 1);
    Activation activation{.function = function, .name = names.at(static_cast<std::size_t>(function))};
    if (function == Function::Selu) {
        activation.alpha = seluAlpha;
        activation.gain = seluGain;
    }
    activation.slope = function == Function::Clamp ? 1 : 0;
    activation.threshold = function == Function::HardShrink || function == Function::SoftShrink ? 0.5 : 0;
    return activation;
}

StepQuantiser StepQuantiser::around(double pivot, double below, double at, double above) {
    StepQuantiser steps{.levels = {below}};
    for (const auto& [level, inclusive] : {std::pair{at, true}, {above, false}}) {
        if (level != steps.levels.back()) {
            steps.edges.push_back({pivot, inclusive});
            steps.levels.push_back(level);
        }
    }
    return steps;
}

} // namespace lutra
