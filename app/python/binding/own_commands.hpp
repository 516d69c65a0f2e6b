#pragma once

#include "app/cli/command.hpp"

namespace lutra::python {

/// Saves the design, and any data that is given, in the project that is SOURCE.
cli::Command saveCommand();
/// Scores stored designs by the metrics that are named. Its JSON has their values by the designs' keys.
cli::Command rescoreCommand();

} // namespace lutra::python
