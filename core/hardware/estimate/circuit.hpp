#pragma once

#include "core/hardware/estimate/weight_statistics.hpp"
#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// A Schedule reduced to counts and widths: all that the estimator reads. One is made from a Plan, or from the
/// description of a design that somebody has synthesised.
namespace circuit {

struct Unit;

/// The registers and delay lines that present a sliding window to a unit, from a stream of pixels.
struct WindowBuffer {
    double registerBits = 0;
    double lineBits = 0;
    double lineLength = 0;
};

/// A matrix of multiplies and the sums of its columns.
struct Product {
    int inputs = 1;
    int outputs = 1;
    int inputBits = 16;
    int weightBits = 16;
    int accumulatorBits = 16;
    Strategy strategy = Strategy::Latency;
    int reuse = 1;
    /// The most that it may have.
    int multipliers = 1;
    /// Given if the weights are constants in the logic.
    std::optional<WeightStatistics> constants;
    /// Otherwise they come from a memory of this many matrices, or with 0 from another unit.
    int storedMatrices = 1;
    /// Matrices that work side by side.
    int copies = 1;
    bool roundsTerms = false;
    /// hls4ml saturates after every addition, which Lutra never does.
    bool saturatesTerms = false;
    std::optional<WindowBuffer> window;

    /// Whether it loops over its reuse factor; a loop of one trip is no loop.
    bool isRolled() const { return strategy == Strategy::Resource && reuse > 1; }
};

/// One operator for each lane.
struct Map {
    enum class Op { Wire, Add, Select, Multiply };
    Op op = Op::Wire;
    int bits = 16;
    /// Of a multiply's second operand.
    int factorBits = 16;
    /// Of all lanes, if that operand is constant.
    std::optional<WeightStatistics> constants;
    /// The lanes that take turns on one multiplier.
    int reuse = 1;
};

/// For each lane, a tree that adds or compares `terms` values.
struct Tree {
    bool compares = false;
    int terms = 2;
    int bits = 16;
    std::optional<WindowBuffer> window;
};

/// Each lane reads a table.
struct Lookup {
    int entries = 1024;
    int bits = 18;
    /// Its index has to be worked out and held to the table, and is not just some of the input's bits.
    bool clamps = true;
};

/// Holds values to hand them on in another order.
struct Buffer {
    int words = 1;
};

struct Loop {
    int steps = 1;
    double stateBits = 0;
    /// Of the sequences that it reads or writes a step at a time, if they are held in registers.
    double sequenceBits = 0;
    std::vector<Unit> body;
};

struct Unit {
    std::variant<Product, Map, Tree, Lookup, Buffer, Loop> work;
    /// The results that it gives at once.
    int lanes = 1;
    /// How often it works for one sample: once for each word of a stream, or position of a product.
    int passes = 1;
    int resultBits = 16;
    bool rounds = false;
    bool saturates = false;
    /// The earlier units of its block or loop whose results it reads.
    std::vector<int> after;
};

/// One function of the firmware.
struct Block {
    int layer = 0;
    std::vector<Unit> units;
};

struct Link {
    /// Indices of blocks, or noTask for a port.
    int producer = noTask;
    int consumer = noTask;
    /// FIFOs side by side, each `bits` wide.
    int fifos = 1;
    double bits = 16;
    int depth = 2;
};

/// How blocks are joined: in one pipeline, as tasks that hand over whole tensors, or as tasks that stream pixels.
enum class Flow { Pipeline, Dataflow, Stream };
/// Where multiplies go: where the tool sees fit, or where the project forces them.
enum class Multipliers { Auto, Dsp, Fabric };

} // namespace circuit

struct Circuit {
    Target target;
    /// The share of the clock period that the tool keeps in reserve; by default the tool's own.
    std::optional<double> clockMargin;
    circuit::Multipliers multipliers = circuit::Multipliers::Auto;
    circuit::Flow flow = circuit::Flow::Pipeline;
    /// Each after those that it reads.
    std::vector<circuit::Block> blocks;
    /// In the order of their consumers, with those to ports last.
    std::vector<circuit::Link> links;
};

Circuit circuitOf(const Plan& plan, const Schedule& schedule);

/// The buffer for a window over `input`, which is (outer..., spatial..., channels).
circuit::WindowBuffer windowBufferOf(const Shape& input, const Window& window, int bits);
/// The flow that these blocks need under an I/O type: a single pipeline has no room for loops.
circuit::Flow flowOf(const std::vector<circuit::Block>& blocks, IoType io);
/// The units of all blocks, those inside loops included.
std::vector<const circuit::Unit*> allUnits(const Circuit& circuit);

} // namespace lutra
