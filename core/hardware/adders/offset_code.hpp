#pragma once

#include "core/hardware/adders/sum_list.hpp"

namespace lutra::adders {

/// How a value is held: as unsigned bits plus a known offset, modulo 2^128. Such words add up with no sign to extend,
/// and are negated by inverting them. All their offsets meet in one constant for each output.
struct OffsetCode {
    int width = 0;
    UnsignedWide offset = 0;
    /// If not 0, the column of one more bit: a carry that was cheaper to hand on than to add to the bits above it.
    int looseCarry = 0;

    int bits() const { return width + (looseCarry > 0 ? 1 : 0); }

    /// What the bits of a term lack to be its value.
    UnsignedWide offsetAs(const AdderTerm& term) const {
        if (!term.negative) {
            return offset << term.shift;
        }
        const UnsignedWide carry = looseCarry > 0 ? UnsignedWide{1} << looseCarry : 0;
        return (1 - (UnsignedWide{1} << width) - carry - offset) << term.shift;
    }
    bool operator==(const OffsetCode&) const = default;
};

/// Of the low bits of a two's complement, with the sign inverted if it varies.
constexpr OffsetCode offsetCodeOf(const CodeRange& range) {
    const int width = varyingBits(range);
    const bool signVaries = range.low < 0 && range.high >= 0;
    return {width,
            static_cast<UnsignedWide>(signVaries ? shiftLeft(-1, width - 1) : shiftLeft(range.low >> width, width))};
}

constexpr CodeRange rangeWithout(const CodeRange& range, UnsignedWide offset) {
    return {static_cast<Wide>(range.low - offset), static_cast<Wide>(range.high - offset)};
}

} // namespace lutra::adders
