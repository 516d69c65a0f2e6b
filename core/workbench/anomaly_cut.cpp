#include "core/workbench/anomaly_cut.hpp"

#include <algorithm>
#include <cmath>

namespace lutra {

double cutAtWorkingPoint(const Workbench& bench, const Job& job) {
    const DataSet& data = bench.requireData();
    if (data.output != 0 || elementCount(bench.model().outputShapes().front()) != 1) {
        fail("a cut needs a single score; add an anomaly score to the design first");
    }
    const std::vector<const Metric*> metrics = metricsFor(data);
    const auto efficiency = std::ranges::find_if(metrics, [](const Metric* metric) { return isEfficiency(*metric); });
    if (efficiency == metrics.end()) {
        fail("the working point is a share of the background, so the data needs labels of background and signal");
    }
    const std::string& id = (*efficiency)->id;
    const std::vector<SignalCuts> cuts = bench.score({.metrics = {id}, .intervals = true}, job).fixedScores.at(id).cuts;
    if (cuts.empty() || !std::isfinite(cuts.back().own.threshold)) {
        fail("no threshold on this design's scores gives the working point");
    }
    return cuts.back().own.threshold;
}

} // namespace lutra
