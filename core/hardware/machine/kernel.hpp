#pragma once

#include "core/hardware/netlist/netlist_count.hpp"

#include <memory>
#include <set>
#include <variant>

namespace lutra {

struct Kernel;

/// An index into Kernel::buses.
using BusId = int;

/// Codes of one type side by side, the first in the lowest bits.
struct Bus {
    /// The value that the codes are, or are made for.
    ValueId value = noValue;
    FixedType type;
    int lanes = 1;
    /// The bits of all lanes that vary and that something may need. Synthesis keeps no others.
    int liveBits = 0;

    int bits() const { return lanes * type.width; }
};

/// A pipelined Netlist. Its input ports are the part's inputs and then the counters.
struct Datapath {
    Netlist netlist;
    std::vector<NetCounter> counters;
    /// With 1, the netlist's last registers are the outputs, and keep each result until the next. With more, it is fed
    /// for so many cycles from each start, and accumulators add up what it gives.
    int steps = 1;
    /// The bits by which the accumulators move up before each addition.
    int shift = 0;
    /// In place of steps: accumulators add up what so many starts give. Each keeps `rounds` sums, which take turns.
    int pieces = 1;
    int rounds = 1;

    bool accumulates() const { return steps > 1 || pieces > 1; }
    /// With that of the steps, which the netlist may not need.
    std::set<NetCounter> allCounters() const;
};

/// Runs a Kernel several times, on pieces of its inputs. A part has one input for each feed, and one output for each
/// harvest.
struct Repetition {
    /// A shift register that is loaded at the start, and moves down after each pass. The body reads fixed places of it.
    struct Feed {
        /// The lane of the input that each place is loaded with; -1 for zero.
        std::vector<int> places;
        /// The place of each lane of the body's input.
        std::vector<int> taps;
        /// For each of `counts`, the places by which it moves when that loop goes on and all inside it start again.
        std::vector<int> moves;

        bool isStill() const;
    };
    /// A shift register that collects an output of the body.
    struct Harvest {
        /// It keeps the results of so many passes, the last ones.
        int passes = 1;
        /// For each lane of the output, its place among those results.
        std::vector<int> places;
    };
    std::shared_ptr<const Kernel> body;
    /// The passes of nested loops, the innermost first.
    std::vector<int> counts;
    std::vector<Feed> feeds;
    std::vector<Harvest> harvests;

    int passes() const;
    /// If no feed moves, all are only wires, and the inputs have to stay for all passes.
    bool copiesInputs() const;
};

/// A register that takes its one input at the start.
struct Keeper {};

struct KernelPart {
    std::variant<Datapath, Repetition, Keeper> work;
    LayerId layer = noLayer;
    std::vector<BusId> inputs;
    std::vector<BusId> outputs;
    /// The cycles from the kernel's start to its own.
    int start = 0;

    /// The cycle in which a Datapath's result, or its first step, arrives at its last register, or in which a
    /// Repetition first starts its body.
    int cue() const;
    /// The cycles from its start until its outputs hold the result, and the least cycles between two starts.
    int latency() const;
    int interval() const;
};

/// Hardware with a fixed timetable, which never waits. If `start` is high in cycle t, it reads its inputs from t on,
/// and in cycle t + latency `done` is high and the outputs hold the result. Starts lie `interval` cycles apart, or any
/// number more. It counts them since the reset, and so knows which slice of a sample it works on.
struct Kernel {
    std::vector<Bus> buses;
    /// Each after those that it reads, except that a state is read from the start before.
    std::vector<KernelPart> parts;
    std::vector<BusId> inputs;
    std::vector<BusId> outputs;
    /// At least 1.
    int latency = 1;
    int interval = 1;
    /// The cycles from the start on for which the inputs must not change. It is at most `interval`.
    int inputCycles = 1;

    /// An index into `parts`, or -1.
    int firstReaderOfState() const;
    /// The cycles after the start in which a pulse comes, from 0 up. Each is made from the one before it.
    std::vector<int> pulses() const;
};

/// An estimate of the slowest path between registers, in ns.
double longestStageOf(const Kernel& kernel);
/// The layers' intervals are in cycles for one start.
NetlistCount countKernel(const Kernel& kernel);

} // namespace lutra
