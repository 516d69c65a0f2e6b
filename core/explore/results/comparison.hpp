#pragma once

#include "core/base/job.hpp"
#include "core/model/design/design.hpp"
#include "core/run/metrics/metrics.hpp"

namespace lutra {

class Evaluator;

/// A setting whose effective value is not the same in all designs.
struct SettingDifference {
    /// Empty for a setting of the whole model.
    std::string layer;
    std::string knob;
    /// One for each design; empty where the layer has no such knob.
    std::vector<std::string> values;

    /// "fc1:reuse", as a sweep's axis is named.
    std::string name() const { return layer.empty() ? knob : layer + ":" + knob; }
    bool operator==(const SettingDifference&) const = default;
};

struct DesignComparison {
    /// The model's first, then layer by layer. Values that merely follow from others are left out.
    std::vector<SettingDifference> differences;
    /// For each design, one curve a class. All are empty without class or anomaly labels.
    std::vector<std::vector<RocCurve>> curves;
    std::vector<RocCurve> floatCurves;
};

/// Throws an Error if a design cannot be built.
DesignComparison compareDesigns(const Evaluator& evaluator, const std::vector<Design>& designs, const Job& job = {});

} // namespace lutra
