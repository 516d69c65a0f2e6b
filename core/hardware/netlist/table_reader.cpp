#include "core/hardware/netlist/table_reader.hpp"

#include "core/base/utility.hpp"
#include "core/hardware/netlist/number_arithmetic.hpp"

#include <algorithm>

namespace lutra::netlisting {
namespace {

/// An address of so many bits takes one LUT a column, however few rows it reaches.
constexpr int freeAddressBits = 6;

/// The bits below the leading one of an unsigned row, and after them the number of zeros above it. That number is at
/// least the row's width if the row is zero.
NetRow normalised(CellBuilder& cells, NetRow row, int mantissaBits) {
    const int width = sizeOf(row);
    NetRow zeros(bitLength(width));
    for (int bit = sizeOf(zeros) - 1; bit >= 0; --bit) {
        const int step = 1 << bit;
        zeros[bit] = ~cells.any({row.end() - step, row.end()});
        NetRow raised(step);
        raised.insert(raised.end(), row.begin(), row.end() - step);
        row = cells.select(zeros[bit], raised, row);
    }
    NetRow address(row.end() - 1 - mantissaBits, row.end() - 1);
    address.insert(address.end(), zeros.begin(), zeros.end());
    return address;
}

} // namespace

std::vector<Deferred> TableReader::rowAt(Workshop& workshop, const Deferred& x) {
    const auto rowOf = [&](const Dyadic& number) { return index_.at(number.code(), number.fraction()); };
    const int reached = std::abs(rowOf(x.range().high) - rowOf(x.range().low));
    const Dyadic offset = x.plainOffset();
    const Deferred bare = x.plus(workshop, -offset);
    const CodeRange codes = bare.range().codesAt(bare.fraction());
    if (bitLength(codes.high - codes.low) <= std::max(freeAddressBits, bitLength(reached))) {
        const Signal address = bare.built(workshop);
        return read(workshop, address,
                    {Address::Input, address.codes().low, address.codes().high, address.fraction(), offset},
                    [&](Wide code) { return rowOf(Dyadic(code, address.fraction()) + offset); });
    }
    const Deferred n =
        scaled(workshop, x, Dyadic(index_.multiplier, -index_.shift), false).rounded(workshop, 0, index_.rounding);
    if (index_.mantissaBits > 0) {
        return readLogarithmic(workshop, n);
    }
    const DyadicRange covered = DyadicRange::of({-index_.offset, index_.size - 1 - index_.offset}, 0);
    return readScaled(workshop, n.clamped(workshop, covered).built(workshop));
}

std::vector<Deferred> TableReader::readScaled(Workshop& workshop, const Signal& n) {
    return read(workshop, n, {Address::Scaled, n.codes().low, n.codes().high, n.fraction(), {}},
                [&](Wide code) { return rowOfScaled(Dyadic(code, n.fraction()).codeAt(0)); });
}

std::vector<Deferred> TableReader::readLogarithmic(Workshop& workshop, const Deferred& n) {
    const int mantissaBits = index_.mantissaBits;
    // Above `top` bits all is the last row, and the bits below `bottom` never change the row.
    int top = 1;
    while (top < maxWidth && rowOfScaled((Wide{1} << top) - 1) < index_.size - 1) {
        ++top;
    }
    int bottom = 0;
    while (bottom + mantissaBits + 1 < top && rowOfScaled((Wide{2} << (bottom + mantissaBits)) - 1) == 0) {
        ++bottom;
    }
    const Signal kept = n.clamped(workshop, DyadicRange::of({0, (Wide{1} << top) - 1}, 0))
                            .rounded(workshop, -bottom, Rounding::Trn)
                            .built(workshop);
    const int width = kept.width();
    const int addressBits = mantissaBits + bitLength(width);
    if (kept.isConstant() || width <= addressBits) {
        return readScaled(workshop, kept);
    }
    const NetRow address = normalised(workshop.cells, kept.bits(), mantissaBits);
    const CodeRange every{0, (Wide{1} << addressBits) - 1};
    // The address keeps its low zeros, if it has any, as a coarser fraction.
    const Signal signal(address, 0, every);
    const auto rowOf = [&](Wide code) {
        const Wide full = Dyadic(code, signal.fraction()).codeAt(0);
        const int exponent = width - 1 - static_cast<int>(full >> mantissaBits);
        const Wide leading = Wide{1} << mantissaBits;
        const Dyadic number(leading + full % leading, kept.fraction() + mantissaBits - exponent);
        return rowOfScaled(exponent < 0 ? 0 : number.codeAt(0));
    };
    return read(workshop, signal, {Address::Normalised, width, kept.fraction(), signal.fraction(), signal.range().high},
                rowOf);
}

int TableReader::rowOfScaled(Wide n) const {
    const Wide cell = index_.mantissaBits > 0 ? logarithmicCell(n, index_.mantissaBits) : n;
    return static_cast<int>(std::clamp<Wide>(cell + index_.offset, 0, index_.size - 1));
}

std::vector<Deferred> TableReader::read(Workshop& workshop, const Signal& address, const Meaning& meaning,
                                        const std::function<int(Wide)>& rowOf) {
    const int columns = sizeOf(codes_) / index_.size;
    std::vector<SignalTable>& tables = tables_[meaning];
    for (int column = sizeOf(tables); column < columns; ++column) {
        tables.emplace_back(workshop.cells, address.codes(), fraction_,
                            [&](Wide code) { return codes_[rowOf(code) * columns + column]; });
    }
    std::vector<Deferred> row;
    for (const SignalTable& table : tables) {
        row.emplace_back(table.at(workshop.cells, address));
    }
    return row;
}

} // namespace lutra::netlisting
