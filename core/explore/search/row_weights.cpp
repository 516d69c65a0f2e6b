#include "core/explore/search/row_weights.hpp"

#include <algorithm>
#include <numeric>

namespace lutra {

RowWeights RowWeights::of(const DataSet& data, int classes) {
    RowWeights result{std::vector<double>(data.samples(), 1), std::vector<double>(classes, 1)};
    const std::span<const double> weights = data.weights();
    if (weights.empty()) {
        return result;
    }
    const std::span<const std::int32_t> labels = data.sampleClasses();
    std::vector<double> sums(classes);
    std::vector<double> counts(classes);
    for (std::size_t row = 0; row < weights.size(); ++row) {
        sums[classOf(labels, row)] += weights[row];
        ++counts[classOf(labels, row)];
    }
    for (std::size_t row = 0; row < weights.size(); ++row) {
        const int own = classOf(labels, row);
        result.ofRows[row] = sums[own] > 0 ? weights[row] * counts[own] / sums[own] : 0;
    }
    const double mean = std::reduce(sums.begin(), sums.end()) / static_cast<double>(weights.size());
    for (int index = 0; index < classes && !labels.empty(); ++index) {
        result.ofClasses[index] = sums[index] > 0 ? sums[index] / counts[index] / mean : 0;
    }
    return result;
}

RowWeights RowWeights::taken(std::span<const std::size_t> rows) const {
    RowWeights some{.ofClasses = ofClasses};
    std::ranges::transform(rows, std::back_inserter(some.ofRows), [&](std::size_t row) { return ofRows[row]; });
    return some;
}

double effectiveRows(std::span<const double> weights) {
    const double sum = std::reduce(weights.begin(), weights.end());
    return sum > 0 ? sum * sum / std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0) : 0;
}

} // namespace lutra
