#pragma once

#include "core/read/data/sheet.hpp"

namespace lutra {

struct NamedClasses {
    std::vector<std::int32_t> indices;
    std::vector<std::string> names;
};

/// Turns a column of class names into indices for `samples` samples. Without `order`, the names are sorted; of two
/// that a single score tells apart, "normal" or "background" then comes first.
NamedClasses indexClassNames(const Sheet& sheet, std::size_t samples, std::vector<std::string> order, int classes,
                             bool singleScore, Notices& notices);

} // namespace lutra
