#pragma once

#include "core/explore/results/comparison.hpp"
#include "core/hardware/estimate/budget.hpp"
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
    /// For the usual title.
    std::string modelName;
    /// For error bars, by Result::id.
    std::map<RowId, LossMargins> margins;
};

/// The rows that get a label and an error bar: the selected ones if they are few, and the pinned ones.
std::vector<int> labelledRows(const ResultView& view, const std::vector<int>& selected);
/// The title that the plot has unless the user gives one.
QString usualTitle(const ResultView& view, const ScatterGuides& guides);

PlotData resultScatter(const std::shared_ptr<const ResultView>& view, const std::vector<int>& selected,
                       const ScatterGuides& guides);
/// The row behind a point of that plot, or -1.
int rowOfPoint(const ResultView& view, int series, int point);

} // namespace lutra
