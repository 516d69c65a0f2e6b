#pragma once

#include "core/compile/program/program.hpp"
#include "core/read/data/array.hpp"
#include "core/run/block/block.hpp"

#include <functional>

namespace lutra {

/// Runs a Program in float one block at a time, and keeps every value of that block.
/// Give each thread a copy: copies share the prepared weights and have their own values.
class FloatTrace {
public:
    /// The Program must outlive the trace.
    explicit FloatTrace(const Program& program, int lanes = mostLanes());
    /// Keeps only these values, and so stays better in cache. It has no runLayer.
    FloatTrace(const Program& program, std::vector<ValueId> kept, int lanes);
    FloatTrace(const FloatTrace& other);
    FloatTrace& operator=(const FloatTrace&) = delete;
    ~FloatTrace();

    /// Runs one block of the inputs, which are as for runFloat.
    void run(const std::vector<Array>& inputs, std::size_t block);
    /// Runs only the nodes of one layer, and takes what they read from other layers and the inputs from `source`.
    /// With a Plan's Program and its FixedTrace as the source, this shows the error that the layer adds by itself.
    void runLayer(int layer, const std::function<BlockValues(ValueId)>& source);

    /// Any value but a constant, accumulators and values inside a Scan included. Valid until the next run.
    BlockValues valueOf(ValueId value) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace lutra
