#pragma once

#include "core/hardware/estimate/estimate.hpp"
#include "core/hardware/export/project_order.hpp"
#include "core/hardware/verilog/rtl.hpp"

namespace lutra {

/// Files that every Verilog project has, whatever the design.
std::vector<std::string> constantVerilogPaths();

/// The Verilog, its test bench with the emulator's outputs, the scripts and the README. `counted` is of the machine.
FirmwareProject generateVerilog(const Model& model, const Plan& plan, const Machine& machine, const Estimate& counted,
                                const ProjectOrder& order, const Job& job);

} // namespace lutra
