#pragma once

#include "core/explore/trigger/turn_on.hpp"
#include "core/workbench/workbench.hpp"

/// The bench's design as a trigger at its working point. All of these need data with labels.
namespace lutra {

TriggerReport reportTrigger(const Workbench& bench, const Job& job = {});

/// The value for the knob `cut` at which the design keeps to the working point. Throws an Error unless its output is a
/// single score.
double cutAtWorkingPoint(const Workbench& bench, const Job& job = {});

/// Says so if the design has a cut that passes more background than the working point allows. Needs no data or labels,
/// and is empty without them.
Notices cutNotices(const Workbench& bench, const Job& job = {});

/// What to offer for a turn-on curve: the named columns of the data's files, and then the model's first inputs.
std::vector<std::string> turnOnColumns(const Workbench& bench, const Job& job = {});

/// One number for each sample. `column` is a file, or else its path is only a name: one such as "input 3", or that of
/// a column in the data's files.
std::vector<double> turnOnValues(const Workbench& bench, const ArraySource& column, const Job& job = {});

/// `report` is the bench's, and `column` names the values.
TurnOn turnOnOf(const Workbench& bench, const TriggerReport& report, const std::string& column,
                const std::vector<double>& values, const Binning& binning, const Job& job = {});

} // namespace lutra
