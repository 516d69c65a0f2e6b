#pragma once

#include "core/hardware/export/readme_text.hpp"
#include "core/hardware/machine/machine.hpp"
#include "core/hardware/verilog/ports.hpp"

namespace lutra::verilog {

/// What the test bench, the VHDL declaration and the README say of the ports, for the files in resources/verilog.
Fields portFields(const Model& model, const Plan& plan, const Machine& machine);

} // namespace lutra::verilog
