#pragma once

#include "core/hardware/estimate/circuit.hpp"
#include "core/hardware/estimate/cost_constants.hpp"
#include "core/hardware/estimate/simulated_latency.hpp"
#include "core/hardware/reports/figures.hpp"

namespace lutra {

using ExactFigures = PerFigure<double>;

/// What the HLS report of a circuit would say, before rounding.
struct CircuitCost {
    ExactFigures total;
    /// Each stage's function alone.
    std::vector<ExactFigures> stages;
    /// The FIFOs or registers at each stage's inputs.
    std::vector<ExactFigures> inputs;
    std::vector<StepTime> steps;
    /// A report takes streaming stages to overlap fully. This latency counts the time for which each waits for words.
    double simulatedLatency = 0;
};

CircuitCost costOf(const Circuit& circuit, const CostConstants& constants);

} // namespace lutra
