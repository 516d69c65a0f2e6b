#pragma once

#include "core/hardware/adders/sum_list.hpp"

namespace lutra::adders {

struct WordAdders {
    std::vector<AdderNode> nodes;
    Terms outputs;
    /// The exact range of each node of the SumList.
    std::vector<CodeRange> ranges;
};

/// Cuts each sum into the shallowest tree of adders with up to three operands.
WordAdders cutIntoAdders(const SumList& list, const Job& job);

} // namespace lutra::adders
