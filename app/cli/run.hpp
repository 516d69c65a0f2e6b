#pragma once

#include "app/cli/console.hpp"

namespace lutra::cli {

enum ExitCode { Success = 0, Failure = 1, WrongUsage = 2 };

/// Runs one command line, given without the program's name.
ExitCode run(const std::vector<std::string>& words, Console& console);

} // namespace lutra::cli
