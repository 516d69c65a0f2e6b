#include "core/hardware/adders/chain_layout.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/adders/bit_heap.hpp"
#include "core/hardware/adders/offset_code.hpp"

#include <algorithm>

namespace lutra::adders {

namespace {

struct OffsetWord {
    std::vector<Bit> bits;
    OffsetCode code;
    Bit looseCarry;
};

/// The word of a value whose low bits are those of its two's complement. High bits that nothing needs may be missing.
OffsetWord offsetWordOf(std::vector<Bit> bits, const CodeRange& range) {
    OffsetCode code = offsetCodeOf(range);
    if (sizeOf(bits) < code.width) {
        code = {sizeOf(bits), 0};
    } else if (range.low < 0 && range.high >= 0) {
        bits.back() = ~bits.back();
    }
    return {std::move(bits), code};
}

class ChainLayout {
public:
    ChainLayout(const SumList& list, std::span<const CodeRange> ranges)
        : list_(list), ranges_(ranges), needed_(ranges.size()), isOutput_(ranges.size()) {
        result_.inputs = sizeOf(list.inputs);
        findNeededBits();
    }

    CarryChains run(const Job& job) && {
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
            const UnsignedWide constant = offsetOf(output.terms) + output.constant;
            const std::vector<Bit> bits = addUp(output.terms, constant, width, BitHeap::Finish::Word).bits;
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
            if (output.isOneTerm()) {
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
            offset += words_[term.node].code.offsetAs(term);
        }
        return offset;
    }

    OffsetWord sharedWord(const Terms& terms, int node) {
        const CodeRange& range = ranges_[node];
        const UnsignedWide offset = offsetOf(terms);
        const bool exactTerms = std::ranges::all_of(terms, [&](const AdderTerm& term) { return !isCut_[term.node]; });
        const CodeRange sum = rangeWithout(range, offset);
        // Terms that lack their high bits say nothing of the range that their bits add up to.
        const bool twosComplement = isOutput_[node] || !exactTerms;
        const int width = varyingBits(twosComplement ? range : sum);
        isCut_[node] = needed_[node] < width;
        const bool loose = !twosComplement && !isCut_[node] && offsetCodeOf(sum).offset == 0;
        BitHeap::Sum result = addUp(terms, twosComplement ? offset : 0, std::min(width, needed_[node]),
                                    loose ? BitHeap::Finish::LooseCarry : BitHeap::Finish::Word);
        if (result.looseColumn > 0) {
            return {result.bits, {sizeOf(result.bits), offset, result.looseColumn}, result.looseCarry};
        }
        OffsetWord word = offsetWordOf(std::move(result.bits), twosComplement ? range : sum);
        word.code.offset += twosComplement ? 0 : offset;
        return word;
    }

    BitHeap::Sum addUp(const Terms& terms, UnsignedWide constant, int width, BitHeap::Finish finish) {
        BitHeap heap(width, constant);
        for (const AdderTerm& term : terms) {
            const auto& [bits, code, looseCarry] = words_[term.node];
            for (int column = term.shift; const Bit& bit : bits) {
                heap.add(column++, term.negative ? ~bit : bit);
            }
            if (code.looseCarry > 0) {
                heap.add(term.shift + code.looseCarry, term.negative ? ~looseCarry : looseCarry);
            }
        }
        BitHeap::Sum sum = std::move(heap).reduce(result_.inputs + sizeOf(result_.chains), finish);
        std::ranges::move(sum.chains, std::back_inserter(result_.chains));
        return sum;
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

CarryChains layOutChains(const SumList& list, std::span<const CodeRange> ranges, const Job& job) {
    return ChainLayout(list, ranges).run(job);
}

} // namespace lutra::adders
