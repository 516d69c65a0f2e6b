#pragma once

#include "core/hardware/netlist/deferred.hpp"

/// Exact arithmetic on deferred numbers, which folds whatever is constant.
namespace lutra::netlisting {

/// a + b, or a - b.
Deferred added(Workshop& workshop, const Deferred& a, const Deferred& b, bool subtracts = false);
Deferred scaled(Workshop& workshop, const Deferred& x, const Dyadic& factor, bool mayUseDsps);
/// Two variables may use DSP blocks in any case.
Deferred multiplied(Workshop& workshop, const Deferred& a, const Deferred& b, bool mayUseDsps);
/// x / divisor, cut toward zero at a fraction on which x lies.
Deferred divided(Workshop& workshop, const Deferred& x, int divisor, int fraction);
/// The greatest, or the least, of one or more.
Deferred extremeOf(Workshop& workshop, std::span<const Deferred> numbers, bool isGreatest);
/// a > b ? c : d
Deferred ifGreater(Workshop& workshop, const Deferred& a, const Deferred& b, const Deferred& c, const Deferred& d);
/// x rounded, as what is left above the fraction and one bit: in a sum that bit needs no adder of its own.
SignalTerms roundedTerm(Workshop& workshop, const Signal& x, int fraction, Rounding rounding);

} // namespace lutra::netlisting
