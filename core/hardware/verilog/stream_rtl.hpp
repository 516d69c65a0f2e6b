#pragma once

#include "core/hardware/export/firmware_project.hpp"

namespace lutra {

struct Plan;
struct StreamNetwork;

/// The files of rtl/ for an io_stream design: the top, then the kernels, then the units that join them.
FirmwareProject generateStreamRtl(const Model& model, const Plan& plan, const StreamNetwork& network,
                                  const ExportNames& names);

} // namespace lutra
