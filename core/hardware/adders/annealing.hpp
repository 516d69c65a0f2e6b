#pragma once

#include "core/hardware/adders/sum_network.hpp"

namespace lutra::adders {

/// Lowers the network's cost by simulated annealing from a fixed seed. The temperature is the rise in cost
/// that the first moves accept half of the time.
void anneal(SumNetwork& network, std::int64_t moves, int temperature, const Job& job);

} // namespace lutra::adders
