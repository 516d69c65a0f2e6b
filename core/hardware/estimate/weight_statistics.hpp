#pragma once

#include "core/base/number/wide.hpp"

#include <map>
#include <span>

namespace lutra {

/// What multiplying by a set of constants takes. A constant with one non-zero signed digit is a shift, one with two is
/// an addition, and any other needs a multiplier. Equal products of one input are built once.
struct WeightStatistics {
    double nonZero = 0;
    double shiftAdds = 0;
    /// The products that need a multiplier, by the width of their constant.
    std::map<int, double> hardByWidth;

    double hard() const;
    WeightStatistics scaled(double factor) const;
};

/// The fewest non-zero digits with which a number can be written in the digits -1, 0 and 1.
int signedDigits(Wide code);

/// Each run of `perInput` codes multiplies one input.
WeightStatistics weightStatistics(std::span<const Wide> codes, int perInput);
/// For constants that are built of shifts and adds alone, each multiplying an input of its own.
WeightStatistics shiftAddStatistics(std::span<const Wide> codes);

} // namespace lutra
