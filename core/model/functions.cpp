#include "core/model/functions.hpp"

#include "core/model/selu.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lutra {

double evaluate(Function function, double x) {
    using enum Function;
    constexpr double geluCubic = 0.044715;
    switch (function) {
    case Linear:
    case Clamp:
        return x;
    case Relu:
        return std::max(x, 0.0);
    case Elu:
        return x >= 0 ? x : std::expm1(x);
    case Selu:
        return x >= 0 ? seluGain * x : seluGain * seluAlpha * std::expm1(x);
    case HardSwish:
        return x * std::clamp(x / 6 + 0.5, 0.0, 1.0);
    case Sigmoid:
        return 1 / (1 + std::exp(-x));
    case Tanh:
        return std::tanh(x);
    case Softplus:
        return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
    case Softsign:
        return x / (1 + std::abs(x));
    case Swish:
        return x * evaluate(Sigmoid, x);
    case Gelu:
        return x * std::erfc(-x / std::numbers::sqrt2) / 2;
    case GeluTanh:
        return x * evaluate(Sigmoid, 2 * std::sqrt(2 / std::numbers::pi) * x * (1 + geluCubic * x * x));
    case Mish:
        return x * std::tanh(evaluate(Softplus, x));
    case Exp:
        return std::exp(x);
    case Log:
        return std::log(x);
    case Sqrt:
        return std::sqrt(x);
    case Reciprocal:
        return 1 / x;
    case Erf:
        return std::erf(x);
    case Abs:
        return std::abs(x);
    case LogSigmoid:
        return -evaluate(Softplus, -x);
    case Squareplus:
        return (x + std::sqrt(x * x + 4)) / 2;
    case SparsePlus:
        return std::abs(x) < 1 ? (x + 1) * (x + 1) / 4 : std::max(x, 0.0);
    case HardShrink:
    case SoftShrink:
        return evaluate(Activation::of(function), x);
    case TanhShrink:
        return x - std::tanh(x);
    case Prelu:
    case Sparsemax:
    case Softmax:
    case LogSoftmax:
        break;
    }
    return std::nan("");
}

double evaluate(const Activation& activation, double x) {
    const auto bounded = [&](double y) {
        return std::min(std::max(y, activation.floor.value_or(y)), activation.ceiling.value_or(HUGE_VAL));
    };
    if (activation.function == Function::Relu) {
        return x > activation.threshold ? bounded(x) : activation.slope * (x - activation.threshold);
    }
    if (activation.function == Function::Elu || activation.function == Function::Selu) {
        return activation.gain * (x >= 0 ? x : activation.alpha * std::expm1(x));
    }
    if (activation.function == Function::HardShrink || activation.function == Function::SoftShrink) {
        const double cut = activation.function == Function::SoftShrink ? std::copysign(activation.threshold, x) : 0;
        return std::abs(x) > activation.threshold ? x - cut : 0;
    }
    return activation.function == Function::Clamp ? bounded(activation.slope * x + activation.offset)
                                                  : evaluate(activation.function, x);
}

} // namespace lutra
