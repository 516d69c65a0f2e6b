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

/// The bit of each row.
using ChainColumn = std::array<Bit, 3>;

BitRow rowOf(std::span<const Bit> bits);

/// A sum modulo 2^width, as columns of bits of equal weight.
class BitHeap {
public:
    struct Sum {
        std::vector<Bit> bits;
        /// One more bit, if its column is not 0.
        Bit looseCarry;
        int looseColumn = 0;
        std::vector<CarryChain> chains;
    };
    /// Whether the last chain may stop where only single bits are left above it, and hand on its carry.
    enum class Finish { Word, LooseCarry };

    BitHeap(int width, UnsignedWide constant) : columns_(width), ones_(constant) {}

    /// Ignores columns beyond the width.
    void add(int column, const Bit& bit);
    /// Adds the heap up with chains, whose words are numbered from `firstWord`.
    Sum reduce(int firstWord, Finish finish) &&;

private:
    /// A chain takes three bits in each column from `from`, and one in column `to`.
    struct Stretch {
        int from = 0;
        int to = 0;
        /// It takes no bit that is deeper.
        int depth = 0;
        /// A chain of two rows can leave column `to` to its carry.
        bool takesLast = true;
    };

    int heightAt(int column) const;
    bool hasOne(int column) const;
    bool takeOne(int column);
    bool moveCrowdedOne();
    std::optional<Stretch> nextStretch() const;
    bool stopShort(Stretch& stretch) const;
    Bit takeCarry(const Stretch& stretch);
    ChainColumn takeSlots(int column, int count, int depth, const ChainColumn& below);
    CarryChain takeChain(const Stretch& stretch);

    /// Each in order of depth.
    std::vector<std::deque<Bit>> columns_;
    /// The bits of the constant that no chain has taken yet.
    UnsignedWide ones_;
};

} // namespace lutra::adders
