#pragma once

#include "core/compile/program/table.hpp"
#include "core/hardware/netlist/deferred.hpp"

#include <tuple>

namespace lutra::netlisting {

/// Reads one table for many elements, each of which gets only the rows that it can reach.
class TableReader {
public:
    /// `codes` has `index.size` rows of equal length.
    TableReader(const TableIndex& index, std::vector<Wide> codes, int fraction)
        : index_(index), codes_(std::move(codes)), fraction_(fraction) {}

    /// The row at the index of x.
    std::vector<Deferred> rowAt(Workshop& workshop, const Deferred& x);

private:
    /// What the table is addressed by: x itself, the integer n of TableIndex, or n as a mantissa and an exponent.
    enum class Address { Input, Scaled, Normalised };
    /// All that decides which row a code of the address reads.
    using Meaning = std::tuple<Address, Wide, Wide, int, Dyadic>;

    std::vector<Deferred> read(Workshop& workshop, const Signal& address, const Meaning& meaning,
                               const std::function<int(Wide)>& rowOf);
    std::vector<Deferred> readScaled(Workshop& workshop, const Signal& n);
    std::vector<Deferred> readLogarithmic(Workshop& workshop, const Deferred& n);
    int rowOfScaled(Wide n) const;

    TableIndex index_;
    std::vector<Wide> codes_;
    int fraction_;
    /// One for each column.
    std::map<Meaning, std::vector<SignalTable>> tables_;
};

} // namespace lutra::netlisting
