#pragma once

#include "core/hardware/estimate/budget.hpp"
#include "core/hardware/estimate/estimate.hpp"

namespace lutra {

/// One total in words, for a table. What does not apply is empty.
struct FigureSummary {
    Figure figure = Figure::Latency;
    /// "14 cycles, 70 ns" or "85140".
    std::string value;
    /// "9 to 23", or "reported".
    std::string range;
    std::string shareOfPart;
    /// "36% of 1200".
    std::string shareOfBudget;
    /// Tight means that the estimate fits the part and the budget, but the top of its range does not.
    enum class Fit { Fits, Tight, Over };
    Fit fit = Fit::Fits;
    /// "over the budget", "may not fit the part" and the like.
    std::string verdict;
};

std::vector<FigureSummary> summarise(const StageEstimate& stage, const Target& target, const Budget& budget);

/// "xcvu13p-flga2577-2-e at 5 ns, Vitis HLS, io_parallel".
std::string describe(const Target& target);
/// Sentences on the adders, the timing and a search that is still to come; empty if there is nothing to say.
std::string describeExtras(const Estimate& estimate);
/// The labels of the figures that a report gave.
std::vector<std::string> reportedLabels(const PerFigure<bool>& isReported);
/// "Estimate of the HLS report, corrected by 2 reports", or "Reported by HLS".
std::string describeStage(const Estimate& estimate, bool afterSynthesis);

} // namespace lutra
