#pragma once

#include "core/hardware/estimate/budget.hpp"
#include "widgets/design/score_cell.hpp"

#include <QStringList>

namespace lutra {

struct DataSet;
struct Estimate;
struct Evaluation;
struct Metric;

/// The metric beside float. Its tooltip has the loss with its interval, the classes and all other metrics.
Reading metricReading(const Metric& metric, const Evaluation& evaluation, const DataSet& data);
/// The total with its likely range, against the part and the budget. `model` names the layer that sets the II.
PerFigure<Reading> figureReadings(const Estimate* estimate, const Budget& budget, const Model& model);
/// A sentence for each metric that has lost over half its float value, which a headline such as AUC can hide.
QStringList collapsedMetrics(const Evaluation& evaluation);

} // namespace lutra
