#pragma once

#include "core/base/number/wide.hpp"

#include <span>
#include <vector>

namespace lutra {

/// Neighbouring bits of one word. Words are numbered with the inputs first, then the chains.
/// An input's word is its code in two's complement, and no bit is read beyond those that its range needs.
struct BitField {
    /// In place of a word: zeros, or ones if inverted.
    static constexpr int zeros = -1;

    int word = zeros;
    int from = 0;
    int width = 0;
    bool inverted = false;
    bool operator==(const BitField&) const = default;
};

/// Fields side by side, the lowest first. A row is only wires: its inversions vanish into the LUTs that read it.
using BitRow = std::vector<BitField>;

/// One adder of unsigned rows: the word (rows[0] + rows[1] + rows[2] + carry) modulo 2^width.
struct CarryChain {
    /// Two or three, each of exactly `width` bits.
    std::vector<BitRow> rows;
    /// One bit.
    BitField carry{.width = 1};
    int width = 0;
    /// The most chains on a path from an input, with this one and the input's own depth.
    int depth = 0;
    int luts = 0;
    bool operator==(const CarryChain&) const = default;
};

/// An adder graph as an FPGA builds it. Signs and constants have become inverted and constant bits, and the bits of
/// each sum's terms are dealt out so that few of a chain's inputs stay empty.
struct CarryChains {
    struct Output {
        /// At least one bit. They are in two's complement if the range has negative codes, and else unsigned.
        BitRow bits;
        /// The sum's exact range; if it can wrap, every signed code of its bits.
        CodeRange range;
        bool operator==(const Output&) const = default;
    };

    int inputs = 0;
    /// Each reads only earlier words.
    std::vector<CarryChain> chains;
    std::vector<Output> outputs;

    bool operator==(const CarryChains&) const = default;
};

/// The outputs' codes for one code of each input.
std::vector<Wide> evaluate(const CarryChains& chains, std::span<const Wide> inputs);

} // namespace lutra
