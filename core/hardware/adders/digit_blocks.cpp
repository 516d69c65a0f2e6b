#include "core/hardware/adders/digit_blocks.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

namespace lutra::adders {

namespace {

/// The work of a move grows with the digits of an input and of an output, so blocks bound them.
constexpr int mostBlockDigits = 48000;
constexpr int mostLineDigits = 600;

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

} // namespace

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

} // namespace lutra::adders
