#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace lutra::calibrate {

/// Runs one command line, given without the program's name. Returns 0, 1 for a refused input or 2 for wrong usage.
int run(const std::vector<std::string>& words, std::ostream& results, std::ostream& messages);

} // namespace lutra::calibrate
