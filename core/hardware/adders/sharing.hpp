#pragma once

#include "core/hardware/adders/sum_list.hpp"

namespace lutra::adders {

/// Finds sums for the outputs of a list of signed digits to share. A large list is searched in blocks, side by side.
SumList shareSums(SumList digits, const DepthLimit& limit, AdderEffort effort, const Job& job);

} // namespace lutra::adders
