#pragma once

#include "core/workbench/models.hpp"

namespace lutra {

/// Under a row of headings, float and then each design, with cells such as "0.9431 → 0.9440". A loss is against the
/// float of its own model. A row that lacks either half ends in the reason. Empty without data.
std::vector<std::vector<std::string>> beforeAndAfter(const Replacement& replacement);

/// A sentence on what the table's figures are.
std::string captionOf(const Replacement& replacement);

} // namespace lutra
