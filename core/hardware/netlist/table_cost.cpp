#include "core/hardware/netlist/table_cost.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/netlist/gate_cover.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace lutra::netlisting {

std::vector<int> supportOf(const NetTable& table, int column) {
    std::vector<int> support;
    for (int bit = 0; 1 << bit < sizeOf(table); ++bit) {
        for (int address = 0; address < sizeOf(table); ++address) {
            if (((table[address] ^ table[address ^ (1 << bit)]) >> column & 1) != 0) {
                support.push_back(bit);
                break;
            }
        }
    }
    return support;
}

int lutsOfWideColumns(const NetTable& table, int width) {
    constexpr int leafSize = 1 << GateCover::lutInputs;
    std::set<std::uint64_t> leaves;
    for (int column = 0; column < width; ++column) {
        if (sizeOf(supportOf(table, column)) <= GateCover::lutInputs) {
            continue;
        }
        for (int first = 0; first < sizeOf(table); first += leafSize) {
            std::uint64_t leaf = 0;
            for (int i = 0; i < leafSize; ++i) {
                leaf |= static_cast<std::uint64_t>((table[first + i] ^ table[first]) >> column & 1) << i;
            }
            leaves.insert(leaf);
        }
    }
    return sizeOf(leaves) * 4 / 3;
}

int blockRamsOf(const NetTable& table, int width) {
    constexpr std::array<std::pair<int, int>, 6> shapes{
        {{16384, 1}, {8192, 2}, {4096, 4}, {2048, 9}, {1024, 18}, {512, 36}}};
    int fewest = sizeOf(table) * width;
    for (const auto& [words, bits] : shapes) {
        fewest = std::min(fewest, ceilDivide(sizeOf(table), words) * ceilDivide(width, bits));
    }
    return fewest;
}

} // namespace lutra::netlisting
