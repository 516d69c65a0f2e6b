#pragma once

#include "core/hardware/netlist/netlist.hpp"

namespace lutra::netlisting {

/// What one LUT holds as a memory.
inline constexpr int bitsInLut = 64;

/// The address bits on which one bit of the entries depends.
std::vector<int> supportOf(const NetTable& table, int column);
/// About the LUTs of a table that has more address bits than one LUT has inputs.
int lutsOfLargeTable(const NetTable& table, int width);
/// The LUTs that hold a memory which is written to. A second address lets it be read in another place meanwhile.
int lutsOfMemory(int entries, int width, bool hasTwoAddresses);
/// The 18-kbit blocks that hold a memory.
int blockRamsOf(int entries, int width);
/// The same for a memory that is never written, whose parts may lie side by side in one block's words.
int blockRomsOf(int entries, int width);

} // namespace lutra::netlisting
