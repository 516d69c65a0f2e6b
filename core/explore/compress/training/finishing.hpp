#pragma once

#include "core/explore/compress/training/digit_rounding.hpp"

namespace lutra::training {

/// Gives every grid whole bits and a step that is a power of two, with so many stints to get used to them.
void settleGrids(Trainee& trainee, const Bargain& bargain, int stints, const Job& job);

/// Makes hardware of a thinned network: it settles the grids, and rounds weights and biases.
void finish(Trainee& trainee, const Bargain& bargain, const Job& job);

inline constexpr int settlingStints = 8;
/// The most stints that finish takes.
inline constexpr int finishingStints = settlingStints + roundingStints + 2;

} // namespace lutra::training
