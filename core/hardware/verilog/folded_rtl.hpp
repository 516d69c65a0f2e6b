#pragma once

#include "core/compile/program/plan.hpp"
#include "core/hardware/export/firmware_project.hpp"
#include "core/hardware/machine/kernel.hpp"

namespace lutra::verilog {

/// The files of rtl/ for a design that is one kernel, with whole tensors on its ports.
FirmwareProject foldedRtl(const Model& model, const Plan& plan, const Kernel& kernel, const ExportNames& names);

} // namespace lutra::verilog
