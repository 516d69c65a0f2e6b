#pragma once

#include "core/hardware/estimate/estimate.hpp"

namespace lutra {

/// Settings that avoid a warning. None of them changes a bit of the outputs.
struct Remedy {
    struct Change {
        Scope scope;
        std::string knob;
        Setting value;
    };
    /// For a button: "Use Resource with reuse 8".
    std::string label;
    std::vector<Change> changes;

    /// A change for the model also drops the settings of layers that would beat it.
    Design appliedTo(Design design) const;
};

/// Something that is likely to make synthesis fail, hours later, or the firmware wrong. It never stops an export.
struct ExportWarning {
    /// noLayer if it is about the whole design.
    LayerId layer = noLayer;
    /// Names the layer.
    std::string message;
    std::optional<Remedy> remedy;
};

std::vector<ExportWarning> hlsWarnings(const Model& model, const Plan& plan, const Design& design);
/// `counted` is of the design's netlist.
std::vector<ExportWarning> verilogWarnings(const Estimate& counted);

} // namespace lutra
