#pragma once

#include "core/base/job.hpp"
#include "core/compile/program/plan.hpp"
#include "core/hardware/schedule/parts.hpp"
#include "core/model/model.hpp"

#include <map>
#include <set>
#include <span>

namespace lutra {

class ElementBounds;
struct ProductGraphs;

/// Latency: weights are constants in the logic. Resource: they are read from a memory, one row a cycle.
/// Distributed: they are shifts and adds, which the sums of a matrix share.
enum class Strategy { Latency, Resource, Distributed };
enum class IoType { Parallel, Stream };
/// Vitis HLS, its forerunner Vivado HLS, or Lutra's own Verilog.
enum class Backend { Vitis, Vivado, Verilog };

struct Target {
    Part part;
    double clockNs = 5;
    Backend backend = Backend::Vitis;
    IoType io = IoType::Parallel;
    /// The latency that a Verilog pipeline is to have; without it the clock decides.
    std::optional<int> cycles;

    bool isVerilog() const { return backend == Backend::Verilog; }
};

/// A part that is in no table keeps its name and has no capacity.
Target targetOf(const Design& design);

/// Vitis HLS takes no wider word.
inline constexpr int maxWordBits = 4096;
/// The words that one LUT holds as a shift register.
inline constexpr int shiftRegisterWords = 32;

enum class Storage { Logic, Luts, BlockRam };

/// Where a memory, or a FIFO, of so many words of so many bits goes.
Storage memoryStorageOf(double bits, double words);
Storage fifoStorageOf(double bits, int depth);

/// How a Contract or MatMul is built: `parallel` matrices of inputs x outputs multiplies, which serve its positions in
/// turn.
struct ProductSchedule {
    /// The node's output.
    ValueId output = noValue;
    int layer = 0;
    /// Distributed only where a factor is constant, and then at reuse 1.
    Strategy strategy = Strategy::Latency;
    /// The terms of one sum: window cells x channels / groups, or a MatMul's depth.
    int inputs = 1;
    /// Filters, or a MatMul's columns.
    int outputs = 1;
    /// Output pixels, or a MatMul's batch x rows. Inside a Scan, of one step.
    int positions = 1;
    /// The positions that are computed at once. They divide those of one step of its stage.
    int parallel = 1;
    /// The cycles between positions, at most inputs x outputs. Under Resource it divides `inputs`, or is `inputs`
    /// times a divisor of `outputs`.
    int reuse = 1;
    /// Of one matrix: inputs x outputs / reuse, rounded up.
    int multipliers = 1;
    /// It reads a Scan's state, and so follows the knob recurrent_reuse.
    bool recurrent = false;
    /// Where its matrix is. That of a MatMul, and of a product that is not rolled, is in the logic.
    Storage storage = Storage::Logic;
    /// If it is rolled: the banks of its matrix, and the multipliers that share a word of each.
    int banks = 1;
    int bankLanes = 1;
    /// Given if it is distributed, except in an outline. See product_graphs.hpp.
    std::shared_ptr<const ProductGraphs> graphs;

    /// Whether it loops over its reuse factor. At reuse 1 the strategies are the same hardware.
    bool isRolled() const { return strategy == Strategy::Resource && reuse > 1; }
};

/// Stands for the design's ports at either end of a Link.
inline constexpr int noStage = -1;

/// A stream under io_stream, or an array under io_parallel, with one writer and one reader.
struct Link {
    static constexpr int leastDepth = 2;

    ValueId value = noValue;
    /// Indices into Schedule::stages, or noStage.
    int from = noStage;
    int to = noStage;
    /// The elements of a word. They divide the value's last axis; under io_parallel they are the whole value.
    int lanes = 1;
    /// The words of one sample.
    int words = 1;
    /// The words that its FIFO holds, and where.
    int depth = leastDepth;
    Storage storage = Storage::Luts;

    bool joinsStages() const { return from != noStage && to != noStage; }
    int otherEnd(int stage) const { return from == stage ? to : from; }
};

/// Both ends are included.
struct StepRange {
    int first = 0;
    int last = 0;
};

/// The loop in which a node takes its pixels in turn, within one step of its stage.
struct InnerLoop {
    int passes = 1;
    /// The cycles between passes; without it, each waits for the one before.
    std::optional<int> interval;
    /// The node shares the loop of the node before it.
    bool continues = false;
};

/// A slice that is too large for registers: one memory for each lane of a pixel.
struct SliceMemory {
    int lanes = 1;
    int words = 1;
    /// Not so if it only renames another, or never leaves the loop that makes it.
    bool hasArray = true;
};

/// One loop that runs beside all others. A layer is one stage or a chain of them.
struct Stage {
    enum class Kind {
        /// Each step reads a slice of every input, runs the nodes on it, and writes a slice of every output.
        Slices,
        /// Has no nodes, and copies its input to any number of outputs.
        Fork,
        /// A Contract or Reduce that slides over a line buffer, one padded pixel a step.
        LineBuffer,
        /// A Reduce over whole axes, which keeps only its running result.
        Fold,
        /// A Move that never goes back.
        Resample,
        /// A Scan that reads and writes forwards.
        Scan,
    };
    Kind kind = Kind::Slices;
    /// That of a fork is the first layer that reads it, or else the one that makes its value.
    LayerId layer = noLayer;
    /// The Program's nodes from `firstNode` up to but without `endNode`.
    int firstNode = 0;
    int endNode = 0;
    /// The node that gives the stage its kind. Only reshapes come before it, and those after it work on its slices.
    int head = 0;
    /// The slices that it writes for one sample.
    int trips = 1;
    /// Indices into Schedule::links.
    std::vector<int> inputs;
    std::vector<int> outputs;

    /// The turns of its loop for one sample, and the first and last of them that read and that write.
    int steps = 1;
    StepRange reading;
    StepRange writing;
    /// The most words that a step takes from one link, and gives to one.
    int wordsRead = 1;
    int wordsWritten = 1;
    /// The cycles between steps if the stage is one pipeline; without it, each waits for the one before.
    std::optional<int> interval;
    /// Its pipeline spans samples, and so has to go on while the next one is missing.
    bool flushes = false;
    /// By the node's output: of each product, and of any other node that is not unrolled.
    std::map<ValueId, InnerLoop> loops;
    std::map<ValueId, SliceMemory> memories;
    /// The pixels that a Resample keeps, to write them again.
    int heldPixels = 0;

    bool isFork() const { return kind == Kind::Fork; }
    /// The inputs, then the outputs.
    std::vector<int> links() const;
    /// The nodes from the head on.
    std::span<const Node> nodesIn(const Program& program) const;
};

/// How stages are joined: in one pipeline, side by side with whole tensors between them, or with streams.
enum class Flow { Pipeline, Dataflow, Stream };

/// The one description of the hardware. A generator prints it and the estimator prices it; neither decides anything.
struct Schedule {
    Target target;
    Flow flow = Flow::Pipeline;
    /// Each after those that it reads. Those of a layer, forks aside, are consecutive.
    std::vector<Stage> stages;
    std::vector<Link> links;
    /// The links of the Program's inputs and outputs.
    std::vector<int> inputs;
    std::vector<int> outputs;
    /// One for each Contract and MatMul, those inside a Scan included, layer by layer.
    std::vector<ProductSchedule> products;
    /// By value, an index into `products`, or -1.
    std::vector<int> productIndices;
    /// The outputs of the Elementwise nodes that multiply by a constant with shifts and adds, and so take no DSP.
    std::set<ValueId> distributedScalings;
    /// Null unless the hardware depends on single elements: in adder graphs, or where they have types of their own.
    std::shared_ptr<const ElementBounds> bounds;
    /// It has adder graphs that a search may yet make smaller.
    bool isQuick = false;
    /// Reuse factors, strategies, parallel positions and FIFO depths, layer by layer.
    std::vector<EffectiveSetting> settings;
    Notices notices;

    /// The cycles between samples under Flow::Pipeline.
    int pipelineInterval() const;
    /// The layers that have nodes, in the Program's order.
    std::vector<LayerId> layers() const;
    /// The schedule of the Contract or MatMul that computes this value.
    const ProductSchedule& productOf(ValueId output) const { return products.at(productIndices[output]); }
    std::span<const ProductSchedule> productsOf(LayerId layer) const;
    /// The setting of one layer's knob, or null if the layer has no such knob.
    const EffectiveSetting* findSetting(int layer, std::string_view knob) const;
};

/// Full searches for small adder graphs, as every export does. Quick only guesses their price for HLS, so that no code
/// can be written from it, and takes the greedy ones for a netlist.
enum class GraphEffort { Quick, Full };

/// Adder graphs are built side by side. Throws an Error if a layer is too large for them.
Schedule schedule(const Model& model, const Plan& plan, const Design& design, GraphEffort effort = GraphEffort::Full,
                  const Job& job = {});
/// All but the adder graphs, for those who only want to know what the settings come to. It refuses no design.
Schedule outlineSchedule(const Model& model, const Plan& plan, const Design& design);

/// Ascending: the divisors of `inputs`, and `inputs` times each divisor of `outputs`.
std::vector<int> legalReuseFactors(int inputs, int outputs);

} // namespace lutra
