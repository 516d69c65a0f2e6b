#include "core/hardware/adders/sharing.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/adders/annealing.hpp"
#include "core/hardware/adders/common_pairs.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

namespace lutra::adders {

namespace {

/// The work of a move grows with the digits of an input and of an output, so blocks bound them.
constexpr int mostBlockDigits = 16000;
constexpr int mostLineDigits = 600;
/// Digits that are shifted further go to another block.
constexpr int blockShifts = 32;

struct Digit {
    int input = 0;
    int output = 0;
    int shift = 0;
    bool negative = false;
};
using Digits = std::vector<Digit>;
/// Inputs or outputs.
using Side = int Digit::*;

/// How many digits each input or output has.
std::map<int, int> linesOf(const Digits& digits, Side side) {
    std::map<int, int> lines;
    for (const Digit& digit : digits) {
        ++lines[digit.*side];
    }
    return lines;
}

int longestOf(const std::map<int, int>& lines) {
    return std::ranges::max(lines | std::views::values);
}

struct Halves {
    std::array<Digits, 2> digits;
    /// The lines of the other side that have digits in both.
    int linesCut = 0;
};

Halves halve(const Digits& digits, const std::map<int, int>& lines, Side side, Side other, int otherLines) {
    const int middle = std::next(lines.begin(), sizeOf(lines) / 2)->first;
    Halves halves;
    for (const Digit& digit : digits) {
        halves.digits[digit.*side < middle ? 0 : 1].push_back(digit);
    }
    halves.linesCut = sizeOf(linesOf(halves.digits[0], other)) + sizeOf(linesOf(halves.digits[1], other)) - otherLines;
    return halves;
}

void cutIntoBlocks(Digits digits, std::vector<Digits>& blocks, const Job& job) {
    job.throwIfStopped();
    const std::map<int, int> inputs = linesOf(digits, &Digit::input);
    const std::map<int, int> outputs = linesOf(digits, &Digit::output);
    const bool longInput = longestOf(inputs) > mostLineDigits;
    const bool longOutput = longestOf(outputs) > mostLineDigits;
    if (!longInput && !longOutput && sizeOf(digits) <= mostBlockDigits) {
        blocks.push_back(std::move(digits));
        return;
    }
    Halves byInputs = halve(digits, inputs, &Digit::input, &Digit::output, sizeOf(outputs));
    Halves byOutputs = halve(digits, outputs, &Digit::output, &Digit::input, sizeOf(inputs));
    digits = {};
    const bool cutInputs = inputs.size() > 1 && (outputs.size() == 1 || byInputs.linesCut <= byOutputs.linesCut);
    for (Digits& half : (cutInputs ? byInputs : byOutputs).digits) {
        cutIntoBlocks(std::move(half), blocks, job);
    }
}

std::vector<Digits> blocksOf(const SumList& list, const Job& job) {
    std::map<int, Digits> byShift;
    for (int output = 0; output < sizeOf(list.outputs); ++output) {
        for (const AdderTerm& term : list.outputs[output].terms) {
            byShift[term.shift / blockShifts].push_back({term.node, output, term.shift, term.negative});
        }
    }
    std::vector<Digits> blocks;
    for (auto& [window, digits] : byShift) {
        cutIntoBlocks(std::move(digits), blocks, job);
    }
    return blocks;
}

/// A block's network, and where its inputs and outputs belong.
struct Block {
    SumNetwork network;
    std::vector<int> inputs;
    std::vector<int> outputs;
    int shift = 0;
};

Block blockOf(const Digits& digits, const SumList& list, std::span<const Load> loads, const DepthLimit& limit) {
    Block block{.shift = digits[0].shift / blockShifts * blockShifts};
    std::map<int, int> nodes = linesOf(digits, &Digit::input);
    for (auto& [input, node] : nodes) {
        node = sizeOf(block.inputs);
        block.inputs.push_back(input);
        block.network.addInput(list.inputs[input].range, limit.depthAbove(list.inputs[input]));
    }
    std::map<int, Terms> sums;
    for (const Digit& digit : digits) {
        sums[digit.output].push_back({nodes[digit.input], digit.shift - block.shift, digit.negative});
    }
    for (const auto& [output, terms] : sums) {
        // The blocks of an output divide its depth in proportion to their loads.
        const Load constant = list.outputs[output].constant != 0 ? 1 : 0;
        const Wide capacity =
            Wide{loadOf(limit.levels) - constant} * block.network.loadOf(terms) / (loads[output] - constant);
        block.outputs.push_back(output);
        block.network.addOutput(terms, std::max(0, wordWidth(list.outputs[output].range) - block.shift),
                                static_cast<Load>(capacity));
    }
    return block;
}

/// Small problems need few moves for each digit, and large ones cannot have many.
std::int64_t movesPerDigit(std::int64_t digits, AdderEffort effort) {
    if (effort == AdderEffort::Greedy) {
        return 2;
    }
    constexpr std::int64_t mostMoves = 4'000'000;
    return std::clamp<std::int64_t>(std::min(2 * digits, mostMoves / digits), 8, 300);
}

struct BlockSums {
    std::vector<int> inputs;
    std::vector<int> outputs;
    int shift = 0;
    std::vector<Terms> shared;
    std::vector<Terms> outputTerms;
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
        for (const AdderTerm& term : block.outputTerms[output]) {
            list.outputs[block.outputs[output]].terms.push_back(
                {nodeOf(term.node), term.shift + block.shift, term.negative});
        }
    }
}

/// Negates shared sums where that spares inverters: one that is an output gets its sign, and the others add their
/// lowest term, whose low bits are then plain wires.
void chooseSigns(SumList& list) {
    const int inputs = sizeOf(list.inputs);
    std::map<int, bool> outputSigns;
    for (const SumList::Output& output : list.outputs) {
        if (output.terms.size() == 1) {
            outputSigns.emplace(output.terms[0].node, output.terms[0].negative);
        }
    }
    std::vector<bool> negated(inputs);
    const auto follow = [&](Terms& terms, bool negate) {
        for (AdderTerm& term : terms) {
            term.negative = term.negative != (negated[term.node] != negate);
        }
    };
    for (Terms& terms : list.shared) {
        const AdderTerm lowest = std::ranges::min(terms, {}, &AdderTerm::shift);
        const auto wanted = outputSigns.find(sizeOf(negated));
        negated.push_back(wanted != outputSigns.end() ? wanted->second : lowest.negative != negated[lowest.node]);
        follow(terms, negated.back());
    }
    for (SumList::Output& output : list.outputs) {
        follow(output.terms, false);
    }
}

} // namespace

SumList shareSums(SumList list, const DepthLimit& limit, AdderEffort effort, const Job& job) {
    if (list.huge) {
        return list;
    }
    const std::vector<Digits> blocks = blocksOf(list, job);
    std::vector<Load> loads;
    std::int64_t digits = 0;
    for (SumList::Output& output : list.outputs) {
        loads.push_back(loadOf(list, output, limit));
        digits += sizeOf(output.terms);
        output.terms.clear();
    }
    std::vector<BlockSums> results(blocks.size());
    const auto search = [&](std::size_t index, const Job& blockJob) {
        Block block = blockOf(blocks[index], list, loads, limit);
        if (block.inputs.size() < blocks[index].size()) {
            shareCommonPairs(block.network, blockJob);
            anneal(block.network, movesPerDigit(digits, effort) * sizeOf(blocks[index]),
                   effort == AdderEffort::Searched ? 20 : 0, blockJob);
        }
        auto [shared, outputs] = block.network.sums();
        results[index] = {block.inputs, block.outputs, block.shift, std::move(shared), std::move(outputs)};
    };
    if (blocks.size() == 1) {
        search(0, job);
    } else {
        parallelFor(blocks.size(), job, [&](std::size_t index, int) { search(index, job.quiet()); });
    }
    for (BlockSums& result : results) {
        appendBlock(std::move(result), list);
    }
    chooseSigns(list);
    return list;
}

} // namespace lutra::adders
