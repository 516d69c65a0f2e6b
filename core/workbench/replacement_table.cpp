#include "core/workbench/replacement_table.hpp"

#include "core/explore/results/result_table.hpp"

#include <array>

namespace lutra {
namespace {

constexpr std::array tabledFigures{Figure::Latency, Figure::Lut, Figure::Dsp};

template <typename Number>
std::string changeText(std::optional<Number> before, std::optional<Number> after) {
    const auto textOf = [](std::optional<Number> value) {
        if constexpr (std::is_integral_v<Number>) {
            return value ? std::to_string(*value) : "-";
        } else {
            return value ? fmt::format("{:#.4g}", *value) : "-";
        }
    };
    return fmt::format("{} → {}", textOf(before), textOf(after));
}

std::optional<double> lossBetween(const Metric& metric, const MetricValues& exact, const MetricValues& fixed) {
    const std::optional<double> reference = findValue(exact, metric.id);
    const std::optional<double> value = findValue(fixed, metric.id);
    return reference && value ? std::optional(lossOf(metric, {*reference}, {*value}).value) : std::nullopt;
}

std::vector<std::string> rescoredRow(const Rescored& design, const Replacement& replacement, const Metric& metric) {
    std::vector<std::string> row{
        design.name,
        changeText(findValue(design.before.metrics, metric.id), findValue(design.after.metrics, metric.id)),
        changeText(lossBetween(metric, replacement.floatBefore, design.before.metrics),
                   lossBetween(metric, replacement.floatAfter, design.after.metrics))};
    for (const Figure figure : tabledFigures) {
        const auto figureOf = [&](const Outcome& outcome) {
            return outcome.failed() ? std::nullopt : std::optional(outcome.figures[figure]);
        };
        row.push_back(changeText(figureOf(design.before), figureOf(design.after)));
    }
    if (design.before.failed() || design.after.failed()) {
        row.push_back(design.after.failed() ? design.after.error : design.before.error);
    }
    return row;
}

} // namespace

std::vector<std::vector<std::string>> beforeAndAfter(const Replacement& replacement) {
    const Metric* metric = replacement.bench.headlineMetric();
    if (metric == nullptr) {
        return {};
    }
    std::vector<std::vector<std::string>> rows{{"Design", metric->label, "Loss"},
                                               {"Float", changeText(findValue(replacement.floatBefore, metric->id),
                                                                    findValue(replacement.floatAfter, metric->id))}};
    for (const Figure figure : tabledFigures) {
        rows.front().emplace_back(labelOf(figure));
    }
    for (const Rescored& design : replacement.designs) {
        rows.push_back(rescoredRow(design, replacement, *metric));
    }
    return rows;
}

std::string captionOf(const Replacement& replacement) {
    std::vector<CostBasis> bases;
    for (const Rescored& design : replacement.designs) {
        for (const Outcome* outcome : {&design.before, &design.after}) {
            if (!outcome->failed()) {
                bases.push_back(outcome->basis);
            }
        }
    }
    return "Metrics are emulated, and each loss is against the float of its own model. " + describeCosts(bases);
}

} // namespace lutra
