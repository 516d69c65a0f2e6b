#pragma once

#include "core/hardware/netlist/netlist.hpp"

namespace lutra::netlisting {

/// The address bits on which one bit of the entries depends.
std::vector<int> supportOf(const NetTable& table, int column);
/// The LUTs of the columns that depend on more address bits than one LUT has inputs.
int lutsOfWideColumns(const NetTable& table, int width);
/// The 18-kbit blocks that hold the table.
int blockRamsOf(const NetTable& table, int width);

} // namespace lutra::netlisting
