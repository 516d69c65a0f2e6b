#pragma once

#include "core/hardware/adders/sum_list.hpp"

namespace lutra::adders {

struct Digit {
    int input = 0;
    int output = 0;
    int shift = 0;
    bool negative = false;
};
using Digits = std::vector<Digit>;

/// The shifts of a block's digits have one quotient by this.
inline constexpr int blockShifts = 32;

/// Cuts a list of signed digits into blocks of bounded size, across as few inputs and outputs as it can.
std::vector<Digits> blocksOf(const SumList& list, const Job& job);

} // namespace lutra::adders
