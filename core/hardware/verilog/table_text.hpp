#pragma once

#include "core/hardware/export/source_text.hpp"
#include "core/hardware/netlist/netlist.hpp"

namespace lutra::verilog {

/// The body of a module that drives `entry` by `address`, in a form that synthesis keeps in LUTs.
void writeLogicTable(SourceText& code, const NetTable& table, int width);
/// The same a cycle later, in the form that is inferred as block RAM.
void writeMemoryTable(SourceText& code, const NetTable& table, int width);

} // namespace lutra::verilog
