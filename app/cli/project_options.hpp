#pragma once

#include "app/cli/source.hpp"
#include "core/workbench/exploring.hpp"

namespace lutra::cli {

Option projectOption();
/// --project, or else SOURCE if that is a project. Load the data first.
Destination destinationOf(const Arguments& arguments, const Workbench& bench);

/// PROJECT, as a command's first argument.
Option projectArgument();

} // namespace lutra::cli
