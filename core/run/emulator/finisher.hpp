#pragma once

#include "core/run/block/routine_builder.hpp"
#include "core/run/emulator/cast_chain.hpp"
#include "core/run/emulator/lane_kernels.hpp"

namespace lutra {

/// Takes the rows that a kernel gives through a CastChain and into a slot. It works a few rows at a time, so that
/// they stay in the first-level cache from the kernel to their last cast.
class Finisher {
public:
    static constexpr int stripRows = 32;

    /// The kernel gives lanes of kind `from`.
    Finisher(RoutineBuilder& builder, const CastChain& chain, Lane from, const Slot& out);

    /// Fills some rows of the slot. `produce(firstRow, rows, lanes)` writes at most stripRows of them before any cast.
    template <typename Produce>
    void run(const Workspace& workspace, int firstRow, int rows, const Produce& produce) const {
        for (int row = firstRow, end = firstRow + rows; row < end; row += stripRows) {
            const int count = std::min(stripRows, end - row);
            produce(row, count, bufferOf(workspace, from_, row));
            finish(workspace, row, count);
        }
    }

    template <typename Produce>
    void run(const Workspace& workspace, const Produce& produce) const {
        run(workspace, 0, out_.rows, produce);
    }

    /// Takes all rows of `in`, which has lanes of kind `from`, to the rows from `firstRow` on.
    void runOn(const Workspace& workspace, const Slot& in, int firstRow = 0) const;

private:
    std::byte* bufferOf(const Workspace& workspace, Lane lane, int row) const {
        return lane == laneOf(out_) ? workspace.at(out_, row) : workspace.at(strips_[indexOf(lane)]);
    }
    void finish(const Workspace& workspace, int firstRow, int rows) const;

    std::vector<CastChain::Stage> stages_;
    Lane from_;
    Slot out_;
    std::array<Slot, laneKinds> strips_;
    std::array<const LaneKernels*, laneKinds> kernels_;
};

/// Cuts some rows at the multiples of `length`, and calls `visit(segment, offsetInSegment, rows, rowsBefore)`.
template <typename Visit>
void forEachSegment(int firstRow, int rows, int length, const Visit& visit) {
    int segment = firstRow / length;
    int offset = firstRow % length;
    for (int done = 0; done < rows; offset = 0, ++segment) {
        const int count = std::min(length - offset, rows - done);
        visit(segment, offset, count, done);
        done += count;
    }
}

} // namespace lutra
