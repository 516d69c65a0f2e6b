#pragma once

#include "core/explore/results/pareto.hpp"
#include "core/project/store/records.hpp"

#include <functional>
#include <map>
#include <memory>

namespace lutra {

/// The coordinates of a design that a search has found.
inline constexpr const char* searchedLossId = "searched_loss";
inline constexpr const char* heldOutLossId = "held_out_loss";
inline constexpr const char* meanWeightBitsId = "mean_weight_bits";
inline constexpr const char* meanValueBitsId = "mean_value_bits";

/// One quantity of every row of a ResultTable.
struct Column {
    /// Text is not plotted. Metrics are emulated, and the basis of a row says what its costs are.
    enum class Kind { Text, Knob, Metric, Cost };

    std::string id;
    std::string label;
    Kind kind = Kind::Text;
    bool higherIsBetter = false;
    /// Of a cost: "estimated", "counted", or what else holds for all its rows.
    std::string basis;
    /// If there are any, each value is an index into them. They are in the order in which they sort.
    std::vector<std::string> words;
    /// NaN where a row has none.
    std::vector<double> values;
    /// If there are any, a short form of each word, for legends.
    std::vector<std::string> captions;

    /// It says what a design is like, not what came of it.
    bool isSetting() const;
    /// Its values hold at the working point only.
    bool isEfficiency() const;
    /// A word, a number with all its digits, or nothing.
    std::string textAt(int row) const;
};

/// Keeps the rows whose value in a column lies from `low` to `high`.
struct RangeFilter {
    std::string column;
    double low = 0;
    double high = 0;

    bool operator==(const RangeFilter&) const = default;
};

struct RowFilter {
    /// Rows that belong only to these sweeps are left out.
    std::vector<RowId> hiddenSweeps;
    std::vector<RangeFilter> ranges;
    /// Terms between blanks, all of which must hold: a comparison such as auc>0.94, lut<=50k or strategy=resource,
    /// or a word to find in any text of the row.
    std::string query;

    bool operator==(const RowFilter&) const = default;
};

/// A metric, with its value for the float model on the current data.
struct FloatScore {
    std::string metric;
    double value = 0;
    /// The same for the project's other models and by other engines, for the loss of their results.
    std::map<std::pair<ModelNumber, int>, double> byModelAndEngine;
};

/// The costs of a row as they are shown.
struct ShownCosts {
    Outcome outcome;
    PerFigure<bool> isReported;
};

/// Results laid out by column, for tables, plots and files. It never changes.
class ResultTable {
public:
    using Rows = std::vector<std::shared_ptr<const Result>>;

    ResultTable() = default;
    /// Rows that were not measured on `currentData` are stale. With a `reference`, the others have a column "loss".
    /// The columns of costs show what `costsOf` makes of a row, if it is given. Rows of several models have a column
    /// "model".
    ResultTable(Rows rows, const std::vector<SweepRecord>& sweeps, Hash currentData,
                const std::optional<FloatScore>& reference = {},
                const std::function<ShownCosts(const Result&)>& costsOf = {},
                const std::vector<StoredModel>& models = {});

    int rowCount() const { return static_cast<int>(rows_.size()); }
    const Rows& rows() const { return rows_; }
    const Result& row(int index) const { return *rows_[index]; }
    bool isStale(int index) const { return rows_[index]->data != currentData_; }
    /// Another version of the emulator and the estimator made it.
    bool isOutdated(int index) const { return rows_[index]->engine != engineVersion; }
    const std::vector<Column>& columns() const { return columns_; }
    /// The column of this id, or null.
    const Column* find(std::string_view id) const;
    /// The same, throwing an Error that suggests the nearest id.
    const Column& column(std::string_view id) const;

    /// The indices of the rows that pass, ascending. Throws an Error for a query that makes no sense.
    std::vector<int> filtered(const RowFilter& filter = {}) const;
    /// Those of `rows` that may share a Pareto front: not stale, and by one engine, which is this one if any are.
    std::vector<int> comparable(std::vector<int> rows) const;
    /// The Pareto front of comparable rows. Estimates of the HLS report have their own, and that of counts follows it.
    std::vector<int> frontOf(const std::vector<Objective>& objectives, const std::vector<int>& rows) const;
    /// The name of a row's design, or else what was swept, or else its place in its group: "Search 2, design 14".
    std::string titleOf(int row) const;
    /// "Sweep 1", "Search 2"; empty for a group that is not known.
    std::string captionOf(RowId group) const;

private:
    Rows rows_;
    Hash currentData_ = 0;
    std::map<RowId, std::string> groupCaptions_;
    std::vector<Column> columns_;
};

/// A sentence on what the latency and resources of these outcomes are.
std::string describeCosts(const std::vector<CostBasis>& bases);

ResultTable::Rows shareRows(std::vector<Result> results);
/// `rows` with the given results put in the place of those of the same id, or else appended.
ResultTable::Rows merged(ResultTable::Rows rows, const std::vector<Result>& results);

/// Sorts stably; rows without a value come last either way.
void sortRows(std::vector<int>& rows, const Column& column, bool descending);

/// A further column of a file: its heading, and a text for each of the rows that are written.
using ExtraColumn = std::pair<std::string, std::vector<std::string>>;

/// The given rows under a line of column ids. A text that a spreadsheet would take for a formula gets an apostrophe.
std::string toCsv(const ResultTable& table, const std::vector<int>& rows, const std::vector<ExtraColumn>& extra = {});

} // namespace lutra
