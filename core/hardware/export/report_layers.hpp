#pragma once

#include "core/hardware/estimate/estimate.hpp"
#include "core/hardware/export/firmware_project.hpp"

namespace lutra {

/// A layer in a vendor's report, beside its estimate of the HLS report.
struct ComparedLayer {
    LayerId layer = noLayer;
    std::string name;
    Figures estimated;
    ReportedFigures reported;
};

/// The modules of a report that are layers of the design, in the report's order.
std::vector<ComparedLayer> compareLayers(const Model& model, const FirmwareProject& firmware, const Estimate& estimated,
                                         const Report& report);

} // namespace lutra
