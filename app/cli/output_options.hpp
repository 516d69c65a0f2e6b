#pragma once

#include "app/cli/command.hpp"
#include "core/workbench/outputs.hpp"

namespace lutra::cli {

/// Before any work: each --output file can be written, and is no file that the command line names or that a project
/// named there needs.
void checkOutputs(const Command& command, const Arguments& arguments);
/// Once SOURCE is open: nor is it one of the files that belong to that, such as a model's weights.
void checkOutputs(const Workbench& bench, const Arguments& arguments);

} // namespace lutra::cli
