#pragma once

#include <string_view>
#include <vector>

namespace lutra {

/// A file of resources/ that is compiled into the program.
struct Resource {
    /// Relative to resources/, such as "parts/parts.csv".
    std::string_view path;
    std::string_view content;
};

const std::vector<Resource>& allResources();
std::string_view resource(std::string_view path);

} // namespace lutra
