#pragma once

#include "core/hardware/export/firmware_project.hpp"
#include "core/hardware/machine/machine.hpp"

namespace lutra {

/// The files of rtl/, in Verilog-2005 and with one module each: the top first, then the layers, then their parts.
FirmwareProject generateRtl(const Model& model, const Plan& plan, const Machine& machine, const ExportNames& names);

} // namespace lutra
