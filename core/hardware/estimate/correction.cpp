#include "core/hardware/estimate/correction.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {
namespace {

bool isHls(ReportStage stage) {
    return stage == ReportStage::Hls;
}

/// Figures are compared after adding 1, so that a count of 0 can be corrected too.
double logOf(std::int64_t figure) {
    return std::log1p(static_cast<double>(figure));
}

double squaredDistance(const Figures& a, const Figures& b) {
    double sum = 0;
    for (const Figure figure : allFigures) {
        sum += std::pow(logOf(a[figure]) - logOf(b[figure]), 2);
    }
    return sum;
}

struct Shift {
    /// To add to the figure's logarithm.
    double amount = 0;
    /// The design itself was reported, so the figure has no range.
    bool exact = false;
};

/// The reports' errors, weighted by the inverse of their squared distance. The calibration itself counts as a report
/// without error at a fixed distance, so that reports of very different designs change little.
std::optional<Shift> shiftOf(const Figures& estimated, Figure figure, bool hls,
                             const std::vector<Comparison>& comparisons) {
    constexpr double calibrationDistance = 6;
    std::optional<Shift> own;
    double weights = 0;
    double sum = 0;
    for (const Comparison& comparison : comparisons) {
        if (isHls(comparison.stage) != hls || !comparison.reported[figure]) {
            continue;
        }
        const double error = logOf(*comparison.reported[figure]) - logOf(comparison.estimated[figure]);
        if (comparison.estimated == estimated) {
            own = Shift{.amount = error, .exact = true};
        } else if (estimated[figure] > 0 && comparison.estimated[figure] > 0) {
            const double weight = 1 / std::max(squaredDistance(comparison.estimated, estimated), 1e-12);
            weights += weight;
            sum += weight * error;
        }
    }
    if (own || weights == 0) {
        return own;
    }
    return Shift{.amount = sum / (weights + 1 / std::pow(calibrationDistance, 2))};
}

std::int64_t shifted(std::int64_t figure, const Shift& shift) {
    return std::llround(std::min(std::expm1(logOf(figure) + shift.amount), 1e18));
}

void apply(const Shift& shift, Figure figure, StageEstimate& stage) {
    const std::int64_t least = figure == Figure::Ii ? 1 : 0;
    for (Figures* figures : {&stage.total, &stage.low, &stage.high}) {
        (*figures)[figure] = std::max(least, shifted((*figures)[figure], shift));
    }
    stage.isReported[figure] = shift.exact;
    if (shift.exact) {
        stage.low[figure] = stage.high[figure] = stage.total[figure];
    }
}

/// Scales the layers' figures so that resources add up to the new total.
void spreadOverLayers(std::vector<LayerEstimate>& layers, Figure figure, std::int64_t before, std::int64_t after) {
    if (layers.empty() || before == after) {
        return;
    }
    const bool adds = figure != Figure::Latency && figure != Figure::Ii;
    const double factor = before > 0 ? static_cast<double>(after) / static_cast<double>(before) : 1;
    std::int64_t running = 0;
    std::int64_t given = 0;
    for (LayerEstimate& layer : layers) {
        running = adds ? running + layer.figures[figure] : layer.figures[figure];
        const std::int64_t scaled = std::llround(static_cast<double>(running) * factor);
        layer.figures[figure] = std::max<std::int64_t>(figure == Figure::Ii ? 1 : 0, scaled - given);
        given = adds ? scaled : 0;
    }
    if (adds) {
        const auto largest = std::max_element(
            layers.begin(), layers.end(), [](const auto& a, const auto& b) { return a.figures.lut < b.figures.lut; });
        largest->figures[figure] += after - given;
    }
}

/// What an HLS report of the design is expected to say.
Figures expectedReportOf(const Estimate& estimate) {
    Figures figures = estimate.hls.total;
    figures.latency = estimate.reportLatency.value_or(figures.latency);
    return figures;
}

/// A count is corrected only in what synthesis makes of it, and its cycles are exact.
std::vector<Comparison> bearingOn(const Target& target, std::vector<Comparison> comparisons) {
    std::erase_if(comparisons, [&](const Comparison& comparison) {
        return comparison.isOfVerilog != target.isVerilog() || (target.isVerilog() && isHls(comparison.stage));
    });
    for (Comparison& comparison : comparisons) {
        if (comparison.isOfVerilog) {
            comparison.reported.latency = comparison.reported.ii = std::nullopt;
        }
    }
    return comparisons;
}

} // namespace

Comparison compare(std::string label, const Estimate& estimate, const Report& report) {
    return {.label = std::move(label),
            .stage = report.stage,
            .estimated = isHls(report.stage) ? expectedReportOf(estimate) : estimate.synthesis.total,
            .reported = report.total.figures,
            .isOfVerilog = estimate.target.isVerilog()};
}

Estimate corrected(Estimate estimate, const std::vector<Comparison>& all) {
    const std::vector<Comparison> comparisons = bearingOn(estimate.target, all);
    const Figures hls = expectedReportOf(estimate);
    const Figures synthesis = estimate.synthesis.total;
    for (const Figure figure : allFigures) {
        const auto hlsShift = shiftOf(hls, figure, true, comparisons);
        if (hlsShift) {
            const std::int64_t before = estimate.hls.total[figure];
            apply(*hlsShift, figure, estimate.hls);
            spreadOverLayers(estimate.layers, figure, before, estimate.hls.total[figure]);
        }
        // Without reports of its own, the later stage follows the earlier.
        if (const auto shift = shiftOf(synthesis, figure, false, comparisons)) {
            apply(*shift, figure, estimate.synthesis);
        } else if (hlsShift) {
            apply({.amount = hlsShift->amount}, figure, estimate.synthesis);
        }
    }
    // An HLS report can only scale the latency of a streamed design; a co-simulation gives it.
    if (estimate.reportLatency) {
        const Shift shift = shiftOf(hls, Figure::Latency, true, comparisons).value_or(Shift{});
        estimate.reportLatency = shifted(*estimate.reportLatency, shift);
        for (const auto figures : {&StageEstimate::total, &StageEstimate::low, &StageEstimate::high}) {
            (estimate.hls.*figures).latency = (estimate.synthesis.*figures).latency;
        }
        estimate.hls.isReported.latency = estimate.synthesis.isReported.latency;
    }
    for (const Comparison& comparison : comparisons) {
        estimate.hls.reports += isHls(comparison.stage) ? 1 : 0;
        ++estimate.synthesis.reports;
    }
    return estimate;
}

} // namespace lutra
