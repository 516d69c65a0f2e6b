#pragma once

#include "widgets/plot/plot_data.hpp"

/// A colour for each signal, with the design solid and float dashed.
namespace lutra {

struct TriggerReport;
struct TurnOn;

/// Efficiency against the background's rate, on a log axis.
PlotData ratePlot(const TriggerReport& report);
PlotData turnOnPlot(const TurnOn& turnOn);

} // namespace lutra
