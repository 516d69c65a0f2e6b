#pragma once

#include "core/base/number/fixed_type.hpp"

#include <compare>

namespace lutra::netlisting {

/// The number code * 2^-fraction, in lowest terms. Its arithmetic is exact.
class Dyadic {
public:
    /// The fraction of zero, which lies on every grid.
    static constexpr int coarsest = -(1 << 20);

    Dyadic() = default;
    Dyadic(Wide code, int fraction);

    Wide code() const { return code_; }
    int fraction() const { return fraction_; }
    bool isZero() const { return code_ == 0; }
    /// The code at another fraction, rounded down.
    Wide codeAt(int fraction) const;
    Dyadic rounded(int fraction, Rounding rounding) const;
    /// Times 2^exponent.
    Dyadic shifted(int exponent) const { return {code_, fraction_ - exponent}; }

    Dyadic operator-() const { return {-code_, fraction_}; }
    Dyadic operator+(const Dyadic& other) const;
    Dyadic operator-(const Dyadic& other) const { return *this + -other; }
    Dyadic operator*(const Dyadic& other) const { return {code_ * other.code_, fraction_ + other.fraction_}; }
    std::strong_ordering operator<=>(const Dyadic& other) const;
    bool operator==(const Dyadic&) const = default;

private:
    Wide code_ = 0;
    int fraction_ = coarsest;
};

/// The numbers from `low` to `high`, both included.
struct DyadicRange {
    Dyadic low;
    Dyadic high;

    static DyadicRange of(const CodeRange& codes, int fraction) {
        return {{codes.low, fraction}, {codes.high, fraction}};
    }
    /// The codes of a fraction that lie inside.
    CodeRange codesAt(int fraction) const { return {-(-low).codeAt(fraction), high.codeAt(fraction)}; }
    bool contains(const DyadicRange& other) const { return low <= other.low && other.high <= high; }
    DyadicRange joined(const DyadicRange& other) const;
    /// Each end moved to the nearest number of the limits.
    DyadicRange clamped(const DyadicRange& limits) const;
    DyadicRange rounded(int fraction, Rounding rounding) const {
        return {low.rounded(fraction, rounding), high.rounded(fraction, rounding)};
    }
    DyadicRange operator+(const DyadicRange& other) const { return {low + other.low, high + other.high}; }
    DyadicRange operator+(const Dyadic& offset) const { return {low + offset, high + offset}; }
    DyadicRange operator*(const Dyadic& factor) const;
    DyadicRange operator*(const DyadicRange& other) const { return (*this * other.low).joined(*this * other.high); }
    bool operator==(const DyadicRange&) const = default;
};

} // namespace lutra::netlisting
