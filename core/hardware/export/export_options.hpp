#pragma once

#include <string>

namespace lutra {

/// What the user chooses for an export besides the design.
struct ExportOptions {
    /// For the top and all that is named after it. Empty means the model's name.
    std::string name;
    /// The software twin also gets the wrapper that CMS's loader expects.
    bool hasCmsWrapper = false;

    bool operator==(const ExportOptions&) const = default;
};

} // namespace lutra
