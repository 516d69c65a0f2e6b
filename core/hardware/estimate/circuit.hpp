#pragma once

#include "core/hardware/adders/adder_graph.hpp"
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
    /// Given if it is distributed, with the terms that are rounded one by one.
    std::optional<AdderPrice> adders;
    double roundedTerms = 0;
    Storage storage = Storage::Logic;
    /// Matrices that work side by side.
    int copies = 1;
    bool roundsTerms = false;
    /// hls4ml saturates after every addition, which Lutra never does.
    bool saturatesTerms = false;
    /// Its inputs come from a memory, so no multiplexer picks those of a position.
    bool readsMemory = false;
    std::optional<WindowBuffer> window;

    /// Whether it loops over its reuse factor; a loop of one trip is no loop.
    bool isRolled() const { return strategy == Strategy::Resource && reuse > 1; }
};

/// One operator for each lane.
struct Map {
    enum class Op { Wire, Add, Select, Multiply, Divide };
    Op op = Op::Wire;
    int bits = 16;
    /// Of the second operand of a multiply or a division.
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
    /// It takes them one after another.
    bool isChain = false;
    std::optional<WindowBuffer> window;
};

/// Each lane reads a table.
struct Lookup {
    int entries = 1024;
    int bits = 18;
    /// Its index has to be worked out and held to the table, and is not just some of the input's bits.
    bool clamps = true;
};

/// Each lane holds so many results.
struct Memory {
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
    std::variant<Product, Map, Tree, Lookup, Memory, Loop> work;
    /// The results that it gives at once.
    int lanes = 1;
    /// How often it works in one step of its stage.
    int passes = 1;
    /// How the schedule has those passes follow one another. In a published design the tool has chosen.
    std::optional<InnerLoop> loop;
    int resultBits = 16;
    bool rounds = false;
    bool saturates = false;
    /// The earlier units of its stage or loop whose results it reads.
    std::vector<int> after;
};

/// Where multiplies go: where the tool sees fit, or where the project forces them.
enum class Multipliers { Auto, Dsp, Fabric };

} // namespace circuit

/// One function of the firmware.
struct CircuitStage {
    int layer = 0;
    /// Of one step.
    std::vector<circuit::Unit> units;
    /// The rest is as in Stage. A layer of a published design is one step, whose units make all its passes.
    std::vector<int> inputs;
    int steps = 1;
    StepRange reading;
    StepRange writing;
    int wordsRead = 1;
    int wordsWritten = 1;
    std::optional<int> interval;
};

struct CircuitLink {
    /// Indices into Circuit::stages, or noStage for a port.
    int from = noStage;
    int to = noStage;
    /// FIFOs side by side, each `bits` wide.
    int fifos = 1;
    double bits = 16;
    int words = 1;
    int depth = Link::leastDepth;
    Storage storage = Storage::Luts;
};

struct Circuit {
    Target target;
    /// The share of the clock period that the tool keeps in reserve; by default the tool's own.
    std::optional<double> clockMargin;
    circuit::Multipliers multipliers = circuit::Multipliers::Auto;
    Flow flow = Flow::Pipeline;
    /// It comes from a Schedule, and so says when each stage reads and writes.
    bool isScheduled = false;
    /// Each after those that it reads.
    std::vector<CircuitStage> stages;
    std::vector<CircuitLink> links;
};

Circuit circuitOf(const Plan& plan, const Schedule& schedule);

/// The buffer for a window over `input`, which is (outer..., spatial..., channels).
circuit::WindowBuffer windowBufferOf(const Shape& input, const Window& window, int bits);
/// The units of all stages, those inside loops included.
std::vector<const circuit::Unit*> allUnits(const Circuit& circuit);

} // namespace lutra
