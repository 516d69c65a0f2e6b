#pragma once

#include "core/explore/diagnosis/trace.hpp"
#include "core/explore/diagnosis/trace_layout.hpp"
#include "core/run/reference/float_trace.hpp"

#include <utility>

namespace lutra {

/// The sums that a trace gathers over blocks of samples.
struct Tally {
    struct Value {
        Distribution values;
        CastCounts counts;
        ElementTraces elements;
    };
    /// The block in which a layer's errors were largest.
    struct Worst {
        double squares = 0;
        std::size_t block = 0;

        void offer(const Worst& other);
    };
    struct Layer {
        Difference total;
        Difference own;
        RowSums rowSums;
        Worst worstOwn;
        /// The squares of its own errors in block 0.
        double firstOwn = 0;
        /// The output that differs most from its reference.
        LayerTrace::Pair worstPair;
    };

    explicit Tally(const TraceLayout& layout);
    Tally& operator+=(const Tally& other);

    std::map<ValueId, Value> values;
    std::vector<Layer> layers;
    std::vector<OutputTrace> outputs;
    /// For each of the layout's tables, its inputs and its output's counts.
    std::vector<Value> tables;
};

/// One thread's share of a trace. Copies share the prepared weights.
class Tracer {
public:
    /// All three must outlive the tracer.
    Tracer(const TraceLayout& layout, const std::vector<Array>& inputs, const TraceOptions& options);

    std::size_t blocks() const { return blockCount(inputs_.front().samples(), lanes_); }
    /// Adds a block to the tally, and gives about `pairsEach` of each layer's outputs.
    std::vector<std::vector<LayerTrace::Pair>> trace(std::size_t block, int pairsEach);
    const Tally& tally() const { return tally_; }
    /// Gives the tally so far, and goes on with another.
    Tally exchangeTally(Tally next) { return std::exchange(tally_, std::move(next)); }

    /// For each output of the model, what errors do to it in one block if all later layers run in float.
    struct Impact {
        std::vector<Difference> ofEarlierLayers;
        std::vector<Difference> ofLayer;
    };
    /// Asking for the layers of one block in their order saves most of the work.
    Impact impactOf(int layer, std::size_t block);
    /// Compares one of the layout's tables with its function, in the block that ran last.
    void measureTable(int index, TableTrace& table);

private:
    /// The lanes of each of the model's outputs.
    using Outputs = std::vector<std::vector<double>>;
    /// What impactOf worked out last.
    struct Followed {
        std::size_t block = 0;
        int layer = 0;
        Outputs clean;
        Outputs after;
    };

    void traceInputs(std::vector<Difference>& own);
    Difference traceOwnError(int layer);
    void traceListedCasts();
    std::vector<LayerTrace::Pair> compareOutputs(int layer, std::size_t block, int pairs);
    PortValues referenceOf(int layer, int output, std::size_t block);
    /// The model's outputs if the layers before `first` run in fixed point and the rest in float.
    Outputs runInFloatFrom(int first);

    const TraceLayout& layout_;
    const std::vector<Array>& inputs_;
    const TraceOptions& options_;
    int lanes_;
    FloatTrace exact_;
    /// The Plan's own Program in float.
    FloatTrace lossless_;
    FixedTrace fixed_;
    Tally tally_;
    /// The casts to lists of types that the design sets.
    std::vector<const Node*> listedCasts_;
    std::vector<double> givenLanes_;
    std::optional<Followed> followed_;
};

} // namespace lutra
