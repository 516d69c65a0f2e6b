#include "core/hardware/netlist/table_cost.hpp"

#include "core/base/utility.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

namespace lutra::netlisting {
namespace {

/// The words and bits of a block of 18 Kb.
constexpr std::array<std::pair<int, int>, 6> blockShapes{
    {{16384, 1}, {8192, 2}, {4096, 4}, {2048, 9}, {1024, 18}, {512, 36}}};

/// What a node of a table's decision diagram costs, by the address bits that it depends on. Fitted to Yosys on the
/// tables of activations. A choice between two other nodes is cheap, since one LUT holds several.
double lutsOfNode(unsigned support, bool choosesBetweenNodes) {
    const int bits = std::popcount(support);
    return bits < 5 ? 0 : bits <= 6 ? 0.44 : choosesBetweenNodes ? 0.21 : 0.41;
}

} // namespace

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

int lutsOfLargeTable(const NetTable& table, int width) {
    // A function of the low address bits is twice the number of its node, and one more if it is that node's inverse.
    std::vector<int> functions;
    for (int column = 0; column < width; ++column) {
        for (const UnsignedWide entry : table) {
            functions.push_back(static_cast<int>(entry >> column & 1));
        }
    }
    double luts = 0;
    // By node, a mask of address bits. The first node is the constant.
    std::vector<unsigned> supports{0};
    for (int level = 1; sizeOf(functions) > width; ++level) {
        std::map<std::pair<int, int>, int> nodes;
        std::vector<int> joined;
        for (std::size_t i = 0; i < functions.size(); i += 2) {
            const int isInverse = functions[i] & 1;
            const int low = functions[i] ^ isInverse;
            const int high = functions[i + 1] ^ isInverse;
            if (low != high && nodes.try_emplace({low, high}, sizeOf(supports)).second) {
                supports.push_back(supports[low / 2] | supports[high / 2] | 1U << level);
                luts += lutsOfNode(supports.back(), low > 1 && high > 1 && low / 2 != high / 2);
            }
            joined.push_back(low == high ? functions[i] : 2 * nodes.at({low, high}) + isInverse);
        }
        functions = std::move(joined);
    }
    return std::max(width, static_cast<int>(std::lround(luts)));
}

// Such LUTs come in groups of eight, and a second address takes one of each group.
int lutsOfMemory(int entries, int width, bool hasTwoAddresses) {
    constexpr int lutsInGroup = 8;
    const int groupBits = (hasTwoAddresses ? lutsInGroup - 1 : lutsInGroup) * (2 * entries <= bitsInLut ? 2 : 1);
    return ceilDivide(width, groupBits) * lutsInGroup * ceilDivide(entries, bitsInLut);
}

int blockRamsOf(int entries, int width) {
    int fewest = entries * width;
    for (const auto& [words, bits] : blockShapes) {
        fewest = std::min(fewest, ceilDivide(entries, words) * ceilDivide(width, bits));
    }
    return fewest;
}

int blockRomsOf(int entries, int width) {
    int fewest = entries * width;
    for (const auto& [words, bits] : blockShapes) {
        fewest = std::min(fewest, ceilDivide(ceilDivide(entries, words) * width, bits));
    }
    return fewest;
}

} // namespace lutra::netlisting
