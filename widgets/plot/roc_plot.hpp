#pragma once

#include "widgets/plot/plot_data.hpp"

#include <vector>

namespace lutra {

struct RocCurve;

/// Background against signal efficiency, the former on a log axis: a colour a class, fixed point solid, float dashed.
PlotData rocPlot(const std::vector<RocCurve>& floatCurves, const std::vector<RocCurve>& fixedCurves);

} // namespace lutra
