#include "core/run/emulator/pass.hpp"

#include <algorithm>

namespace lutra {

Rounder Rounder::make(const CodeRange& range, int dropped, Rounding rounding) {
    Rounder rounder{.dropped = std::min({dropped, range.signedWidth() + 1, maxWidth + 1}),
                    .exactBits = range.signedWidth()};
    if (dropped == 0) {
        return rounder;
    }
    const Wide half = Wide{1} << (rounder.dropped - 1);
    switch (rounding) {
    case Rounding::Trn:
        break;
    case Rounding::TrnZero:
        rounder.offsetIfNegative = half - 1 + half;
        break;
    case Rounding::Rnd:
        rounder.offset = half;
        break;
    case Rounding::RndMinInf:
        rounder.offset = half - 1;
        break;
    case Rounding::RndZero:
        rounder.offset = half - 1;
        rounder.offsetIfNegative = 1;
        break;
    case Rounding::RndInf:
        rounder.offset = half;
        rounder.offsetIfNegative = -1;
        break;
    case Rounding::RndConv:
        rounder.offset = half - 1;
        rounder.parity = 1;
        break;
    }
    if (range.low >= 0) {
        rounder.offsetIfNegative = 0;
    }
    const int sumBits = signedBitLength(range.high + rounder.offset + rounder.parity);
    rounder.exactBits = std::max({rounder.exactBits, sumBits, rounder.dropped + 1});
    return rounder;
}

} // namespace lutra
