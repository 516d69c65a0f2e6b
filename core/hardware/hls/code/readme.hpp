#pragma once

#include "core/hardware/hls/code/firmware.hpp"

namespace lutra::hls {

/// The README's tables of scores, ports, figures and layers, and its warnings.
Fields readmeFields(const Model& model, const Plan& plan, const Schedule& schedule, const Firmware& firmware,
                    const ReadmeNotes& notes);

} // namespace lutra::hls
