#pragma once

#include "core/hardware/estimate/circuit.hpp"

namespace lutra {

/// In cycles.
struct StepTime {
    /// From one step of a stage to the next.
    double pace = 1;
    /// From a step's first read until the next stage can read its last word.
    double depth = 0;
};

/// The cycles from a sample's first input word to its last output word, if the design is empty and the ports never
/// wait. `times` is by stage.
double simulatedLatencyOf(const Circuit& circuit, const std::vector<StepTime>& times);

} // namespace lutra
