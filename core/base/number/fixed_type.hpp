#pragma once

#include "core/base/number/wide.hpp"

#include <array>
#include <string>
#include <string_view>

namespace lutra {

/// ap_fixed's quantisation modes: down; toward zero; and to the nearest, with a tie going up, down, toward zero,
/// away from zero or to even.
enum class Rounding { Trn, TrnZero, Rnd, RndMinInf, RndZero, RndInf, RndConv };
/// ap_fixed's overflow modes: keep the low bits; clamp; give zero; clamp to a symmetric range.
enum class Overflow { Wrap, Sat, SatZero, SatSym };

inline constexpr std::array allRoundings{Rounding::Trn,     Rounding::TrnZero, Rounding::Rnd,    Rounding::RndMinInf,
                                         Rounding::RndZero, Rounding::RndInf,  Rounding::RndConv};
inline constexpr std::array allOverflows{Overflow::Wrap, Overflow::Sat, Overflow::SatZero, Overflow::SatSym};

/// The widest type, and the widest exact intermediate: the sum of two still fits a Wide.
inline constexpr int maxWidth = 126;
/// The limit on a type's integer bits, on either side of zero.
inline constexpr int maxIntegerBits = 256;

/// An ap_fixed or ap_ufixed type. `integer` counts the sign bit, and may be negative or above `width`.
struct FixedType {
    int width = 16;
    int integer = 6;
    bool isSigned = true;
    Rounding rounding = Rounding::Trn;
    Overflow overflow = Overflow::Wrap;

    constexpr int fraction() const { return width - integer; }
    constexpr Wide maxCode() const { return (Wide{1} << (isSigned ? width - 1 : width)) - 1; }
    /// The least code that a cast can give; SatSym never gives the most negative one, unless it is the only bit.
    constexpr Wide minCode() const {
        if (!isSigned) {
            return 0;
        }
        return overflow == Overflow::SatSym && width > 1 ? -maxCode() : -maxCode() - 1;
    }
    constexpr CodeRange codes() const { return {minCode(), maxCode()}; }
    double step() const { return toReal(1, fraction()); }
    double lowest() const { return toReal(minCode(), fraction()); }
    double highest() const { return toReal(maxCode(), fraction()); }

    bool operator==(const FixedType&) const = default;
};

/// The narrowest type with this fraction that holds the codes; unsigned if none is negative.
FixedType narrowestType(const CodeRange& codes, int fraction);
/// The narrowest type that holds every value of two others. It may be wider than maxWidth.
FixedType holdingBoth(const FixedType& a, const FixedType& b);
/// The rounding, saturating type of this width with the fewest integer bits that holds the values from low to high.
FixedType typeCovering(double low, double high, int width, bool isSigned);

/// "TRN", "RND_CONV", "SAT", ...
std::string_view nameOf(Rounding rounding);
std::string_view nameOf(Overflow overflow);

/// Valid C++, with default modes left out: "ap_fixed<12,4,AP_RND,AP_SAT>".
std::string toString(const FixedType& type);
/// For tight places: "<12,4>", or "u<12,4>" if unsigned.
std::string toShortString(const FixedType& type);
/// Reads ap_fixed, ap_ufixed, ap_int and ap_uint, with or without the ap_ and AP_ prefixes, and the short form.
/// Throws an Error that says what is wrong and how to spell it.
FixedType parseFixedType(std::string_view text);

} // namespace lutra
