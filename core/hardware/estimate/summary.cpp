#include "core/hardware/estimate/summary.hpp"

#include "core/base/text.hpp"

namespace lutra {
namespace {

std::string percent(std::int64_t amount, std::int64_t whole) {
    const double share = 100 * static_cast<double>(amount) / static_cast<double>(whole);
    if (amount > 0 && share < 0.1) {
        return "<0.1%";
    }
    return fmt::format("{:.{}f}%", share, amount > 0 && share < 10 ? 1 : 0);
}

std::string duration(double ns) {
    if (ns >= 1e6) {
        return fmt::format("{:.4g} ms", ns / 1e6);
    }
    return ns >= 1e3 ? fmt::format("{:.4g} µs", ns / 1e3) : fmt::format("{:.4g} ns", ns);
}

/// Keeps the gravest verdict.
void judge(FigureSummary& summary, const StageEstimate& stage, std::int64_t limit, std::string_view limitName) {
    if (stage.total[summary.figure] > limit && summary.fit != FigureSummary::Fit::Over) {
        summary.fit = FigureSummary::Fit::Over;
        summary.verdict = fmt::format("exceeds the {}", limitName);
    } else if (stage.high[summary.figure] > limit && summary.fit == FigureSummary::Fit::Fits) {
        summary.fit = FigureSummary::Fit::Tight;
        summary.verdict = fmt::format("may exceed the {}", limitName);
    }
}

} // namespace

std::vector<FigureSummary> summarise(const StageEstimate& stage, const Target& target, const Budget& budget) {
    std::vector<FigureSummary> summaries;
    for (const Figure figure : allFigures) {
        const std::int64_t total = stage.total[figure];
        FigureSummary summary{.figure = figure, .value = std::to_string(total)};
        if (figure == Figure::Latency || figure == Figure::Ii) {
            summary.value += fmt::format(" cycle{}, {}", total == 1 ? "" : "s",
                                         duration(static_cast<double>(total) * target.clockNs));
        }
        if (stage.isReported[figure]) {
            summary.range = "reported";
        } else if (stage.low[figure] != stage.high[figure]) {
            summary.range = fmt::format("{} to {}", stage.low[figure], stage.high[figure]);
        }
        if (const std::int64_t capacity = capacityOf(target.part, figure); capacity > 0) {
            summary.shareOfPart = percent(total, capacity);
            judge(summary, stage, capacity, "part");
        }
        if (const auto allowance = allowanceOf(budget, figure, target)) {
            summary.shareOfBudget =
                *allowance > 0 ? fmt::format("{} of {}", percent(total, *allowance), *allowance) : "none allowed";
            judge(summary, stage, *allowance, "budget");
        }
        summaries.push_back(std::move(summary));
    }
    return summaries;
}

std::string describe(const Target& target) {
    if (target.isVerilog()) {
        return fmt::format("{} at {:g} ns, Verilog", target.part.name, target.clockNs);
    }
    return fmt::format("{} at {:g} ns, {} HLS, io_{}", target.part.name, target.clockNs,
                       target.backend == Backend::Vitis ? "Vitis" : "Vivado",
                       target.io == IoType::Stream ? "stream" : "parallel");
}

std::string describeExtras(const Estimate& estimate) {
    std::vector<std::string> parts;
    if (estimate.adders > 0) {
        parts.push_back(fmt::format("{} adder{}.", estimate.adders, estimate.adders == 1 ? "" : "s"));
    }
    if (estimate.delayNs) {
        parts.push_back(fmt::format("The slowest stage takes an estimated {:.1f} ns.", *estimate.delayNs));
    }
    if (estimate.isQuick) {
        parts.emplace_back("The search for smaller adder graphs has not finished, so the figures will still change.");
    }
    return join(parts, " ");
}

std::vector<std::string> reportedLabels(const PerFigure<bool>& isReported) {
    std::vector<std::string> labels;
    for (const Figure figure : allFigures) {
        if (isReported[figure]) {
            labels.emplace_back(labelOf(figure));
        }
    }
    return labels;
}

std::string describeStage(const Estimate& estimate, bool afterSynthesis) {
    const int reports = (afterSynthesis ? estimate.synthesis : estimate.hls).reports;
    const std::vector<std::string> reported =
        reportedLabels((afterSynthesis ? estimate.synthesis : estimate.hls).isReported);
    if (reported.size() == allFigures.size()) {
        return afterSynthesis ? "Reported after logic synthesis" : "Reported by HLS";
    }
    std::string stage = estimate.isQuick ? "Quick estimate" : "Estimate";
    if (estimate.target.isVerilog() && reports == 0) {
        return estimate.isQuick ? "Quick count of the netlist" : "Count of the netlist";
    }
    stage += afterSynthesis ? " after logic synthesis" : " of the HLS report";
    stage += reports == 0 ? "" : fmt::format(", corrected by {} report{}", reports, reports == 1 ? "" : "s");
    return reported.empty() ? stage : fmt::format("{} ({} as reported)", stage, join(reported, ", "));
}

} // namespace lutra
