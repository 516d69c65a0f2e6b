#pragma once

#include "core/hardware/adders/sum_network.hpp"

namespace lutra::adders {

/// Keeps sharing the pair of terms that saves most across the outputs, and then drops the sums that did not pay.
void shareCommonPairs(SumNetwork& network, const Job& job);

} // namespace lutra::adders
