#include "core/hardware/netlist/signal.hpp"

#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra::netlisting {
namespace {

/// The bits that a range needs at a fraction on which its ends lie, even if its codes would not fit a Wide.
int bitsAt(const DyadicRange& range, int fraction) {
    const auto magnitudeBits = [&](const Dyadic& end) {
        return end.isZero() ? 0 : signedBitLength(end.code()) - 1 + fraction - end.fraction();
    };
    return std::max(magnitudeBits(range.low), magnitudeBits(range.high)) + (range.low.code() < 0 ? 1 : 0);
}

/// Compares the two as unsigned numbers, after they are moved up by one amount.
NetBit isLessOnGrid(CellBuilder& cells, const Signal& a, const Signal& b) {
    const int fraction = std::max(a.fraction(), b.fraction());
    const int width = bitsAt(a.range().joined(b.range()), fraction);
    NetRow left = a.row(fraction, width);
    NetRow right = b.row(fraction, width);
    if (a.isSigned() || b.isSigned()) {
        left.back() = ~left.back();
        right.back() = ~right.back();
    }
    return cells.less(left, right);
}

} // namespace

int bitsOf(const CodeRange& codes) {
    return codes.low < 0 ? codes.signedWidth() : bitLength(codes.high);
}

Signal::Signal(const Dyadic& constant) : fraction_(constant.fraction()), codes_{constant.code(), constant.code()} {
    bits_ = constantRow(constant.code(), bitsOf(codes_));
}

Signal::Signal(NetRow row, int fraction, const CodeRange& codes)
    : bits_(std::move(row)), fraction_(fraction), codes_(codes) {
    bits_.resize(bitsOf(codes));
    if (netlisting::isConstant(bits_)) {
        Wide code = sign() == oneBit ? -1 : 0;
        for (int i = width() - 1; i >= 0; --i) {
            code = shiftLeft(code, 1) | (bits_[i] == oneBit ? 1 : 0);
        }
        *this = Signal(Dyadic(code, fraction));
        return;
    }
    const auto zeros =
        static_cast<int>(std::ranges::find_if(bits_, [](NetBit bit) { return bit != zeroBit; }) - bits_.begin());
    bits_.erase(bits_.begin(), bits_.begin() + zeros);
    fraction_ -= zeros;
    codes_ = {-(-codes.low >> zeros), codes.high >> zeros};
    if (isConstant()) {
        *this = Signal(Dyadic(codes_.low, fraction_));
        return;
    }
    bits_.resize(bitsOf(codes_));
    // The high bits in which both ends agree are those of every code between them.
    for (int i = width() - 1; codes_.low >> i == codes_.high >> i; --i) {
        bits_[i] = (codes_.low >> i & 1) != 0 ? oneBit : zeroBit;
    }
}

NetRow Signal::row(int fraction, int width) const {
    NetRow row(width);
    const int dropped = fraction_ - fraction;
    for (int i = std::max(-dropped, 0); i < width; ++i) {
        row[i] = i + dropped < sizeOf(bits_) ? bits_[i + dropped] : sign();
    }
    return row;
}

Signal Signal::shifted(int exponent) const {
    Signal result = *this;
    result.fraction_ -= bits_.empty() ? 0 : exponent;
    return result;
}

Signal Signal::floored(int fraction) const {
    return fraction >= fraction_
               ? *this
               : Signal(row(fraction, width()), fraction, range().rounded(fraction, Rounding::Trn).codesAt(fraction));
}

Signal Signal::within(const DyadicRange& known) const {
    return {bits_, fraction_, range().clamped(known).codesAt(fraction_)};
}

Signal add(CellBuilder& cells, const Signal& a, const Signal& b, bool subtracts) {
    const int fraction = std::max(a.fraction(), b.fraction());
    const CodeRange codes = (a.range() + b.range() * Dyadic(subtracts ? -1 : 1, 0)).codesAt(fraction);
    const int width = bitsOf(codes);
    const NetRow second = b.row(fraction, width);
    return {cells.add({a.row(fraction, width), subtracts ? inverted(second) : second}, subtracts ? oneBit : zeroBit),
            fraction, codes};
}

NetBit isLess(CellBuilder& cells, const Signal& a, const Signal& b) {
    if (a.range().high < b.range().low) {
        return oneBit;
    }
    return a.range().low >= b.range().high ? zeroBit : isLessOnGrid(cells, a, b);
}

NetBit isOutside(CellBuilder& cells, const Signal& x, const DyadicRange& limits) {
    const NetBit below = isLess(cells, x, Signal(limits.low));
    if (x.isSigned() && limits.low.code() >= 0 && limits.high < x.range().high) {
        // What is negative is outside anyway, so the upper limit needs no sign, and all becomes one wide gate.
        const Signal magnitude(x.bits(), x.fraction(), {0, (Wide{1} << (x.width() - 1)) - 1});
        return cells.any({below, isLess(cells, Signal(limits.high), magnitude)});
    }
    return cells.any({below, isLess(cells, Signal(limits.high), x)});
}

Signal choose(CellBuilder& cells, NetBit condition, const Signal& a, const Signal& b, const DyadicRange& range) {
    if (condition.isConstant()) {
        return condition == oneBit ? a : b;
    }
    const int fraction = std::max(a.fraction(), b.fraction());
    const CodeRange codes = range.codesAt(fraction);
    const int width = bitsOf(codes);
    return {cells.select(condition, a.row(fraction, width), b.row(fraction, width)), fraction, codes};
}

Signal clamp(CellBuilder& cells, const Signal& x, const DyadicRange& limits) {
    const DyadicRange range = x.range().clamped(limits);
    if (range.low == range.high) {
        return Signal(range.low);
    }
    const bool hasFloor = x.range().low < range.low;
    const bool hasCeiling = x.range().high > range.high;
    if (!hasFloor && !hasCeiling) {
        return x;
    }
    // Outside the limits the sign tells which of them holds, if zero lies between them.
    NetBit takesLow = hasFloor ? oneBit : zeroBit;
    if (hasFloor && hasCeiling) {
        takesLow = range.contains({}) ? x.sign() : isLess(cells, x, Signal(range.low));
    }
    const Signal limit = choose(cells, takesLow, Signal(range.low), Signal(range.high), range);
    Signal result = choose(cells, isOutside(cells, x, range), limit, x, range);
    if (result.isSigned() && range.high.code() >= 0 && result.width() > 1) {
        // Such limits never change the sign.
        NetRow bits = result.bits();
        bits.back() = x.sign();
        return {bits, result.fraction(), result.codes()};
    }
    return result;
}

NetBit roundsUp(CellBuilder& cells, const Signal& x, int fraction, Rounding rounding) {
    if (x.fraction() <= fraction || rounding == Rounding::Trn) {
        return zeroBit;
    }
    NetRow below = x.row(x.fraction(), x.fraction() - fraction);
    if (rounding == Rounding::TrnZero) {
        return cells.all({x.sign(), cells.any(below)});
    }
    const NetBit half = below.back();
    // In place of the half comes whether a tie goes up.
    below.back() = rounding == Rounding::Rnd       ? oneBit
                   : rounding == Rounding::RndZero ? x.sign()
                   : rounding == Rounding::RndInf  ? ~x.sign()
                   : rounding == Rounding::RndConv ? x.row(fraction, 1)[0]
                                                   : zeroBit;
    return cells.all({half, cells.any(below)});
}

SignalTable::SignalTable(CellBuilder& cells, const CodeRange& domain, int fraction,
                         const std::function<Wide(Wide)>& function)
    : addressBits_(bitLength(domain.high - domain.low)), fraction_(fraction) {
    // The address is the low bits of the code, which need no subtraction to tell the domain's codes apart.
    const int size = 1 << addressBits_;
    NetTable entries(size);
    codes_ = {function(domain.low), function(domain.low)};
    for (Wide code = domain.low; code < domain.low + size; ++code) {
        // An entry that is never read repeats its twin in the other half, which saves logic.
        const Wide entry = function(code <= domain.high ? code : code - size / 2);
        entries[static_cast<int>(code & (size - 1))] = static_cast<UnsignedWide>(entry);
        codes_ = codes_.joined({entry, entry});
    }
    form_ = cells.formOf(entries, bitsOf(codes_));
}

Signal SignalTable::at(CellBuilder& cells, const Signal& x) const {
    return {cells.lookup(form_, x.row(x.fraction(), addressBits_)), fraction_, codes_};
}

} // namespace lutra::netlisting
