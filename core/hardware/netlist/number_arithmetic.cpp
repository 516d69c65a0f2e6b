#include "core/hardware/netlist/number_arithmetic.hpp"

#include <algorithm>

namespace lutra::netlisting {
namespace {

/// The product of a wider dividend and a reciprocal would not fit a Wide.
constexpr int mostDividendBits = 52;

/// One sum of a few signals with any weights. It is known to lie in the range, if one is given.
Deferred weightedSum(Workshop& workshop, std::vector<Signal> inputs, const std::vector<Dyadic>& weights,
                     bool mayUseDsps, const std::optional<DyadicRange>& known = {}) {
    SumMatrix matrix{.outputs = {{}}, .mayUseDsps = mayUseDsps};
    for (const Dyadic& weight : weights) {
        matrix.outputs[0].push_back({static_cast<int>(matrix.outputs[0].size()), weight});
    }
    return Deferred::sumOf(workshop, std::move(matrix), std::move(inputs), known);
}

/// The quotient of the high half, and then that of what it leaves. Both have the sign of x.
Deferred dividedInHalves(Workshop& workshop, const Signal& x, int divisor, int fraction, int lowBits) {
    const int coarse = fraction - lowBits;
    const Signal high = add(workshop.cells, x.floored(coarse), Signal::ofBit(x.sign(), coarse));
    const Signal quotient = divided(workshop, Deferred(high), divisor, coarse).built(workshop);
    const Deferred rest = weightedSum(workshop, {x, quotient}, {Dyadic(1, 0), Dyadic(-divisor, 0)}, false,
                                      DyadicRange::of({-divisor, divisor}, coarse));
    return added(workshop, Deferred(quotient), divided(workshop, rest, divisor, fraction));
}

} // namespace

Deferred added(Workshop& workshop, const Deferred& a, const Deferred& b, bool subtracts) {
    const Dyadic sign(subtracts ? -1 : 1, 0);
    if (b.isConstant()) {
        return a.plus(workshop, b.range().low * sign);
    }
    if (a.isConstant() && !subtracts) {
        return added(workshop, b, a);
    }
    return weightedSum(workshop, {a.built(workshop), b.built(workshop)}, {Dyadic(1, 0), sign}, false);
}

Deferred scaled(Workshop& workshop, const Deferred& x, const Dyadic& factor, bool mayUseDsps) {
    if (x.isConstant() || factor.isZero()) {
        return Deferred(x.range().low * factor);
    }
    if (factor.code() == 1) {
        return x.shifted(-factor.fraction());
    }
    // An offset that would need an adder of its own joins those of the product.
    const Dyadic offset = x.plainOffset();
    return weightedSum(workshop, {x.plus(workshop, -offset).built(workshop)}, {factor}, mayUseDsps)
        .plus(workshop, offset * factor);
}

Deferred multiplied(Workshop& workshop, const Deferred& a, const Deferred& b, bool mayUseDsps) {
    if (a.isConstant() || b.isConstant()) {
        return a.isConstant() ? scaled(workshop, b, a.range().low, mayUseDsps)
                              : scaled(workshop, a, b.range().low, mayUseDsps);
    }
    const Signal left = a.built(workshop);
    return Deferred::sumOf(workshop, variableProduct(workshop.cells, left, b.built(workshop), workshop.dspPorts));
}

Deferred divided(Workshop& workshop, const Deferred& x, int divisor, int fraction) {
    const int divisorBits = ceilLog2(divisor);
    if (divisor == 1 << divisorBits) {
        return x.shifted(-divisorBits).rounded(workshop, fraction, Rounding::TrnZero);
    }
    const Signal dividend = x.built(workshop);
    const CodeRange codes = dividend.range().codesAt(fraction);
    const CodeRange quotients{codes.low / divisor, codes.high / divisor};
    if (quotients.low == quotients.high) {
        return Deferred(Dyadic(quotients.low, fraction));
    }
    const int bits = bitLength(std::max(-codes.low, codes.high));
    if (bits > mostDividendBits) {
        return dividedInHalves(workshop, dividend, divisor, fraction, bits / 2);
    }
    // The reciprocal is too large by less than 1 / (dividend * divisor). Rounding the product down therefore gives the
    // quotient, or one less if the dividend is negative.
    const int precision = bits + divisorBits;
    const Dyadic reciprocal((Wide{1} << precision) / divisor + 1, precision);
    const DyadicRange known{Dyadic(quotients.low, fraction),
                            Dyadic(quotients.high + 1, fraction) - Dyadic(1, fraction + precision)};
    return weightedSum(workshop, {dividend, Signal::ofBit(dividend.sign(), fraction)}, {reciprocal, Dyadic(1, 0)},
                       false, known)
        .rounded(workshop, fraction, Rounding::Trn);
}

Deferred extremeOf(Workshop& workshop, std::span<const Deferred> numbers, bool isGreatest) {
    if (numbers.size() == 1) {
        return numbers[0];
    }
    const Deferred a = extremeOf(workshop, numbers.first(numbers.size() / 2), isGreatest);
    const Deferred b = extremeOf(workshop, numbers.subspan(numbers.size() / 2), isGreatest);
    const auto extreme = [&](const Dyadic& x, const Dyadic& y) { return (x < y) == isGreatest ? y : x; };
    const DyadicRange range{extreme(a.range().low, b.range().low), extreme(a.range().high, b.range().high)};
    if (a.isConstant() || b.isConstant()) {
        return (a.isConstant() ? b : a).clamped(workshop, range);
    }
    const Signal left = a.built(workshop);
    const Signal right = b.built(workshop);
    const NetBit isBelow = isLess(workshop.cells, left, right);
    return Deferred(choose(workshop.cells, isGreatest ? isBelow : ~isBelow, right, left, range));
}

Deferred ifGreater(Workshop& workshop, const Deferred& a, const Deferred& b, const Deferred& c, const Deferred& d) {
    const Signal left = a.built(workshop);
    const NetBit isGreater = isLess(workshop.cells, b.built(workshop), left);
    if (isGreater.isConstant()) {
        return isGreater == oneBit ? c : d;
    }
    const Signal chosen = c.built(workshop);
    return Deferred(choose(workshop.cells, isGreater, chosen, d.built(workshop), c.range().joined(d.range())));
}

SignalTerms roundedTerm(Workshop& workshop, const Signal& x, int fraction, Rounding rounding) {
    SignalTerms result{{{x.floored(fraction)}}, x.range().rounded(fraction, rounding)};
    if (const NetBit step = roundsUp(workshop.cells, x, fraction, rounding); step != zeroBit) {
        result.terms.push_back({Signal::ofBit(step, fraction)});
    }
    return result;
}

} // namespace lutra::netlisting
