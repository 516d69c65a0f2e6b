#include "core/run/emulator/finisher.hpp"

#include <cstring>

namespace lutra {

Finisher::Finisher(RoutineBuilder& builder, const CastChain& chain, Lane from, const Slot& out)
    : stages_(chain.stages()), from_(from), out_(out),
      kernels_{&laneKernels(Lane::Int32, out.lanes), &laneKernels(Lane::Int64, out.lanes),
               &laneKernels(Lane::Int128, out.lanes)} {
    const auto provideStrip = [&](Lane lane) {
        if (Slot& strip = strips_[indexOf(lane)]; lane != laneOf(out) && strip.rows == 0) {
            strip = builder.scratch(std::min(stripRows, out.rows), bytesOf(lane));
        }
    };
    provideStrip(from);
    for (const CastChain::Stage& stage : stages_) {
        provideStrip(stage.lane);
    }
}

void Finisher::runOn(const Workspace& workspace, const Slot& in, int firstRow) const {
    run(workspace, firstRow, in.rows, [&](int row, int rows, std::byte* lanes) {
        std::memcpy(lanes, workspace.at(in, row - firstRow), rows * in.rowBytes());
    });
}

void Finisher::finish(const Workspace& workspace, int firstRow, int rows) const {
    Lane lane = from_;
    std::byte* lanes = bufferOf(workspace, lane, firstRow);
    const auto changeTo = [&](Lane next) {
        if (next != lane) {
            std::byte* target = bufferOf(workspace, next, firstRow);
            kernels_[indexOf(lane)]->convertTo[indexOf(next)](lanes, rows, target);
            lanes = target;
            lane = next;
        }
    };
    for (const CastChain::Stage& stage : stages_) {
        changeTo(stage.lane);
        kernels_[indexOf(lane)]->apply(stage.pass, lanes, firstRow, rows, workspace);
    }
    changeTo(laneOf(out_));
}

} // namespace lutra
