#pragma once

#include "core/hardware/schedule/schedule.hpp"

namespace lutra {

/// Vitis HLS takes no wider word.
inline constexpr int maxWordBits = 4096;

/// Stands for the design's ports at either end of a Link.
inline constexpr int noStage = -1;

/// A stream under io_stream, or an array under io_parallel, with one writer and one reader.
struct Link {
    ValueId value = noValue;
    /// Indices into Dataflow::stages, or noStage.
    int from = noStage;
    int to = noStage;
    /// The elements of a word. They divide the value's last axis; under io_parallel they are the whole value.
    int lanes = 1;
    /// The words of one sample.
    int words = 1;
    /// The words that its FIFO holds.
    int depth = 2;
};

/// One loop that runs beside all others. A Task is one stage or a chain of them.
struct Stage {
    enum class Kind {
        /// Each trip reads a slice of every input, runs the nodes on it, and writes a slice of every output.
        Slices,
        /// A Contract or Reduce that slides over a line buffer.
        LineBuffer,
        /// A Reduce over whole axes, which keeps only its running result.
        Fold,
        /// A Move that never goes back.
        Resample,
        /// A Scan that reads and writes forwards, one step a trip.
        Scan,
    };
    Kind kind = Kind::Slices;
    /// noLayer for a fork: a stage without nodes, which copies its input to any number of outputs.
    LayerId layer = noLayer;
    /// The Program's nodes from `firstNode` up to but without `endNode`.
    int firstNode = 0;
    int endNode = 0;
    /// The node that gives the stage its kind. Only reshapes come before it, and those after it work on its slices.
    int head = 0;
    /// The slices that it writes for one sample.
    int trips = 1;
    /// Indices into Dataflow::links.
    std::vector<int> inputs;
    std::vector<int> outputs;

    bool isFork() const { return layer == noLayer; }
};

/// The stages of a design, each after those that it reads, and the links between them.
struct Dataflow {
    std::vector<Stage> stages;
    std::vector<Link> links;
    /// The links of the Program's inputs and outputs.
    std::vector<int> inputs;
    std::vector<int> outputs;
};

/// Cuts the tasks into stages. Every FIFO has the least depth, until sizeFifos has run.
Dataflow dataflowOf(const Plan& plan, const Schedule& schedule);

/// What the head of a stage reads as it goes: the input of a window or a Move, or a Scan's sequence.
ValueId streamedInputOf(const Node& head);
/// The window of a Contract or a Reduce, or null.
const Window* windowOf(const Node& node);

} // namespace lutra
