#pragma once

#include "core/base/job.hpp"
#include "core/base/text_table.hpp"
#include "core/explore/results/result_set.hpp"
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

/// A design with the model and the data that it is judged on.
struct Contender {
    std::shared_ptr<const Evaluator> evaluator;
    Design design;
};

/// By metric: half the width of the paired 95% confidence interval of a design's loss.
using LossMargins = std::map<std::string, double, std::less<>>;
/// Of the given metrics, or of all. Empty without data.
LossMargins marginsOf(const Contender& contender, const std::vector<std::string>& metrics, const Job& job = {});

struct DesignComparison {
    /// The model's first, then layer by layer. Values that merely follow from others are left out.
    std::vector<SettingDifference> differences;
    /// For each design and for its float model, one curve a class. All are empty without class or anomaly labels.
    std::vector<std::vector<RocCurve>> curves;
    std::vector<std::vector<RocCurve>> floatCurves;
    std::vector<LossMargins> margins;
};

/// Throws an Error if a design cannot be built.
DesignComparison compareDesigns(const std::vector<Contender>& contenders, const Job& job = {});

/// A column for each float model and then for each row, whose designs are compared in that order. The best figures are
/// bold.
TextTable comparisonTable(const ResultSet& results, const std::vector<int>& rows, const DesignComparison& comparison);
/// A line a design, with the differing settings as further columns.
std::string comparisonCsv(const ResultTable& table, const std::vector<int>& rows, const DesignComparison& comparison);

} // namespace lutra
