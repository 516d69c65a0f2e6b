#include "core/compile/program/table.hpp"

#include "core/base/number/cast.hpp"
#include "core/model/selu.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lutra {
namespace {

double sigmoid(double x) {
    return 1 / (1 + std::exp(-x));
}

double softplusTail(double x) {
    return std::log1p(std::exp(-std::abs(x)));
}

double softplus(double x) {
    return std::max(x, 0.0) + softplusTail(x);
}

double geluTanhTail(double x) {
    constexpr double cubic = 0.044715;
    const double magnitude = std::abs(x);
    return -magnitude * sigmoid(-2 * std::sqrt(2 / std::numbers::pi) * magnitude * (1 + cubic * x * x));
}

} // namespace

double evaluate(TableFunction function, double x) {
    using enum TableFunction;
    switch (function) {
    case Sigmoid:
        return sigmoid(x);
    case Tanh:
        return std::tanh(x);
    case Erf:
        return std::erf(x);
    case Softplus:
        return softplus(x);
    case Softsign:
        return x / (1 + std::abs(x));
    case Exp:
        return std::exp(x);
    case NegativeExp:
        return std::exp(-x);
    case EluTail:
        return std::expm1(std::min(x, 0.0));
    case SeluTail:
        return seluGain * seluAlpha * std::expm1(std::min(x, 0.0));
    case SoftplusTail:
        return softplusTail(x);
    case SwishTail:
        return -std::abs(x) * sigmoid(-std::abs(x));
    case GeluTail:
        return -std::abs(x) * std::erfc(std::abs(x) / std::numbers::sqrt2) / 2;
    case GeluTanhTail:
        return geluTanhTail(x);
    case MishTail:
        return x * std::tanh(softplus(x)) - std::max(x, 0.0);
    case Reciprocal:
        return 1 / x;
    case Sqrt:
        return std::sqrt(x);
    case InverseSqrt:
        return 1 / std::sqrt(x);
    case Log:
        break;
    }
    return std::log(x);
}

std::string_view nameOf(TableFunction function) {
    constexpr std::array names{
        "sigmoid",        "tanh",      "erf",        "softplus",      "softsign",     "exp",
        "negative_exp",   "elu_tail",  "selu_tail",  "softplus_tail", "swish_tail",   "gelu_tail",
        "gelu_tanh_tail", "mish_tail", "reciprocal", "sqrt",          "inverse_sqrt", "log"};
    static_assert(names.size() == static_cast<std::size_t>(TableFunction::Log) + 1);
    return names.at(static_cast<std::size_t>(function));
}

Wide TableIndex::unclamped(Wide code, int fraction) const {
    const Wide n = alignCode(code * multiplier, fraction, shift, rounding);
    return (mantissaBits > 0 ? logarithmicCell(n, mantissaBits) : n) + offset;
}

int TableIndex::at(Wide code, int fraction) const {
    return static_cast<int>(std::clamp<Wide>(unclamped(code, fraction), 0, size - 1));
}

} // namespace lutra
