#pragma once

#include "core/hardware/estimate/correction.hpp"
#include "widgets/plot/plot_data.hpp"

namespace lutra {

/// Reported against estimated, with one series a figure.
PlotData reportPlot(const std::vector<Comparison>& comparisons);

} // namespace lutra
