#pragma once

#include "core/hardware/machine/kernel.hpp"
#include "core/hardware/schedule/schedule.hpp"
#include "core/hardware/schedule/slices.hpp"
#include "core/hardware/stream/line_buffer.hpp"

namespace lutra {

/// Words that pass from one unit to another, with valid and ready.
struct StreamChannel {
    /// In place of a depth: there is no FIFO, and the word waits in its writer's register.
    static constexpr int direct = 0;

    /// Indices into StreamNetwork::units.
    int from = 0;
    int to = 0;
    /// noValue for the flags that say which samples end a packet.
    ValueId value = noValue;
    int lanes = 1;
    int laneBits = 1;
    /// The share of its bits that vary. Synthesis keeps no others in registers.
    double liveShare = 1;
    /// The words of one sample.
    int words = 1;
    /// The words that its FIFO holds, with those that its writer is still working on.
    int depth = direct;

    int bits() const { return lanes * laneBits; }
    bool hasFifo() const { return depth != direct; }
};

/// Each is one module of resources/verilog/stream, which says what it does.
namespace streaming {

/// An input port. Its first output takes the beats, and any others take TLAST.
struct Inlet {
    int port = 0;
};
struct Copier {};

/// The only unit whose outputs are FIFOs.
struct Starter {
    std::variant<Inlet, Copier, Kernel> work;
    int interval = 1;
    int hold = 1;
    /// The cycles from a start until it writes.
    int latency = 0;
    int turns = 1;
    /// By input, and by output.
    std::vector<bool> firstOnly;
    std::vector<bool> lastOnly;
};

struct Gatherer {
    int words = 2;
};
struct Scatterer {
    int words = 2;
};
struct Resampler {
    std::vector<ResampleStep> places;
    int pixels = 1;
};
/// An output port. Its inputs are the beats and TLAST.
struct Outlet {
    int port = 0;
};

} // namespace streaming

struct StreamUnit {
    std::variant<streaming::Starter, streaming::Gatherer, streaming::Scatterer, streaming::LineBuffer,
                 streaming::Resampler, streaming::Outlet>
        kind;
    /// noLayer for those of the ports.
    LayerId layer = noLayer;
    /// The steps that it takes for one sample.
    int steps = 1;
    /// Indices into StreamNetwork::channels.
    std::vector<int> inputs;
    std::vector<int> outputs;

    /// The kernel that it starts, or null.
    const Kernel* kernel() const;
};

/// The Verilog of an io_stream design. What a unit reads and writes, and in which order, never depends on the data.
struct StreamNetwork {
    /// Each after those that it reads.
    std::vector<StreamUnit> units;
    std::vector<StreamChannel> channels;
    /// The links of the Schedule that are the ports: the inputs, then the outputs.
    std::vector<Link> ports;
    /// In a burst of so many samples, the second half has settled to the design's interval.
    int timedSamples = 2;
};

/// By layer, the depth of the deepest FIFO that it reads.
std::map<LayerId, int> deepestFifosOf(const StreamNetwork& network);

/// Whether a FIFO or a line of so many words goes into block RAM rather than LUTs.
bool isInBlockRam(int words, int bits);

} // namespace lutra
