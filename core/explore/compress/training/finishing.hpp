#pragma once

#include "core/explore/compress/training/thinning.hpp"

namespace lutra::training {

/// Gives every grid whole bits and a step that is a power of two. It takes twice this many stints.
void settleGrids(Trainee& trainee, const Bargain& bargain, int stints, const Job& job);

/// Makes hardware of a thinned network: it settles the grids, and rounds each weight to as few signed digits as pay.
void finish(Trainee& trainee, const Bargain& bargain, const Job& job);

/// The most stints that finish takes.
inline constexpr int finishingStints = 60;

} // namespace lutra::training
