#pragma once

#include "core/hardware/export/source_text.hpp"

#include <span>

/// Counters and wiring, as the modules of folded designs share them.
namespace lutra::verilog {

/// Writes a counter from 0 to `modulo` - 1 that `rst` clears, and that counts while `enable` is high. Gives the
/// condition under which it starts again. With a modulo of 1 there is nothing to write.
std::string writeCounter(SourceText& code, const std::string& name, int modulo, const std::string& enable);

/// A vector of lanes of one width.
struct LaneVector {
    std::string name;
    int lanes = 1;
    int width = 1;

    /// "[23:0] name"
    std::string declared() const { return fmt::format("[{}:0] {}", lanes * width - 1, name); }
    std::string slice(int first, int count = 1) const;
};

/// Drives each lane of `to` with a lane of `from`, or with zero for -1. Gives the slices of `from` that it leaves out.
std::vector<std::string> writeWiring(SourceText& code, const LaneVector& to, const LaneVector& from,
                                     std::span<const int> sources);

/// Gathers signals that nothing reads in wires that linters know to be unused.
void writeUnusedSignals(SourceText& code, const std::vector<std::string>& signals);

} // namespace lutra::verilog
