#pragma once

#include "core/hardware/schedule/schedule.hpp"
#include "core/hardware/stream/stream_network.hpp"

namespace lutra::streaming {

/// A stage whose folded product adds up its terms as they arrive, so that nothing has to hold all its inputs.
struct PiecewiseProduct {
    /// The Program's nodes from the product up to but without `endNode` can work on unfinished sums in passing. The
    /// stage's later ones read only the output of the last.
    int head = 0;
    int endNode = 0;
    int pieces = 1;
};

/// Nothing if it is as good to gather the words of the stage's one input.
std::optional<PiecewiseProduct> piecewiseProductOf(const Plan& plan, const Schedule& schedule, const Stage& stage,
                                                   const StreamChannel& input);

} // namespace lutra::streaming
