#pragma once

#include "app/calibrate/fit.hpp"

namespace lutra::calibrate {

/// A real network, estimated by a fit that saw no row of its architecture.
struct HeldOut {
    const Sample* sample = nullptr;
    Estimate estimate;
};

/// Throws an Error if there are fewer than two architectures of real networks.
std::vector<HeldOut> crossValidate(const std::vector<Sample>& samples, int folds);

/// The fit to all samples, with the spreads that cross-validation found.
Calibration calibrate(const std::vector<Sample>& samples, const std::vector<HeldOut>& heldOut);

/// A Markdown table by family: median error, SMAPE and Spearman's correlation for each figure.
std::string errorTable(const std::vector<HeldOut>& heldOut);

/// Spearman's correlation; equal values share their mean rank.
double rankCorrelation(const std::vector<double>& a, const std::vector<double>& b);

} // namespace lutra::calibrate
