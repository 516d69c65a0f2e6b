#include "core/compile/program/table.hpp"

#include "core/base/number/cast.hpp"
#include "core/model/functions.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {

double evaluate(TableFunction function, double x) {
    using enum TableFunction;
    // Where f(x) - f(-x) = x, the tail is the function's own lower half.
    const auto tail = [x](Function whole) { return evaluate(whole, -std::abs(x)); };
    switch (function) {
    case Sigmoid:
        return evaluate(Function::Sigmoid, x);
    case Tanh:
        return evaluate(Function::Tanh, x);
    case Erf:
        return evaluate(Function::Erf, x);
    case Softplus:
        return evaluate(Function::Softplus, x);
    case Softsign:
        return evaluate(Function::Softsign, x);
    case Exp:
        return evaluate(Function::Exp, x);
    case NegativeExp:
        return evaluate(Function::Exp, -x);
    case EluTail:
        return evaluate(Function::Elu, std::min(x, 0.0));
    case SeluTail:
        return evaluate(Function::Selu, std::min(x, 0.0));
    case SoftplusTail:
        return tail(Function::Softplus);
    case SwishTail:
        return tail(Function::Swish);
    case GeluTail:
        return tail(Function::Gelu);
    case GeluTanhTail:
        return tail(Function::GeluTanh);
    case MishTail:
        return evaluate(Function::Mish, x) - std::max(x, 0.0);
    case Reciprocal:
        return evaluate(Function::Reciprocal, x);
    case Sqrt:
        return evaluate(Function::Sqrt, x);
    case InverseSqrt:
        return 1 / evaluate(Function::Sqrt, x);
    case Log:
        break;
    }
    return evaluate(Function::Log, x);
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
