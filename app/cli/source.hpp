#pragma once

#include "app/cli/command.hpp"
#include "core/workbench/workbench.hpp"

namespace lutra::cli {

/// SOURCE, --weights, --config, --precision, --reuse, --strategy, --io, --part, --clock and --set.
Options sourceOptions();

/// Opens SOURCE with its own design or that of --config, and with the flags on top, locked. Passes on the notices.
Workbench openSource(const Arguments& arguments, Console& console, Workbench::Use use = Workbench::Use::OneDesign);

/// What the design comes to for every layer. Passes on the notices of Plan and Schedule.
std::vector<EffectiveSetting> effectiveSettings(const Workbench& bench, Console& console);
/// Changes the design as those of the options of SOURCE say that are given.
void applyDesignOptions(const Arguments& arguments, Console& console, Workbench& bench);

} // namespace lutra::cli
