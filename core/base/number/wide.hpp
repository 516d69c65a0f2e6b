#pragma once

#include <string>

namespace lutra {

/// Holds every code: the integer n of a fixed-point value n * 2^-fraction.
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

/// The number of bits of a non-negative value; 0 for 0.
constexpr int bitLength(Wide value) {
    const auto high = static_cast<unsigned long long>(value >> 64);
    const auto low = static_cast<unsigned long long>(value);
    if (high != 0) {
        return 128 - __builtin_clzll(high);
    }
    return low != 0 ? 64 - __builtin_clzll(low) : 0;
}

/// The width of the narrowest two's-complement integer that holds the value.
constexpr int signedBitLength(Wide value) {
    return bitLength(value < 0 ? ~value : value) + 1;
}

/// The zero bits below the lowest one of a value that is not 0.
constexpr int trailingZeros(Wide value) {
    const auto low = static_cast<unsigned long long>(value);
    return low != 0 ? __builtin_ctzll(low) : 64 + __builtin_ctzll(static_cast<unsigned long long>(value >> 64));
}

/// The least n with 2^n >= value.
constexpr int ceilLog2(Wide value) {
    return value <= 1 ? 0 : bitLength(value - 1);
}

/// value * 2^bits modulo 2^128.
constexpr Wide shiftLeft(Wide value, int bits) {
    return bits >= 128 ? 0 : static_cast<Wide>(static_cast<UnsignedWide>(value) << bits);
}

/// The codes from `low` to `high`, both included.
struct CodeRange {
    Wide low = 0;
    Wide high = 0;

    constexpr bool contains(const CodeRange& other) const { return low <= other.low && other.high <= high; }
    /// The least range that contains both.
    constexpr CodeRange joined(const CodeRange& other) const {
        return {low < other.low ? low : other.low, high > other.high ? high : other.high};
    }
    /// The width of the narrowest signed integer that holds the range.
    constexpr int signedWidth() const {
        return signedBitLength(low) > signedBitLength(high) ? signedBitLength(low) : signedBitLength(high);
    }
    bool operator==(const CodeRange&) const = default;
};

/// code * 2^-fraction, rounded to the nearest double.
double toReal(Wide code, int fraction);
/// code * 2^-fraction in decimal, with every digit.
std::string exactDecimal(Wide code, int fraction = 0);

} // namespace lutra
