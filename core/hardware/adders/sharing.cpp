#include "core/hardware/adders/sharing.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/adders/annealing.hpp"
#include "core/hardware/adders/common_pairs.hpp"
#include "core/hardware/adders/digit_blocks.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace lutra::adders {

namespace {

/// The sums of a block, and where its inputs and outputs belong.
struct BlockSums {
    std::vector<int> inputs;
    std::vector<int> outputs;
    int shift = 0;
    std::vector<Terms> shared;
    std::vector<Terms> outputTerms;
};

class BlockSearch {
public:
    BlockSearch(const SumList& list, const DepthLimit& limit, AdderEffort effort)
        : list_(list), limit_(limit), effort_(effort) {
        for (const SumList::Output& output : list.outputs) {
            loads_.push_back(loadOf(list, output, limit));
            digits_ += sizeOf(output.terms);
        }
    }

    BlockSums run(const Digits& digits, const Job& job) const {
        BlockSums block{.shift = digits[0].shift / blockShifts * blockShifts};
        SumNetwork network = networkOf(digits, block);
        if (block.inputs.size() < digits.size()) {
            shareCommonPairs(network, job);
            anneal(network, movesPerDigit() * sizeOf(digits), temperatureOf(digits), job);
        }
        std::tie(block.shared, block.outputTerms) = network.sums();
        return block;
    }

private:
    SumNetwork networkOf(const Digits& digits, BlockSums& block) const {
        SumNetwork network;
        std::map<int, int> nodes;
        std::map<int, Terms> sums;
        for (const Digit& digit : digits) {
            const auto [node, isNew] = nodes.try_emplace(digit.input, network.size());
            if (isNew) {
                block.inputs.push_back(digit.input);
                network.addInput(list_.inputs[digit.input].range, limit_.depthAbove(list_.inputs[digit.input]));
            }
            sums[digit.output].push_back({node->second, digit.shift - block.shift, digit.negative});
        }
        for (const auto& [output, terms] : sums) {
            const SumList::Output& sum = list_.outputs[output];
            const OffsetCode code{std::max(0, wordWidth(sum.range) - block.shift),
                                  static_cast<UnsignedWide>(sum.constant >> block.shift)};
            // The blocks of an output divide its depth in proportion to their loads.
            const Load constant = sum.constant != 0 ? 1 : 0;
            const Wide room = Wide{loadOf(limit_.levels) - constant} * network.loadOf(terms);
            block.outputs.push_back(output);
            network.addOutput(terms, code, static_cast<Load>(room / (loads_[output] - constant)));
        }
        return network;
    }

    /// Small problems need few moves for each digit, and large ones cannot have many.
    std::int64_t movesPerDigit() const {
        if (effort_ == AdderEffort::Greedy) {
            return 2;
        }
        return std::min({2 * digits_, std::int64_t{300}, 100 + 400'000 / digits_, 4 + 1'200'000 / digits_});
    }

    /// Every move costs more with wider inputs: for those of 8 bits this is 1.25 LUTs. A short search starts cooler,
    /// as it could not rebuild what it melts.
    int temperatureOf(const Digits& digits) const {
        if (effort_ == AdderEffort::Greedy) {
            return 0;
        }
        int bits = 0;
        for (const Digit& digit : digits) {
            bits += varyingBits(list_.inputs[digit.input].range);
        }
        const int temperature = lutCost * 3 / 4 + bits / sizeOf(digits);
        return std::min(temperature, temperature * (200 + static_cast<int>(movesPerDigit())) / 450);
    }

    const SumList& list_;
    DepthLimit limit_;
    AdderEffort effort_;
    std::vector<Load> loads_;
    std::int64_t digits_ = 0;
};

void appendBlock(BlockSums block, SumList& list) {
    const int firstShared = sizeOf(list.inputs) + sizeOf(list.shared);
    const auto nodeOf = [&](int node) {
        return node < sizeOf(block.inputs) ? block.inputs[node] : firstShared + node - sizeOf(block.inputs);
    };
    for (Terms& terms : block.shared) {
        for (AdderTerm& term : terms) {
            term.node = nodeOf(term.node);
        }
        list.shared.push_back(std::move(terms));
    }
    for (int output = 0; output < sizeOf(block.outputs); ++output) {
        Terms& terms = list.outputs[block.outputs[output]].terms;
        for (const AdderTerm& term : block.outputTerms[output]) {
            terms.push_back({nodeOf(term.node), term.shift + block.shift, term.negative});
        }
    }
}

/// Gives each shared sum the sign of the first output that is only that sum, which then needs no chain of its own.
void takeSignsOfOutputs(SumList& list) {
    std::map<int, bool> signs;
    for (const SumList::Output& output : list.outputs) {
        if (output.isOneTerm()) {
            signs.emplace(output.terms[0].node, output.terms[0].negative);
        }
    }
    std::vector<bool> negated(list.inputs.size());
    const auto follow = [&](Terms& terms, bool negate) {
        for (AdderTerm& term : terms) {
            term.negative = term.negative != (negated[term.node] != negate);
        }
    };
    for (Terms& terms : list.shared) {
        const auto sign = signs.find(sizeOf(negated));
        negated.push_back(sign != signs.end() && sign->second);
        follow(terms, negated.back());
    }
    for (SumList::Output& output : list.outputs) {
        follow(output.terms, false);
    }
}

/// The outputs that are only the negative of a node share one negation.
void shareNegations(SumList& list) {
    std::map<int, int> negations;
    for (SumList::Output& output : list.outputs) {
        if (output.isOneTerm() && output.terms[0].negative) {
            AdderTerm& term = output.terms[0];
            const auto [negation, isNew] = negations.try_emplace(term.node, sizeOf(list.inputs) + sizeOf(list.shared));
            if (isNew) {
                list.shared.push_back({{term.node, 0, true}});
            }
            term = {negation->second, term.shift};
        }
    }
}

} // namespace

SumList shareSums(SumList list, const DepthLimit& limit, AdderEffort effort, const Job& job) {
    if (list.huge) {
        return list;
    }
    const std::vector<Digits> blocks = blocksOf(list, job);
    const BlockSearch search(list, limit, effort);
    std::vector<BlockSums> results(blocks.size());
    if (blocks.size() == 1) {
        results[0] = search.run(blocks[0], job);
    } else {
        parallelFor(blocks.size(), job,
                    [&](std::size_t index, int) { results[index] = search.run(blocks[index], job.quiet()); });
    }
    for (SumList::Output& output : list.outputs) {
        output.terms.clear();
    }
    for (BlockSums& result : results) {
        appendBlock(std::move(result), list);
    }
    takeSignsOfOutputs(list);
    shareNegations(list);
    return list;
}

} // namespace lutra::adders
