#include "core/hardware/adders/chain_layout.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/adders/bit_heap.hpp"

#include <algorithm>

namespace lutra::adders {

namespace {

/// A value as unsigned bits plus a known offset. Such words add up with no sign to extend, and are negated by
/// inverting them. All their offsets meet in one constant for each output. Offsets count modulo 2^128.
struct OffsetWord {
    std::vector<Bit> bits;
    UnsignedWide offset = 0;
};

/// The word of a value whose low bits are those of its two's complement.
OffsetWord offsetWordOf(std::vector<Bit> bits, const CodeRange& range) {
    const int width = varyingBits(range);
    if (range.low < 0 && range.high >= 0) {
        if (sizeOf(bits) == width) {
            bits.back() = ~bits.back();
            return {std::move(bits), static_cast<UnsignedWide>(shiftLeft(-1, width - 1))};
        }
        return {std::move(bits), 0};
    }
    return {std::move(bits), static_cast<UnsignedWide>(shiftLeft(range.low >> width, width))};
}

class ChainLayout {
public:
    ChainLayout(const SumList& list, std::span<const CodeRange> ranges)
        : list_(list), ranges_(ranges), needed_(ranges.size()), isOutput_(ranges.size()) {
        result_.inputs = sizeOf(list.inputs);
        findNeededBits();
    }

    CarryChains run(int mostDepth, const Job& job) && {
        for (const AdderProblem::Input& input : list_.inputs) {
            std::vector<Bit> bits;
            for (int index = 0; index < varyingBits(input.range); ++index) {
                bits.push_back({sizeOf(words_), index, false, input.depth});
            }
            words_.push_back(offsetWordOf(std::move(bits), input.range));
        }
        for (const Terms& terms : list_.shared) {
            job.throwIfStopped();
            words_.push_back(sharedWord(terms, sizeOf(words_)));
        }
        for (const SumList::Output& output : list_.outputs) {
            job.throwIfStopped();
            const int width = std::max(1, wordWidth(output.range));
            const std::vector<Bit> bits =
                addUp(output.terms, offsetOf(output.terms) + output.constant, width, mostDepth);
            result_.outputs.push_back({rowOf(bits), output.range});
        }
        return std::move(result_);
    }

private:
    void findNeededBits() {
        const auto need = [&](const Terms& terms, int bits) {
            for (const AdderTerm& term : terms) {
                needed_[term.node] = std::max(needed_[term.node], bits - term.shift);
            }
        };
        for (const SumList::Output& output : list_.outputs) {
            need(output.terms, wordWidth(output.range));
            if (output.terms.size() == 1 && !output.terms[0].negative && output.constant == 0) {
                isOutput_[output.terms[0].node] = true;
            }
        }
        for (int sum = sizeOf(list_.shared) - 1; sum >= 0; --sum) {
            need(list_.shared[sum], needed_[result_.inputs + sum]);
        }
    }

    /// What the terms' bits lack to be their sum.
    UnsignedWide offsetOf(const Terms& terms) const {
        UnsignedWide offset = 0;
        for (const AdderTerm& term : terms) {
            const OffsetWord& word = words_[term.node];
            const UnsignedWide ones = (UnsignedWide{1} << word.bits.size()) - 1;
            offset += (term.negative ? -(word.offset + ones) : word.offset) << term.shift;
        }
        return offset;
    }

    OffsetWord sharedWord(const Terms& terms, int node) {
        const CodeRange& range = ranges_[node];
        const UnsignedWide offset = offsetOf(terms);
        const bool exactTerms = std::ranges::all_of(terms, [&](const AdderTerm& term) { return !isCut_[term.node]; });
        const CodeRange sum{static_cast<Wide>(range.low - offset), static_cast<Wide>(range.high - offset)};
        // Terms that lack their high bits say nothing of the range that their bits add up to.
        const bool twosComplement = isOutput_[node] || !exactTerms;
        const int width = varyingBits(twosComplement ? range : sum);
        isCut_[node] = needed_[node] < width;
        std::vector<Bit> bits = addUp(terms, twosComplement ? offset : 0, std::min(width, needed_[node]), 0);
        OffsetWord word = offsetWordOf(std::move(bits), twosComplement ? range : sum);
        word.offset += twosComplement ? 0 : offset;
        return word;
    }

    std::vector<Bit> addUp(const Terms& terms, UnsignedWide constant, int width, int mostDepth) {
        BitHeap heap(width);
        for (int column = 0; column < width; ++column) {
            heap.add(column, {.inverted = (constant >> column & 1) != 0});
        }
        for (const AdderTerm& term : terms) {
            int column = term.shift;
            for (const Bit& bit : words_[term.node].bits) {
                heap.add(column++, term.negative ? ~bit : bit);
            }
        }
        const int firstWord = result_.inputs + sizeOf(result_.chains);
        BitHeap::Sum sum = BitHeap(heap).reduce(firstWord, BitHeap::Pace::Full);
        if (sum.chains.size() > 1) {
            BitHeap::Sum early = std::move(heap).reduce(firstWord, BitHeap::Pace::Early);
            const auto rank = [&](const BitHeap::Sum& way) {
                return std::tuple(std::max(way.depth, mostDepth), way.luts, way.depth);
            };
            if (rank(early) < rank(sum)) {
                sum = std::move(early);
            }
        }
        std::ranges::move(sum.chains, std::back_inserter(result_.chains));
        return std::move(sum.bits);
    }

    const SumList& list_;
    std::span<const CodeRange> ranges_;
    /// For each node: the low bits that reach an output, and whether an output is the node itself.
    std::vector<int> needed_;
    std::vector<bool> isOutput_;
    std::vector<bool> isCut_ = std::vector<bool>(ranges_.size());
    std::vector<OffsetWord> words_;
    CarryChains result_;
};

} // namespace

CarryChains layOutChains(const SumList& list, std::span<const CodeRange> ranges, int mostDepth, const Job& job) {
    return ChainLayout(list, ranges).run(mostDepth, job);
}

} // namespace lutra::adders
