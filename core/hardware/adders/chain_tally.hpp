#pragma once

#include <algorithm>

namespace lutra::adders {

/// Walks up the columns of a heap of bits, and keeps the fewest carry chains running that leave one bit in each.
/// A chain costs a LUT a column, and gives back one bit. It takes four bits in its first column and three in the
/// next ones, but only one in its last, whose carry lands in the column above.
struct ChainTally {
    int running = 0;
    int started = 0;
    int ended = 0;
    int luts = 0;
    /// How many more bits the column could have had for nothing.
    int room = 0;

    /// Moves on to a column of `height` bits, below one of `nextHeight`.
    void step(int height, int nextHeight) {
        const int excess = height + ended - 1;
        started = std::max(0, (excess - 2 * running + 2) / 3);
        ended = std::max(0, running - (excess + 1) / 2);
        // To end a chain and start another in the next column would save nothing, and cost time.
        while (ended > 0 && nextHeight + ended - 1 > 2 * (running - ended)) {
            --ended;
        }
        luts += running + started;
        running += started - ended;
        room = 2 * running + started - excess;
    }
};

} // namespace lutra::adders
