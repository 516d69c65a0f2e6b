#include "core/explore/search/loss_limit.hpp"

#include "core/base/quantity.hpp"
#include "core/base/text.hpp"
#include "core/explore/evaluation/evaluator.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {

LossLimits parseLossLimits(std::string_view text, const std::string& usualMetric) {
    LossLimits limits;
    for (const std::string_view part : split(text, ',')) {
        const std::size_t equals = part.find('=');
        const std::optional<double> loss = parseShare(part.substr(equals + 1));
        if (!loss) {
            fail("a limit is METRIC=LOSS, such as auc=0.002 or accuracy=0.5%, not '{}'", part);
        }
        const std::string metric(equals == std::string_view::npos ? "" : trimmed(part.substr(0, equals)));
        limits.push_back({metric.empty() ? usualMetric : metric, loss});
    }
    return limits;
}

std::string toString(const LossLimits& limits) {
    std::vector<std::string> parts;
    for (const LossLimit& limit : limits) {
        if (limit.loss) {
            parts.push_back(fmt::format("{}={}", limit.metric, *limit.loss));
        }
    }
    return join(parts, ",");
}

std::string describe(const LossLimits& limits) {
    std::vector<std::string> parts;
    for (const LossLimit& limit : limits) {
        if (limit.loss) {
            parts.push_back(fmt::format("{}{}loss ≤ {}", limit.metric, limit.metric.empty() ? "" : " ", *limit.loss));
        }
    }
    return join(parts, ", ");
}

void checkLimits(const LossLimits& limits, bool wholeFront) {
    if (limits.empty()) {
        fail("the goal needs a limit on the loss");
    }
    for (const LossLimit& limit : limits) {
        if (!limit.metric.empty()) {
            metricOf(limit.metric);
        }
        if (std::ranges::count(limits, limit.metric, &LossLimit::metric) > 1) {
            fail("there are two limits on {}; keep one", limit.metric.empty() ? "the same metric" : limit.metric);
        }
        const bool mayLack = wholeFront && &limit == &limits.front();
        if (limit.loss ? !std::isfinite(*limit.loss) || *limit.loss < 0 : !mayLack) {
            fail("the goal needs a largest loss of 0 or more");
        }
    }
}

std::optional<double> limitOn(const LossLimits& limits, std::string_view metric) {
    const auto found = std::ranges::find(limits, metric, &LossLimit::metric);
    return found == limits.end() ? std::nullopt : found->loss;
}

bool keepsAll(const LossLimits& limits, const Evaluation& evaluation) {
    return !limits.empty() && std::ranges::all_of(limits, [&](const LossLimit& limit) {
        const auto loss = evaluation.losses.find(limit.metric);
        return loss != evaluation.losses.end() && loss->second.value <= limit.loss.value_or(HUGE_VAL);
    });
}

} // namespace lutra
