#pragma once

#include "app/cli/command.hpp"

namespace lutra::cli {

enum ExitCode { Success = 0, Failure = 1, WrongUsage = 2 };

/// Adds --json and --threads to each.
std::vector<Command> withSharedOptions(std::vector<Command> commands);
/// Checks the outputs, and runs it. Throws a UsageError or an Error.
void runCommand(const Command& command, const Arguments& arguments, Console& console);

/// Runs one command line, given without the program's name.
ExitCode run(const std::vector<std::string>& words, Console& console);

} // namespace lutra::cli
