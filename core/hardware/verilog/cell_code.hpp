#pragma once

#include "core/hardware/verilog/module_text.hpp"
#include "core/hardware/verilog/part_modules.hpp"

namespace lutra::verilog {

/// What the results of such cells are called: "sum", "product".
std::string_view nounFor(NetCell::Kind kind);

/// How a cell other than an Input is written: as an expression of its width, or as a part that drives its result.
struct CellCode {
    /// The module with its parameters, or empty.
    std::string part;
    /// The expression, or the part's arguments after its result. That of a Register is what it takes.
    std::string text;
};

CellCode codeOf(const Netlist& netlist, int index, WordScope& words, PartModules& parts);

} // namespace lutra::verilog
