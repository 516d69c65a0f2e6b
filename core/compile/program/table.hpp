#pragma once

#include "core/base/number/fixed_type.hpp"

namespace lutra {

/// A tail is what remains of a function after relu(x) is taken off. It fades on both sides, so a short table holds it.
enum class TableFunction {
    Sigmoid,
    Tanh,
    Erf,
    Softplus,
    Softsign,
    Exp,
    /// exp(-x)
    NegativeExp,
    /// exp(min(x, 0)) - 1
    EluTail,
    /// EluTail times selu's two constants.
    SeluTail,
    SoftplusTail,
    SwishTail,
    GeluTail,
    GeluTanhTail,
    MishTail,
    Reciprocal,
    Sqrt,
    InverseSqrt,
    Log,
};

double evaluate(TableFunction function, double x);
/// A lower-case identifier: "sigmoid", "inverse_sqrt".
std::string_view nameOf(TableFunction function);

/// Which entry of a table a value x reads. With n = x * multiplier * 2^shift, rounded to an integer, it is
///     n + offset                       in a linear table,
///     logarithmicCell(n) + offset      in a logarithmic one,
/// clamped to the table.
struct TableIndex {
    int size = 0;
    int multiplier = 1;
    int shift = 0;
    Rounding rounding = Rounding::Trn;
    int offset = 0;
    /// Above 0 the table is logarithmic, with 2^mantissaBits cells an octave.
    int mantissaBits = 0;

    /// The position before it is clamped; outside the table, x lies beyond the range that the table covers.
    Wide unclamped(Wide code, int fraction) const;
    int at(Wide code, int fraction) const;
    bool operator==(const TableIndex&) const = default;
};

/// 0 for n below 0; n itself up to 2^(mantissaBits + 1); beyond that, with e = bitLength(n) - mantissaBits - 1,
/// (e << mantissaBits) + (n >> e).
constexpr Wide logarithmicCell(Wide n, int mantissaBits) {
    if (n < 0) {
        return 0;
    }
    const int exponent = bitLength(n) - mantissaBits - 1;
    return exponent <= 0 ? n : (Wide{exponent} << mantissaBits) + (n >> exponent);
}

} // namespace lutra
