#include "core/model/activation.hpp"

#include "core/model/selu.hpp"

namespace lutra {

Activation Activation::of(Function function) {
    constexpr std::array names{"linear",     "relu",    "prelu", "elu",         "selu",       "clip",
                               "hard_swish", "sigmoid", "tanh",  "softplus",    "softsign",   "swish",
                               "gelu",       "gelu",    "mish",  "exponential", "log",        "sqrt",
                               "reciprocal", "erf",     "abs",   "softmax",     "log_softmax"};
    static_assert(names.size() == static_cast<std::size_t>(Function::LogSoftmax) + 1);
    Activation activation{.function = function, .name = names.at(static_cast<std::size_t>(function))};
    if (function == Function::Selu) {
        activation.alpha = seluAlpha;
        activation.gain = seluGain;
    }
    activation.slope = function == Function::Clamp ? 1 : 0;
    return activation;
}

} // namespace lutra
