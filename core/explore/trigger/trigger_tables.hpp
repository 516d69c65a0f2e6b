#pragma once

#include "core/base/text_table.hpp"
#include "core/explore/trigger/turn_on.hpp"

namespace lutra {

/// A row for each signal and threshold.
TextTable tableOf(const TriggerReport& report);
/// A row for each signal and bin that holds any of it.
TextTable tableOf(const TurnOn& turnOn);

/// The points of efficiency against rate, with every digit.
std::string ratesCsv(const TriggerReport& report);

} // namespace lutra
