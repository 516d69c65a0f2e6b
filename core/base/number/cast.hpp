#pragma once

#include "core/base/number/fixed_type.hpp"

namespace lutra {

/// The code of the same value with `dropped` fewer fractional bits, rounded. `dropped` is not negative.
constexpr Wide roundCode(Wide code, int dropped, Rounding rounding) {
    if (dropped == 0) {
        return code;
    }
    // Codes have at most maxWidth bits, so dropping more than 127 changes nothing further.
    const int bits = dropped < 127 ? dropped : 127;
    const Wide floor = code >> bits;
    const UnsignedWide half = UnsignedWide{1} << (bits - 1);
    const UnsignedWide rest = static_cast<UnsignedWide>(code) & (2 * half - 1);
    bool upOnTie = false;
    switch (rounding) {
    case Rounding::Trn:
        return floor;
    case Rounding::TrnZero:
        return floor + (code < 0 && rest != 0 ? 1 : 0);
    case Rounding::Rnd:
        upOnTie = true;
        break;
    case Rounding::RndMinInf:
        break;
    case Rounding::RndZero:
        upOnTie = code < 0;
        break;
    case Rounding::RndInf:
        upOnTie = code >= 0;
        break;
    case Rounding::RndConv:
        upOnTie = (floor & 1) != 0;
        break;
    }
    return floor + (rest > half || (rest == half && upOnTie) ? 1 : 0);
}

/// The code of the same value at another fraction: rounded if bits are dropped, modulo 2^128 if they are added.
constexpr Wide alignCode(Wide code, int from, int to, Rounding rounding) {
    return to >= from ? shiftLeft(code, to - from) : roundCode(code, from - to, rounding);
}

/// Brings a code that has the type's fraction into its range, by its overflow mode.
constexpr Wide fitCode(Wide code, const FixedType& type) {
    if (code >= type.minCode() && code <= type.maxCode()) {
        return code;
    }
    if (type.overflow == Overflow::Wrap) {
        const Wide low = code & ((Wide{1} << type.width) - 1);
        return low > type.maxCode() ? low - (Wide{1} << type.width) : low;
    }
    if (type.overflow == Overflow::SatZero) {
        return 0;
    }
    return code < 0 ? type.minCode() : type.maxCode();
}

/// What assigning the value code * 2^-fraction to a variable of the type gives, as a code of that type.
constexpr Wide castCode(Wide code, int fraction, const FixedType& type) {
    const int added = type.fraction() - fraction;
    if (code != 0 && type.overflow != Overflow::Wrap && added > 0 && signedBitLength(code) + added > 128) {
        return fitCode(code < 0 ? -(Wide{1} << maxWidth) : Wide{1} << maxWidth, type);
    }
    return fitCode(alignCode(code, fraction, type.fraction(), type.rounding), type);
}

/// The code of a finite real number at a fraction, rounded; it is clamped to +-2^maxWidth.
Wide roundReal(double value, int fraction, Rounding rounding);
/// What assigning a finite double to a variable of the type gives.
Wide castReal(double value, const FixedType& type);
/// Casts as hls4ml does with weights: the value is first printed with one decimal place a fractional bit.
Wide castWeight(double value, const FixedType& type);
/// The fewest fractional bits that hold a finite number exactly; negative for even numbers, 0 for 0.
int exactFraction(double value);

} // namespace lutra
