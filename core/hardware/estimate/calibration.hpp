#pragma once

#include "core/hardware/estimate/circuit_cost.hpp"
#include "core/hardware/estimate/estimate.hpp"

namespace lutra {

/// The extremes of a circuit, or of all circuits that a fit has seen.
struct Extent {
    double shortestClockNs = 0;
    double longestClockNs = 0;
    /// The widest operand of a product.
    double operandBits = 0;
    /// The most terms that one product adds in a cycle.
    double parallelTerms = 0;

    void include(const Extent& other);
};

Extent extentOf(const Circuit& circuit);
/// Whether its products are all plain dense layers: no window, no positions, no loop.
bool isDenseOnly(const Circuit& circuit);

/// All that `lutra-calibrate fit` learns from synthesised designs.
struct Calibration {
    CostConstants constants;
    /// The figure after logic synthesis over that of the HLS report.
    ExactFigures synthesisRatio{1, 1, 1, 1, 1, 1};
    /// The factor within which four in five cross-validated estimates lay: for dense networks, for the others, and
    /// for resources after synthesis.
    ExactFigures denseSpread{1, 1, 1, 1, 1, 1};
    ExactFigures otherSpread{1, 1, 1, 1, 1, 1};
    ExactFigures synthesisSpread{1, 1, 1, 1, 1, 1};
    Extent covered;
};

/// Reads lines of "name = value". Throws an Error for a name that is unknown or missing.
Calibration parseCalibration(std::string_view text);
std::string toString(const Calibration& calibration);
/// That of resources/estimator.
const Calibration& builtInCalibration();

/// The estimate of a circuit; the application's and the calibration's both come from here.
Estimate estimate(const Circuit& circuit, const Calibration& calibration);

} // namespace lutra
