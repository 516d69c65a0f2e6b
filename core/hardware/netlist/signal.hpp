#pragma once

#include "core/hardware/netlist/cell_builder.hpp"
#include "core/hardware/netlist/dyadic.hpp"

#include <functional>

namespace lutra::netlisting {

/// The bits that hold a range of codes, in two's complement if some are negative.
int bitsOf(const CodeRange& codes);

/// A number on wires. It has no more bits than its range needs, and no low bits that are always zero.
class Signal {
public:
    Signal() = default;
    explicit Signal(const Dyadic& constant);
    /// The row holds the low bits of a code, and at least those that the range needs.
    Signal(NetRow row, int fraction, const CodeRange& codes);
    /// Zero, or else 2^-fraction.
    static Signal ofBit(NetBit bit, int fraction) { return {{bit}, fraction, {0, 1}}; }

    const NetRow& bits() const { return bits_; }
    int width() const { return static_cast<int>(bits_.size()); }
    int fraction() const { return fraction_; }
    const CodeRange& codes() const { return codes_; }
    DyadicRange range() const { return DyadicRange::of(codes_, fraction_); }
    bool isConstant() const { return codes_.low == codes_.high; }
    bool isSigned() const { return codes_.low < 0; }
    NetBit sign() const { return isSigned() ? bits_.back() : zeroBit; }

    /// The low bits of its code at any fraction, rounded down.
    NetRow row(int fraction, int width) const;
    /// Times 2^exponent.
    Signal shifted(int exponent) const;
    /// Rounded down.
    Signal floored(int fraction) const;
    /// The same number, of which more is known.
    Signal within(const DyadicRange& known) const;

private:
    NetRow bits_;
    int fraction_ = Dyadic::coarsest;
    CodeRange codes_;
};

/// a + b, or a - b.
Signal add(CellBuilder& cells, const Signal& a, const Signal& b, bool subtracts = false);
NetBit isLess(CellBuilder& cells, const Signal& a, const Signal& b);
NetBit isOutside(CellBuilder& cells, const Signal& x, const DyadicRange& limits);
/// condition ? a : b, which is known to lie in the range.
Signal choose(CellBuilder& cells, NetBit condition, const Signal& a, const Signal& b, const DyadicRange& range);
Signal clamp(CellBuilder& cells, const Signal& x, const DyadicRange& limits);
/// Whether rounding to a fraction gives one step more than rounding down does.
NetBit roundsUp(CellBuilder& cells, const Signal& x, int fraction, Rounding rounding);

/// A function of the codes in a range, as a table.
class SignalTable {
public:
    /// The function gives codes of `fraction`.
    SignalTable(CellBuilder& cells, const CodeRange& domain, int fraction, const std::function<Wide(Wide)>& function);

    /// The signal's codes lie in the domain.
    Signal at(CellBuilder& cells, const Signal& x) const;

private:
    int addressBits_;
    int fraction_;
    CodeRange codes_;
    TableForm form_;
};

} // namespace lutra::netlisting
