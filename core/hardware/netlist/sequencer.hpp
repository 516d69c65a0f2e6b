#pragma once

#include "core/hardware/netlist/signal.hpp"

#include <span>

namespace lutra::netlisting {

/// Makes what changes from one cycle of feeding a netlist to the next, out of counters that are inputs of it.
class Sequencer {
public:
    explicit Sequencer(CellBuilder& cells) : cells_(cells) {}

    /// The counter's bits; none if it is always zero.
    NetRow bitsOf(const NetCounter& counter);
    NetBit isZero(const NetCounter& counter) { return ~cells_.any(bitsOf(counter)); }
    /// The codes one after another, each for `every` cycles, and then again.
    Signal cycling(std::span<const Wide> codes, int fraction, int every);
    /// The same for many lists of one length, out of one memory.
    std::vector<Signal> memoryOf(const std::vector<std::vector<Wide>>& lists, int fraction, int every);
    /// The signal at an index.
    Signal picked(const NetRow& index, std::span<const Signal> signals);

    const std::map<NetCounter, NetRow>& counters() const { return counters_; }

private:
    /// One bit of each row of a memory.
    using Column = std::vector<bool>;
    NetRow read(std::span<const Column* const> columns, const NetRow& address);

    CellBuilder& cells_;
    std::map<NetCounter, NetRow> counters_;
};

} // namespace lutra::netlisting
