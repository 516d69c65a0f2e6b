#pragma once

#include "app/cli/command.hpp"

namespace lutra::cli {

/// In the order of the help.
std::vector<Command> allCommands();

} // namespace lutra::cli
