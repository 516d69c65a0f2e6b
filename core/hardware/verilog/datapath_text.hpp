#pragma once

#include "core/compile/program/program.hpp"
#include "core/hardware/export/source_text.hpp"
#include "core/hardware/machine/kernel.hpp"
#include "core/hardware/verilog/part_modules.hpp"

namespace lutra::verilog {

/// What stands in a module between its name and its end.
struct ModuleText {
    std::vector<std::string> ports;
    SourceText body{1};
};

/// Its ports are clk, rst, start, cue, in0, in1, ..., out0, out1, ...
ModuleText datapathText(const Program& program, const Datapath& path, PartModules& parts);

} // namespace lutra::verilog
