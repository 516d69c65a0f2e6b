#include "core/workbench/evaluation_notices.hpp"

namespace lutra {

bool comparesWithFloat(const Metric& metric) {
    return metric.needs == Metric::Needs::Nothing || metric.needs == Metric::Needs::ClassScores;
}

Notices noticesBeside(const Evaluation& evaluation) {
    Notices notices;
    for (const auto& [id, loss] : evaluation.losses) {
        const Metric& metric = metricOf(id);
        const double exact = evaluation.floatScores.at(id).value;
        if (metric.higherIsBetter && !comparesWithFloat(metric) && loss.value > exact / 2 &&
            (loss.isSignificant() || !loss.margin)) {
            notices.push_back(fmt::format("{} falls from {:.4f} in float to {:.4f}.", metric.label, exact,
                                          evaluation.fixedScores.at(id).value));
        }
    }
    notices.insert(notices.end(), evaluation.notices.begin(), evaluation.notices.end());
    if (evaluation.estimate) {
        notices.insert(notices.end(), evaluation.estimate->notes.begin(), evaluation.estimate->notes.end());
    }
    return notices;
}

} // namespace lutra
