#include "core/read/data/event_weights.hpp"

#include "core/read/data/sheet.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lutra {

std::vector<double> classWeights(const DataSet& data) {
    const std::span<const std::int32_t> classes = data.labels->indices();
    const std::span<const double> weights = data.weights();
    std::vector<double> sums(data.labels->names.size());
    for (std::size_t sample = 0; sample < classes.size(); ++sample) {
        sums[classes[sample]] += weightOf(weights, sample);
    }
    return sums;
}

Notices checkEventWeights(const DataSet& data) {
    const std::span<const double> weights = data.weights();
    if (weights.empty()) {
        return {};
    }
    if (const double sum = std::accumulate(weights.begin(), weights.end(), 0.0); !(sum > 0) || std::isinf(sum)) {
        fail("the event weights sum to {:g}, so no share of them is defined; the sum must be above 0", sum);
    }
    if (data.sampleClasses().empty()) {
        return {};
    }
    Notices notices;
    const std::vector<double> sums = classWeights(data);
    for (std::size_t index = 0; index < sums.size(); ++index) {
        if (sums[index] <= 0 && std::ranges::count(data.labels->indices(), static_cast<std::int32_t>(index)) > 0) {
            notices.push_back(
                fmt::format("the event weights of class {} sum to {:g}, so it counts as absent in the AUC "
                            "and the efficiency",
                            excerpt(data.labels->names[index]), sums[index]));
        }
    }
    return notices;
}

} // namespace lutra
