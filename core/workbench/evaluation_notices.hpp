#pragma once

#include "core/explore/evaluation/evaluator.hpp"

namespace lutra {

/// Whether the metric compares a design with float, which therefore has no value of its own in it.
bool comparesWithFloat(const Metric& metric);

/// All that should be said beside an evaluation's figures. It starts with the metrics that have lost over half their
/// float value, which a headline such as AUC can hide.
Notices noticesBeside(const Evaluation& evaluation);

} // namespace lutra
