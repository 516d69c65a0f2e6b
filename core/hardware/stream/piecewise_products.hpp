#pragma once

#include "core/hardware/schedule/schedule.hpp"
#include "core/hardware/stream/stream_network.hpp"

namespace lutra::streaming {

/// A stage whose folded product adds up its terms as they arrive, so that nothing has to hold all its inputs.
struct PiecewiseProduct {
    /// The product, among the Program's nodes. The stage's earlier ones can work on each word as it comes.
    int head = 0;
    /// The nodes before this one can work on unfinished sums in passing. The later ones read only the output of the
    /// last.
    int endNode = 0;
    int pieces = 1;
    /// It works on a copy of each piece, so that the next can be put together meanwhile.
    bool copiesPieces = false;
};

/// Nothing if it is quicker, or hardly larger, to gather the words of the stage's one input.
std::optional<PiecewiseProduct> piecewiseProductOf(const Plan& plan, const Schedule& schedule, const Stage& stage,
                                                   const StreamChannel& input);

} // namespace lutra::streaming
