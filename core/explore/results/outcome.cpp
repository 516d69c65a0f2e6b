#include "core/explore/results/outcome.hpp"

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
            .clockNs = estimate.target.clockNs};
}

SweepRecord openGroup(Project& project, const Evaluator& evaluator, SweepRecord group, const Job& job) {
    if (!evaluator.data()) {
        fail("designs are explored on data; attach some first");
    }
    group.data = evaluator.data()->hash();
    if (project.floatMetrics(group.data).empty()) {
        const std::vector<Array> outputs = evaluator.floatOutputs(job.quiet());
        project.setFloatMetrics(group.data,
                                valuesOf(computeScores(*evaluator.data(), outputs, outputs, {}, job.quiet())));
    }
    return project.addSweep(group);
}

std::int64_t pointOf(const Design& design) {
    return static_cast<std::int64_t>(hashOf(design) >> 1);
}

Result keepDesign(Project& project, const Evaluator& evaluator, const MarkedDesign& design, const Job& job) {
    const Outcome outcome = outcomeOf(evaluator.evaluate(design.design, job));
    const SweepRecord kept = openGroup(project, evaluator, {.name = "Kept designs", .kind = "kept"}, job);
    project.mark(design);
    return project.addPoints(kept.id, {{.index = pointOf(design.design), .design = design.design, .outcome = outcome}})
        .front();
}

} // namespace lutra
