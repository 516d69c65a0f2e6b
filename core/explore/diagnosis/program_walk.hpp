#pragma once

#include "core/compile/program/program.hpp"

namespace lutra {

/// Every node of a Program in order, with the body of a Scan after the Scan itself.
std::vector<const Node*> allNodesOf(const Program& program);

/// For each value, the layer whose nodes compute it; for inputs and constants, the layer that they belong to.
std::vector<int> producersOf(const Program& program);

} // namespace lutra
