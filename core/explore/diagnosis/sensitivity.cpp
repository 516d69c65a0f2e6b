#include "core/explore/diagnosis/sensitivity.hpp"

#include "core/explore/evaluation/evaluator.hpp"

#include <algorithm>

namespace lutra {
namespace {

std::vector<TypeSensitivity> narrowableTypes(const Plan& plan) {
    std::vector<TypeSensitivity> types;
    for (const EffectiveSetting& setting : plan.settings) {
        const auto* type = std::get_if<FixedType>(&setting.value);
        const Knob::Holds holds = knobOf(setting.knob).holds;
        if (type != nullptr && type->width > 1 && !setting.dormant && holds != Knob::Holds::Nothing &&
            (!setting.automatic || holds == Knob::Holds::Weights)) {
            types.push_back({{setting.layer, setting.knob}, *type, *type});
            --types.back().narrower.width;
        }
    }
    return types;
}

} // namespace

Sensitivity measureSensitivity(const Evaluator& evaluator, const Design& design, std::string_view metricId,
                               const Job& job) {
    if (!evaluator.data()) {
        fail("measuring the sensitivity needs input data");
    }
    const DataSet& data = *evaluator.data();
    const Metric& metric = metricId.empty() ? *metricsFor(data).front() : requireMetric(metricId, data);
    const ScoreOptions options{.metrics = {metric.id}};
    const Evaluation base = evaluator.glance(design, job.quiet(), options);
    const Score& score = base.fixedScores.at(metric.id);
    Sensitivity sensitivity{metric.id, score.value, narrowableTypes(*base.plan)};
    parallelFor(sensitivity.types.size(), job, [&](std::size_t index, int /*worker*/) {
        TypeSensitivity& type = sensitivity.types[index];
        Design narrowed = design;
        narrowed.set(Scope::layer(evaluator.model().layers[type.key.layer].name), type.key.knob, type.narrower);
        const Evaluation evaluation = evaluator.glance(narrowed, job.quiet(), options);
        type.cost = lossOf(metric, score, evaluation.fixedScores.at(metric.id)).value;
        for (const Figure figure : allFigures) {
            type.saved[figure] = base.estimate && evaluation.estimate
                                     ? base.estimate->hls.total[figure] - evaluation.estimate->hls.total[figure]
                                     : 0;
        }
    });
    for (const TypeSensitivity& type : sensitivity.types) {
        double& cost = sensitivity.layerCosts[type.key.layer];
        cost = std::max(cost, type.cost);
    }
    return sensitivity;
}

} // namespace lutra
