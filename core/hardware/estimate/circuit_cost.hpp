#pragma once

#include "core/hardware/estimate/circuit.hpp"
#include "core/hardware/estimate/cost_constants.hpp"
#include "core/hardware/reports/figures.hpp"

namespace lutra {

using ExactFigures = PerFigure<double>;

/// What the HLS report of a circuit would say, before rounding.
struct CircuitCost {
    ExactFigures total;
    /// Each block's function alone.
    std::vector<ExactFigures> blocks;
    /// The FIFOs or registers at each block's inputs.
    std::vector<ExactFigures> inputs;
    /// The report takes streaming tasks to overlap fully. This latency counts the time that each holds a word.
    double simulatedLatency = 0;
};

CircuitCost costOf(const Circuit& circuit, const CostConstants& constants);

} // namespace lutra
