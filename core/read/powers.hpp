#pragma once

#include "core/base/error.hpp"

#include <cmath>
#include <optional>

namespace lutra {

/// A power as a product of factors x, perhaps times the root of x, and then perhaps the reciprocal of it all.
struct PowerFactors {
    int whole = 0;
    bool hasRoot = false;
    bool isReciprocal = false;
};

/// Throws an Error unless there is one exponent for all elements, and it can be built so.
inline PowerFactors powerFactorsOf(std::optional<double> exponent) {
    constexpr int largest = 8;
    const double size = std::abs(exponent.value_or(0));
    if (size == 0 || size > largest || std::fmod(size, 0.5) != 0) {
        fail("the exponent must be one multiple of 0.5, other than 0, from -{0} to {0}", largest);
    }
    return {.whole = static_cast<int>(size), .hasRoot = std::fmod(size, 1) != 0, .isReciprocal = exponent < 0.0};
}

} // namespace lutra
