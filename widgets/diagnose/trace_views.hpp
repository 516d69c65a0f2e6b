#pragma once

#include "widgets/diagnose/layer_rows.hpp"
#include "widgets/plot/plot_data.hpp"

#include <vector>

namespace lutra {

struct Diagnosis;

/// Each layer's error and the part that it adds itself. In every series that can be clicked, point i is layer i.
PlotData errorPlot(const Diagnosis& diagnosis, const std::vector<int>& selected);
/// One layer's fixed-point outputs against their reference.
PlotData scatterPlot(const Diagnosis& diagnosis, int layer);

QList<LayerRows::Column> errorColumns();
QList<LayerRows::Row> errorRows(const Diagnosis& diagnosis);
QList<LayerRows::Column> typeColumns();
QList<LayerRows::Row> typeRows(const Diagnosis& diagnosis);

} // namespace lutra
