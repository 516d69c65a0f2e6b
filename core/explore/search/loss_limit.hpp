#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lutra {

struct Evaluation;

struct LossLimit {
    /// A metric's id; empty means the first that the data allows.
    std::string metric;
    /// How much worse than float the metric may be on new rows. A whole front needs none.
    std::optional<double> loss;

    bool operator==(const LossLimit&) const = default;
};

/// All of them must hold. A front is drawn over the first.
using LossLimits = std::vector<LossLimit>;

/// Reads "auc=0.5%,accuracy=0.01". A loss without a name is of `usualMetric`. Throws an Error.
LossLimits parseLossLimits(std::string_view text, const std::string& usualMetric = {});
/// What parseLossLimits reads back. Limits without a loss are left out, here and below.
std::string toString(const LossLimits& limits);
/// "auc loss ≤ 0.005, accuracy loss ≤ 0.01".
std::string describe(const LossLimits& limits);
/// Throws an Error if there is none, or for a metric that is unknown or named twice, or a loss below 0. Only the first
/// limit of a whole front may lack its loss.
void checkLimits(const LossLimits& limits, bool wholeFront);
/// The largest loss of this metric, if one is set.
std::optional<double> limitOn(const LossLimits& limits, std::string_view metric);
/// Whether there are limits, and the evaluation has a loss within each.
bool keepsAll(const LossLimits& limits, const Evaluation& evaluation);

} // namespace lutra
