#pragma once

#include "core/hardware/estimate/budget.hpp"
#include "widgets/design/score_cell.hpp"

namespace lutra {

struct DataSet;
struct Estimate;
struct Evaluation;
struct Metric;

/// The metric beside float. Its tooltip has the loss with its interval, the classes and all other metrics.
Reading metricReading(const Metric& metric, const Evaluation& evaluation, const DataSet& data,
                      std::optional<double> limit);
/// The total with its likely range, against the part and the budget. `model` names the layer that sets the II.
PerFigure<Reading> figureReadings(const Estimate* estimate, const Budget& budget, const Model& model);

} // namespace lutra
