#include "core/base/number/wide.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

/// Multiplies a number whose decimal digits are stored lowest first.
void multiplyDigits(std::string& digits, int factor) {
    int carry = 0;
    for (char& digit : digits) {
        carry += (digit - '0') * factor;
        digit = static_cast<char>('0' + carry % 10);
        carry /= 10;
    }
    if (carry != 0) {
        digits.push_back(static_cast<char>('0' + carry));
    }
}

} // namespace

double toReal(Wide code, int fraction) {
    return std::ldexp(static_cast<double>(code), -fraction);
}

std::string exactDecimal(Wide code, int fraction) {
    if (code == 0) {
        return "0";
    }
    UnsignedWide magnitude = code < 0 ? -static_cast<UnsignedWide>(code) : static_cast<UnsignedWide>(code);
    for (; fraction > 0 && magnitude % 2 == 0; --fraction) {
        magnitude /= 2;
    }
    std::string digits;
    for (; magnitude != 0; magnitude /= 10) {
        digits.push_back(static_cast<char>('0' + static_cast<int>(magnitude % 10)));
    }
    // Halving is multiplying by five and moving the point.
    for (int bit = 0; bit < std::abs(fraction); ++bit) {
        multiplyDigits(digits, fraction > 0 ? 5 : 2);
    }
    if (fraction > 0) {
        digits.resize(std::max<std::size_t>(digits.size(), fraction + 1), '0');
        digits.insert(fraction, 1, '.');
    }
    if (code < 0) {
        digits.push_back('-');
    }
    return {digits.rbegin(), digits.rend()};
}

} // namespace lutra
