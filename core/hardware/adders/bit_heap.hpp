#pragma once

#include "core/hardware/adders/carry_chains.hpp"

#include <array>
#include <deque>
#include <optional>

namespace lutra::adders {

/// One bit of a word, or a constant.
struct Bit {
    int word = BitField::zeros;
    int index = 0;
    bool inverted = false;
    int depth = 0;

    bool isConstant() const { return word == BitField::zeros; }
    Bit operator~() const { return {word, index, !inverted, depth}; }
};

BitRow rowOf(std::span<const Bit> bits);

/// A sum modulo 2^width, as columns of bits of equal weight.
class BitHeap {
public:
    struct Sum {
        std::vector<Bit> bits;
        std::vector<CarryChain> chains;
        int luts = 0;
        int depth = 0;
    };
    /// Whether a chain waits for late bits to fill its inputs, or starts with those that are there.
    enum class Pace { Full, Early };

    explicit BitHeap(int width) : columns_(width) {}

    /// Ignores zeros, and columns beyond the width.
    void add(int column, const Bit& bit);
    /// Adds the heap up with chains, whose words are numbered from `firstWord`.
    Sum reduce(int firstWord, Pace pace) &&;

private:
    /// A chain takes three bits in each column from `from`, and one in column `to`.
    struct Stretch {
        int from = 0;
        int to = 0;
        /// It takes no bit that is deeper.
        int depth = 0;
    };
    using Slots = std::array<Bit, 3>;

    int heightAt(int column) const;
    void foldLowOnes();
    std::optional<Stretch> nextStretch(Pace pace) const;
    Stretch earliestPart(const Stretch& stretch) const;
    std::optional<Bit> takeCarry(const Stretch& stretch);
    Slots takeSlots(int column, int count, int depth, const Slots& below);
    CarryChain takeChain(const Stretch& stretch);

    /// Each in order of depth.
    std::vector<std::deque<Bit>> columns_;
};

} // namespace lutra::adders
