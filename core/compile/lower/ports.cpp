#include "core/compile/lower/ports.hpp"

#include <algorithm>
#include <optional>

namespace lutra {
namespace {

/// The fractional bits of a number that decide how it rounds to the type.
int decidingFraction(const FixedType& type) {
    constexpr int tieBits = 12;
    constexpr int leastTieFraction = 16;
    if (type.rounding == Rounding::Trn || type.rounding == Rounding::Rnd) {
        return type.fraction() + (type.rounding == Rounding::Rnd ? 1 : 0);
    }
    return std::max(type.fraction() + tieBits, leastTieFraction);
}

/// Whether the cast of a number depends on nothing above the type's own integer bits.
bool readsOnlyLowBits(const FixedType& type) {
    return type.overflow == Overflow::Wrap && type.rounding != Rounding::TrnZero &&
           type.rounding != Rounding::RndZero && type.rounding != Rounding::RndInf;
}

} // namespace

FixedType portTypeFor(std::span<const ElementTypes> casts) {
    constexpr int spareIntegerBits = 4;
    constexpr int leastSpareInteger = 8;
    std::optional<FixedType> port;
    bool allWrap = true;
    bool allClamp = true;
    for (const ElementTypes& types : casts) {
        for (const FixedType& type : types.types()) {
            if (type != noBits) {
                const FixedType needed{type.integer + decidingFraction(type), type.integer, type.isSigned};
                port = holdingBoth(port.value_or(needed), needed);
                allWrap = allWrap && readsOnlyLowBits(type);
                allClamp = allClamp && (type.overflow == Overflow::Sat || type.overflow == Overflow::SatSym);
            }
        }
    }
    FixedType type = port.value_or(FixedType{.width = 1, .integer = 1, .isSigned = false});
    if (!allWrap && !allClamp) {
        const int integer = std::max(type.integer + spareIntegerBits, leastSpareInteger);
        type = {integer + type.fraction(), integer};
    }
    type.overflow = allWrap ? Overflow::Wrap : Overflow::Sat;
    type.width = std::min(type.width, maxWidth);
    return type;
}

} // namespace lutra
