#include "core/explore/results/outcome.hpp"

#include "core/model/anomaly_score.hpp"

#include <cmath>

namespace lutra {

MetricValues valuesOf(const Scores& scores) {
    MetricValues values;
    for (const auto& [id, score] : scores) {
        if (!std::isnan(score.value)) {
            values.emplace_back(id, score.value);
        }
    }
    return values;
}

Outcome outcomeOf(const Evaluation& evaluation) {
    const Estimate& estimate = *evaluation.estimate;
    return {.metrics = valuesOf(evaluation.fixedScores),
            .figures = estimate.hls.total,
            .area = areaOf(estimate.hls.total, estimate.target.part),
            .part = estimate.target.part.name,
            .clockNs = estimate.target.clockNs,
            .basis = estimate.basis()};
}

bool isReportOf(const Comparison& report, Figures estimated) {
    estimated.latency = report.estimated.latency;
    return estimated == report.estimated;
}

Outcome priced(Outcome outcome, const Part& part, const std::vector<Comparison>& reports) {
    if (!reports.empty() && !outcome.basis.isCounted) {
        Figures figures = outcome.figures;
        for (const Comparison& report : reports) {
            figures = isReportOf(report, outcome.figures) ? report.estimated : figures;
        }
        const double scale =
            static_cast<double>(outcome.figures.latency + 1) / static_cast<double>(figures.latency + 1);
        outcome.figures = corrected({.hls = {.total = figures}}, reports).hls.total;
        outcome.figures.latency = std::llround(scale * static_cast<double>(outcome.figures.latency + 1)) - 1;
    }
    outcome.area = areaOf(outcome.figures, part);
    return outcome;
}

Design withoutIdleDefaults(const Design& design, const Model& model) {
    Design kept = design;
    kept.unsettle();
    for (const auto& [key, value] : design.settled()) {
        const LayerId layer = key.scope.level == Scope::Level::Layer ? model.find(key.scope.name) : noLayer;
        if (layer == noLayer || !design.sourceOf(model.layers[layer], key.knob)) {
            kept.settle(key.scope, key.knob, value);
        }
    }
    return kept;
}

MetricValues floatMetricsOf(const Evaluator& evaluator, const Job& job) {
    const std::vector<Array> outputs = evaluator.floatOutputsToScore(job);
    return valuesOf(computeScores(*evaluator.data(), outputs, outputs, {}, job));
}

SweepRecord openGroup(Project& project, const Evaluator& evaluator, SweepRecord group, const Job& job) {
    if (!evaluator.data()) {
        fail("designs are explored on data; attach some first");
    }
    group.data = evaluator.data()->scoringKey();
    if (project.floatMetrics(group.data).empty()) {
        project.setFloatMetrics(group.data, floatMetricsOf(evaluator, job.quiet()));
    }
    return project.addSweep(group);
}

std::int64_t pointOf(const Design& design, std::int64_t turn) {
    constexpr int hashBits = 43;
    return turn << hashBits | static_cast<std::int64_t>(hashOf(design) >> (64 - hashBits));
}

std::set<Hash> quickPins(const std::vector<std::shared_ptr<const Result>>& rows) {
    std::set<Hash> designs;
    for (const auto& row : rows) {
        if (row->pinned && row->outcome.basis.isQuick && row->engine == engineVersion) {
            designs.insert(row->design);
        }
    }
    return designs;
}

void searchGraphsOf(Project& project, const Evaluator& evaluator, const std::set<Hash>& designs, const Job& job) {
    for (const Hash design : designs) {
        const Design stored = project.design(design);
        const Evaluator estimator(scoredModel(evaluator.sharedModel(), stored));
        project.replaceQuickCosts(design, outcomeOf(estimator.estimateOnly(stored, job)));
    }
}

Result keepDesign(Project& project, const Evaluator& evaluator, const MarkedDesign& design, const Job& job) {
    return keepOutcome(project, evaluator, design, outcomeOf(evaluator.evaluate(design.design, job)), job);
}

Result keepOutcome(Project& project, const Evaluator& evaluator, const MarkedDesign& design, const Outcome& outcome,
                   const Job& job) {
    const SweepRecord kept = openGroup(project, evaluator, {.name = "Kept designs", .kind = "kept"}, job);
    project.mark(design);
    return project.addPoints(kept.id, {{.index = pointOf(design.design), .design = design.design, .outcome = outcome}})
        .front();
}

} // namespace lutra
