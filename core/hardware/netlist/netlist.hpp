#pragma once

#include "core/base/number/wide.hpp"
#include "core/compile/program/primitives.hpp"
#include "core/model/model.hpp"

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

namespace lutra {

/// One bit of a cell's result, perhaps inverted, or a constant.
struct NetBit {
    /// In place of a cell: zero, or one if inverted.
    static constexpr int constant = -1;

    /// An index into Netlist::cells.
    int cell = constant;
    std::int16_t index = 0;
    bool inverted = false;

    bool isConstant() const { return cell == constant; }
    NetBit operator~() const { return {cell, index, !inverted}; }
    /// The same bit without its inversion.
    NetBit plain() const { return {cell, index}; }
    auto operator<=>(const NetBit&) const = default;
};

inline constexpr NetBit zeroBit{};
inline constexpr NetBit oneBit{.inverted = true};

/// Bits side by side, the lowest first. Shifts, slices, sign extensions and inversions are rows, and cost nothing.
using NetRow = std::vector<NetBit>;

/// What a cell was made for.
struct CellSource {
    LayerId layer = noLayer;
    ValueId value = noValue;
    /// The element of the value, in the Program's layout, or -1 if the cell serves several.
    int element = -1;
};

/// One operation on rows of bits. Its result is a word of `width` bits, from 1 to 128, which has no sign: a reader
/// that needs one repeats the top bit. Low bits of a result may have no reader.
struct NetCell {
    enum class Kind {
        /// No operands: one element of an input port, with all bits of its type.
        Input,
        /// a + b + carry, or a + b + c + carry. The rows have `width` bits, and the carry, which comes last, has one.
        Add,
        /// The low bits of a * b, both in two's complement and of any width. It is meant for DSP blocks.
        Multiply,
        /// One bit: a < b, both unsigned and of one width.
        Less,
        /// One bit: whether every bit of the one operand is set.
        All,
        /// condition ? a : b. The condition has one bit, and the others have `width`.
        Select,
        /// The entry of a table at the one operand, which is unsigned. It is meant for LUTs.
        Lookup,
        /// A Lookup whose result comes a cycle later. It is meant for block RAM.
        Memory,
        /// The one operand, a cycle later.
        Register,
    };
    Kind kind = Kind::Input;
    int width = 0;
    std::vector<NetRow> operands;
    /// Of a Lookup or a Memory: an index into Netlist::tables.
    int table = -1;
    CellSource source;
    /// The cycles from a sample's inputs to its result here.
    int stage = 0;

    bool isClocked() const { return kind == Kind::Memory || kind == Kind::Register; }
};

/// One unsigned entry for each of the 2^n addresses of its readers.
using NetTable = std::vector<UnsignedWide>;

/// An input or output of the model. Its elements are in the model file's order.
struct NetPort {
    ValueId value = noValue;
    FixedType type;
    /// Each has the type's width. That of an input is all of one Input cell.
    std::vector<NetRow> elements;
};

/// What an input can be driven by: it holds (n / every) % modulo in the n-th cycle in which the netlist is fed.
struct NetCounter {
    int every = 1;
    int modulo = 1;

    auto operator<=>(const NetCounter&) const = default;
};

/// A whole network or a part of one as a circuit, which can be fed in every cycle. It has no loop and no reset.
struct Netlist {
    /// Each after those that it reads. Those of a layer need not be neighbours.
    std::vector<NetCell> cells;
    std::vector<NetTable> tables;
    /// Of a whole network, as in the Program.
    std::vector<NetPort> inputs;
    std::vector<NetPort> outputs;
    /// The registers on every path from an input to an output. The last of them drives the output.
    int latency = 0;
    /// An estimate of the slowest path between registers or ports, routing included.
    double longestStageNs = 0;
};

/// The codes of one sample: by port, then by element in the model file's order.
using PortCodes = std::vector<std::vector<Wide>>;

/// Feeds the samples in consecutive cycles, and returns what the outputs hold `latency` cycles after each.
std::vector<PortCodes> runNetlist(const Netlist& netlist, std::span<const PortCodes> samples);

} // namespace lutra
