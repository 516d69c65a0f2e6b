#pragma once

#include "core/explore/compress/training/thinning.hpp"

namespace lutra::training {

/// Rounds the weights a few at a time, the weightiest first, while the others learn to make up for it. Each is drawn to
/// the nearest number of one signed digit by what another digit would cost. If the loss holds it back, it tries two.
void roundToDigits(Trainee& trainee, const Bargain& bargain, const Job& job);

/// The most stints that it takes.
inline constexpr int roundingStints = 52;

} // namespace lutra::training
