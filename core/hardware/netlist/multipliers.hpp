#pragma once

#include "core/hardware/netlist/signal.hpp"
#include "core/hardware/schedule/parts.hpp"

namespace lutra::netlisting {

/// Signals that add up to a number, and what is known of that.
struct SignalTerms {
    struct Term {
        Signal signal;
        bool isNegative = false;
    };
    std::vector<Term> terms;
    DyadicRange range;

    void append(const SignalTerms& other);
};

/// Whether a DSP block saves enough LUTs on factors of these widths.
bool isWorthDsp(int bits, int otherBits);
/// The product as that of pieces which each fit one block.
SignalTerms dspProduct(CellBuilder& cells, const Signal& a, const Signal& b, DspPorts ports);
/// The product of two variables, from DSP blocks if that is worth it and else from LUTs.
SignalTerms variableProduct(CellBuilder& cells, const Signal& a, const Signal& b, DspPorts ports);

} // namespace lutra::netlisting
