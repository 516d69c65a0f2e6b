#pragma once

#include "core/hardware/adders/sum_list.hpp"

namespace lutra::adders {

/// Builds every sum from carry chains. `ranges` has the exact range of each node.
CarryChains layOutChains(const SumList& list, std::span<const CodeRange> ranges, const Job& job);

} // namespace lutra::adders
