#pragma once

#include "core/explore/results/influence.hpp"
#include "core/explore/results/result_set.hpp"
#include "core/explore/results/view_settings.hpp"

namespace lutra {

/// The span of a column's values in some rows.
struct ColumnScale {
    const Column* column = nullptr;
    double low = 0;
    double high = 0;
    bool logarithmic = false;
    /// All the values are whole numbers.
    bool isWhole = true;

    /// From 0 at `low` to 1 at `high`; a half if they are the same, and NaN for NaN.
    double shareOf(double value) const;
    double valueAt(double share) const;
};

/// What a table, a scatter plot and parallel coordinates show of some results. All indices are rows of table().
struct ResultView {
    std::shared_ptr<const ResultSet> results = std::make_shared<const ResultSet>();
    ViewSettings settings;
    /// Why the query was ignored, if it was.
    std::string problem;

    /// The columns that have something to say, and the rows that pass every filter, both in the order of the table.
    std::vector<const Column*> columns;
    std::vector<int> listed;
    /// One for each of those columns.
    std::vector<ColumnScale> spans;
    /// How many of those are stale, and how many of the rest are outdated.
    int stale = 0;
    int outdated = 0;

    /// The listed rows that are comparable: see ResultTable::comparable.
    std::vector<int> bright;
    /// The rows that are not, or are left out only by a brush or for not being on the front.
    std::vector<int> dimmed;
    /// Over x and y, from the best in x to the worst. Empty unless both are metrics or costs.
    std::vector<int> front;
    /// One for each row of the table.
    std::vector<bool> isOnFront;
    std::vector<int> pinned;

    /// Their columns are null only without results.
    ColumnScale x;
    ColumnScale y;
    ColumnScale colour;

    /// Of the parallel coordinates. Of many rows only some get a line, but every stretch of an axis that has any.
    std::vector<ColumnScale> axes;
    std::vector<int> brightLines;
    std::vector<int> dimmedLines;

    /// Among the bright rows.
    std::vector<SettingInfluence> influences;
    /// The most that each metric may lose.
    MetricValues lossLimits;

    /// The value in a column at which the present model's designs reach their limit, if they have one there.
    std::optional<double> limitIn(const Column& column) const;
    /// The metric whose loss moves a point along this column; empty for a cost or a setting.
    std::string metricBehind(const Column& column) const;
    const ResultTable& table() const { return results->table; }
};

/// Of those of `rows` that lie on the same point of the scatter plot as `row`, the one of the least II, and then
/// latency and area.
int bestAtPlaceOf(const ResultView& view, const std::vector<int>& rows, int row);

ResultView viewOf(std::shared_ptr<const ResultSet> results, const ViewSettings& settings);

} // namespace lutra
