#pragma once

#include "app/cli/command.hpp"

namespace lutra::cli {

struct ParsedLine {
    /// Null if the user asked for the help or the version, which is then in `text`.
    const Command* command = nullptr;
    Arguments arguments;
    std::string text;
};

/// `words` is without the program's name. Throws a UsageError.
ParsedLine parseLine(const std::vector<Command>& commands, const std::vector<std::string>& words);

} // namespace lutra::cli
