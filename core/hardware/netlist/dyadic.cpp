#include "core/hardware/netlist/dyadic.hpp"

#include "core/base/number/cast.hpp"

#include <algorithm>

namespace lutra::netlisting {

Dyadic::Dyadic(Wide code, int fraction) {
    if (code != 0) {
        const int zeros = trailingZeros(code);
        code_ = code >> zeros;
        fraction_ = fraction - zeros;
    }
}

Wide Dyadic::codeAt(int fraction) const {
    return alignCode(code_, fraction_, fraction, Rounding::Trn);
}

Dyadic Dyadic::rounded(int fraction, Rounding rounding) const {
    return fraction >= fraction_ ? *this : Dyadic(roundCode(code_, fraction_ - fraction, rounding), fraction);
}

Dyadic Dyadic::operator+(const Dyadic& other) const {
    const int finer = std::max(fraction_, other.fraction_);
    return {codeAt(finer) + other.codeAt(finer), finer};
}

std::strong_ordering Dyadic::operator<=>(const Dyadic& other) const {
    // Only the finer number is shifted, and downward, so that no code can overflow.
    if (fraction_ > other.fraction_) {
        return codeAt(other.fraction_) < other.code_ ? std::strong_ordering::less : std::strong_ordering::greater;
    }
    return fraction_ == other.fraction_ ? code_ <=> other.code_ : 0 <=> (other <=> *this);
}

DyadicRange DyadicRange::joined(const DyadicRange& other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
}

DyadicRange DyadicRange::clamped(const DyadicRange& limits) const {
    return {std::clamp(low, limits.low, limits.high), std::clamp(high, limits.low, limits.high)};
}

DyadicRange DyadicRange::operator*(const Dyadic& factor) const {
    return factor.code() < 0 ? DyadicRange{high * factor, low * factor} : DyadicRange{low * factor, high * factor};
}

} // namespace lutra::netlisting
