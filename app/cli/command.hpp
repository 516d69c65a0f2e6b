#pragma once

#include "app/cli/arguments.hpp"
#include "app/cli/console.hpp"

namespace lutra::cli {

struct Option {
    /// "--input"; or, without dashes, a positional argument such as "SOURCE".
    std::string name;
    /// What the help calls its value, such as "FILE". An option with dashes and without this is a flag.
    std::string value;
    std::string help;
    bool required = false;
    bool repeats = false;
    /// The heading under which the help lists it, if not the command's own.
    std::string group;
};

using Options = std::vector<Option>;

inline Options operator+(Options first, const Options& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// One verb of lutra-cli. Each also takes --json and --threads.
struct Command {
    std::string name;
    std::string summary;
    /// Shown below the options in the help.
    std::string example;
    Options options;
    /// Fails by throwing an Error or a UsageError.
    void (*run)(const Arguments&, Console&) = nullptr;
};

} // namespace lutra::cli
