#pragma once

#include "core/run/emulator/product_kernels.hpp"

namespace lutra {

/// The weights of a Contract, as codes that give the accumulator's fraction once a product is shifted left by `shift`.
struct WeightCodes {
    /// (depth, filters)
    std::vector<Wide> codes;
    int depth = 0;
    int filters = 0;
    /// Negative if the accumulator drops bits of the products.
    int shift = 0;
    CodeRange range;

    /// Moves the factors of two that all weights share into the shift.
    WeightCodes(std::vector<Wide> weightCodes, int filterCount, int productShift);

    Wide at(int row, int filter) const { return codes[static_cast<std::size_t>(row) * filters + filter]; }
};

/// A part of each input code, of at most 16 bits. The parts, each shifted left, add up to the code.
struct InputDigit {
    CodeRange range;
    int shift = 0;

    bool isUnsigned() const { return range.signedWidth() > 16; }
};

/// The number of signed 16-bit digits that each weight needs.
int weightDigitCount(const WeightCodes& weights);

/// For ProductKernels::sumPairs and sumPairsCoarsely, with a panel that holds the pairs of one input digit after those
/// of another. The low `sumBits` of each sum come out right. Adds to each filter's entry of `offsets` what its sum must
/// start from.
FilterBank pairBank(const WeightCodes& weights, const std::vector<InputDigit>& digits, int sumBits,
                    std::vector<Wide>& offsets);
/// For ProductKernels::sumHalves. The products lose from 1 to 16 bits, by truncation.
FilterBank halfBank(const WeightCodes& weights);
/// For ProductKernels::sumWhole.
FilterBank wholeBank(const WeightCodes& weights, const ProductRounding& rounding);

} // namespace lutra
