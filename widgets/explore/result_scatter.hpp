#pragma once

#include "core/hardware/estimate/budget.hpp"
#include "core/project/store/records.hpp"
#include "widgets/plot/plot_data.hpp"

#include <memory>

namespace lutra {

struct ResultView;

/// What the scatter plot shows beside the results.
struct ScatterGuides {
    Budget budget;
    Target target;
    /// Of the design that is being edited.
    std::optional<Outcome> current;
};

PlotData resultScatter(const std::shared_ptr<const ResultView>& view, const std::vector<int>& selected,
                       const ScatterGuides& guides);
/// The row behind a point of that plot, or -1.
int rowOfPoint(const ResultView& view, int series, int point);

} // namespace lutra
