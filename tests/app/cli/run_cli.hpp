#pragma once

#include "app/cli/run.hpp"

#include <sstream>

namespace lutra::testing {

struct CliResult {
    int exitCode = 0;
    std::string out;
    std::string err;
};

/// Runs lutra-cli in this process.
inline CliResult runCli(const std::vector<std::string>& words, const std::stop_token& stop = {}) {
    std::ostringstream out;
    std::ostringstream err;
    cli::Console console(out, err, false, stop);
    const int exitCode = cli::run(words, console);
    return {exitCode, out.str(), err.str()};
}

} // namespace lutra::testing
