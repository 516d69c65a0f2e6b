#include "core/explore/results/result_set.hpp"

#include "core/explore/results/outcome.hpp"
#include "core/explore/search/loss_limit.hpp"

#include <algorithm>
#include <set>

namespace lutra {
namespace {

std::optional<FloatScore> referenceOf(const ResultSet& results) {
    const std::optional<double> value = findValue(results.floatMetrics, results.metric);
    return value ? std::optional(FloatScore{results.metric, *value}) : std::nullopt;
}

/// Those of a design's figures that are taken from its own HLS report.
PerFigure<bool> reportedFiguresOf(const Outcome& outcome, const std::vector<Comparison>& reports) {
    PerFigure<bool> isReported;
    for (const Comparison& report : reports) {
        if (!outcome.basis.isCounted && !report.isOfVerilog && report.stage == ReportStage::Hls &&
            isReportOf(report, outcome.figures)) {
            for (const Figure figure : allFigures) {
                isReported[figure] |= report.reported[figure] && report.estimated[figure] == outcome.figures[figure];
            }
        }
    }
    return isReported;
}

} // namespace

std::optional<double> ResultSet::floatValue(std::string_view column, std::optional<ModelNumber> model) const {
    const auto other = model ? otherFloatMetrics.find(*model) : otherFloatMetrics.end();
    return column == "loss" ? 0 : findValue(other == otherFloatMetrics.end() ? floatMetrics : other->second, column);
}

ResultTable ResultSet::tableOf(const Outcome& outcome) const {
    return {shareRows({{.outcome = outcome}}), {}, 0, referenceOf(*this)};
}

ResultSet resultSetOf(const Project& project, ResultTable::Rows rows, Hash data, const std::string& metric,
                      const std::vector<Comparison>& reports) {
    ResultSet results{.sweeps = project.sweeps(), .floatMetrics = project.floatMetrics(data), .metric = metric};
    if (const std::string limits = project.viewValues()["explore.limits"]; !limits.empty()) {
        for (const LossLimit& limit : parseLossLimits(limits, metric)) {
            results.lossLimits.emplace_back(limit.metric, *limit.loss);
        }
        std::ranges::sort(results.lossLimits);
    }
    const std::vector<Comparison> noReports;
    std::map<std::string, Part> parts;
    const auto presentCosts = [&](const Result& row) {
        const auto [part, isNew] = parts.try_emplace(row.outcome.part);
        if (isNew) {
            part->second = findPart(row.outcome.part).value_or(Part());
        }
        // A report corrects this engine's estimate, and says nothing of another's.
        const std::vector<Comparison>& bearing = row.engine == engineVersion ? reports : noReports;
        return ShownCosts{
            priced({.figures = row.outcome.figures, .clockNs = row.outcome.clockNs, .basis = row.outcome.basis},
                   part->second, bearing),
            reportedFiguresOf(row.outcome, bearing)};
    };
    std::set<std::pair<ModelNumber, int>> origins;
    for (const auto& row : rows) {
        origins.emplace(row->model, row->engine);
    }
    std::optional<FloatScore> reference = referenceOf(results);
    for (const auto& [model, engine] : origins) {
        const MetricValues metrics = project.floatMetrics(data, engine, model);
        if (const auto value = findValue(metrics, metric)) {
            reference = reference.value_or(FloatScore{metric, *value});
            reference->byModelAndEngine[{model, engine}] = *value;
        }
        if (model != project.modelNumber()) {
            results.otherFloatMetrics[model] = metrics;
        }
    }
    results.table = ResultTable(std::move(rows), results.sweeps, data, reference, presentCosts, project.models());
    return results;
}

ResultTable::Rows applyMarking(Project& project, ResultTable::Rows rows, const Marking& marking) {
    std::map<Hash, MarkedDesign> changed;
    for (const Hash hash : marking.designs) {
        const auto found = std::ranges::find(rows, hash, &Result::design);
        const Result old = found == rows.end() ? Result() : **found;
        changed[hash] = {project.design(hash), marking.name.value_or(old.name), marking.pinned.value_or(old.pinned)};
        project.mark(changed[hash]);
    }
    for (auto& row : rows) {
        if (const auto mark = changed.find(row->design); mark != changed.end()) {
            Result marked = *row;
            marked.name = mark->second.name;
            marked.pinned = mark->second.pinned;
            row = std::make_shared<const Result>(std::move(marked));
        }
    }
    return rows;
}

} // namespace lutra
