#pragma once

#include "app/cli/arguments.hpp"
#include "core/explore/search/loss_limit.hpp"

namespace lutra::cli {

/// Every --max-loss, or with --front and none of them, only the metric. A loss without a name is of --metric, or else
/// of `usualMetric`. Throws an Error.
LossLimits lossLimitsOf(const Arguments& arguments, const std::string& usualMetric = {});

} // namespace lutra::cli
