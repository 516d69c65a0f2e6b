#pragma once

#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// The links of those parts of a design in which branches that meet again run side by side, each with stages of its
/// own. A plain skip connection is no such part, and nor are skip connections that lie inside one another.
std::vector<int> linksOfRivalBranches(const Schedule& schedule);

} // namespace lutra
