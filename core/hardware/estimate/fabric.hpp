#pragma once

#include "core/hardware/estimate/circuit.hpp"
#include "core/hardware/estimate/cost_constants.hpp"

namespace lutra {

/// What a piece of hardware takes, in fractions of cycles and resources.
struct Cost {
    /// The cycles from one word's operands to its results.
    double depth = 0;
    /// The cycles for which a sample keeps it busy.
    double interval = 1;
    /// The cycles from a sample's first results to its last.
    double span = 0;
    double lut = 0;
    double ff = 0;
    double dsp = 0;
    double bram18 = 0;

    void addResources(const Cost& other, double times = 1);
};

/// The 18-kbit blocks that hold a memory.
double blockRams(double bits, double words);

/// The price of single operators on a circuit's target.
class Fabric {
public:
    Fabric(const Circuit& circuit, const CostConstants& constants);

    const CostConstants& constants() const { return constants_; }
    Flow flow() const { return flow_; }
    bool isVitis() const { return isVitis_; }

    /// The cycles that logic takes which has this delay on UltraScale+.
    double logicCycles(double delayNs) const;
    Cost adder(double bits) const;
    /// A comparison and the choice that follows it.
    Cost selector(double bits) const;
    Cost multiplier(int bits, int factorBits) const;
    Cost divider(int bits, int divisorBits) const;
    /// The products of values with constants, of which the hard ones share at most `limit` multipliers.
    /// Its interval is the number of turns that they take.
    Cost constantProducts(int bits, const WeightStatistics& constants, double limit) const;
    /// A memory, in block RAM unless it is small.
    Cost memory(double bits, double words) const;
    Cost window(const circuit::WindowBuffer& buffer) const;

private:
    double cycles(double delayNs) const;
    bool takesDsp(int bits, int factorBits) const;

    const CostConstants& constants_;
    Flow flow_;
    circuit::Multipliers multipliers_;
    DspPorts ports_;
    bool isVitis_;
    bool isSeries7_;
    double usableNs_;
};

} // namespace lutra
