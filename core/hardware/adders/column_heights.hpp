#pragma once

#include "core/hardware/adders/chain_tally.hpp"
#include "core/hardware/adders/offset_code.hpp"

#include <array>

namespace lutra::adders {

/// The outline of a BitHeap, which tells what adding it up will cost at a fraction of the work.
class ColumnHeights {
public:
    static constexpr int mostColumns = 116;

    struct Sum {
        int luts = 0;
        /// Its width, and its loose carry if it has one.
        OffsetCode code;
    };

    explicit ColumnHeights(int width) : width_(std::min(width, mostColumns)) {
        std::fill_n(rises_.begin(), width_ + 2, 0);
    }

    void add(int shift, const OffsetCode& code) {
        addRun(shift, shift + code.width);
        if (code.looseCarry > 0) {
            addRun(shift + code.looseCarry, shift + code.looseCarry + 1);
        }
    }

    int lutsWith(UnsignedWide constant) const {
        ChainTally tally;
        int moved = 0;
        for (int column = 0, height = rises_[0]; column < width_; height += rises_[++column], constant >>= 1) {
            tally.step(height + moved, height + rises_[column + 1]);
            moved = tally.room > 0 ? 0 : static_cast<int>(constant & 1);
        }
        return tally.luts;
    }

    Sum sum(bool mayLeaveCarry) const {
        ChainTally tally;
        // Past the last column that has two bits to add, and the LUTs up to there.
        int busy = 0;
        int busyLuts = 0;
        bool twoRows = true;
        for (int column = 0, height = rises_[0]; column < width_; height += rises_[++column]) {
            const bool isBusy = height + tally.ended > 1;
            twoRows = twoRows && height <= (tally.running == 0 ? 3 : 2);
            tally.step(height, height + rises_[column + 1]);
            busy = isBusy ? column + 1 : busy;
            busyLuts = isBusy ? tally.luts : busyLuts;
        }
        const int last = twoRows ? 0 : 1;
        if (busy == 0 || top_ == width_) {
            return {tally.luts, {width_}};
        }
        if (mayLeaveCarry && busy + last < top_) {
            return {busyLuts + last, {top_, 0, busy + last}};
        }
        return {tally.luts - (twoRows && busy == top_ ? 1 : 0), {width_}};
    }

private:
    void addRun(int from, int to) {
        to = std::min(to, width_);
        ++rises_[std::min(from, width_)];
        --rises_[to];
        top_ = std::max(top_, to);
    }

    int width_;
    /// Past the highest bit.
    int top_ = 0;
    /// How many more bits each column has than the one below.
    std::array<int, mostColumns + 2> rises_;
};

} // namespace lutra::adders
