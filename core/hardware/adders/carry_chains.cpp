#include "core/hardware/adders/carry_chains.hpp"

#include "core/hardware/adders/sum_list.hpp"

namespace lutra {

namespace {

UnsignedWide lowBitsOf(UnsignedWide word, int bits) {
    return word & ((UnsignedWide{1} << bits) - 1);
}

UnsignedWide valueOfRow(std::span<const BitField> row, std::span<const UnsignedWide> words) {
    UnsignedWide value = 0;
    int position = 0;
    for (const BitField& field : row) {
        const UnsignedWide bits = field.word == BitField::zeros ? 0 : words[field.word] >> field.from;
        value |= lowBitsOf(field.inverted ? ~bits : bits, field.width) << position;
        position += field.width;
    }
    return value;
}

} // namespace

std::vector<Wide> evaluate(const CarryChains& chains, std::span<const Wide> inputs) {
    std::vector<UnsignedWide> words(inputs.begin(), inputs.end());
    for (const CarryChain& chain : chains.chains) {
        UnsignedWide sum = valueOfRow({&chain.carry, 1}, words);
        for (const BitRow& row : chain.rows) {
            sum += valueOfRow(row, words);
        }
        words.push_back(lowBitsOf(sum, chain.width));
    }
    std::vector<Wide> codes;
    for (const CarryChains::Output& output : chains.outputs) {
        const auto code = static_cast<Wide>(valueOfRow(output.bits, words));
        const int spare = output.range.low < 0 ? 128 - adders::wordWidth(output.range) : 0;
        codes.push_back(shiftLeft(code, spare) >> spare);
    }
    return codes;
}

} // namespace lutra
