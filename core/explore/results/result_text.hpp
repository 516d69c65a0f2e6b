#pragma once

#include "core/base/text_table.hpp"
#include "core/explore/results/result_set.hpp"

/// Results in words and digits that people read.
namespace lutra {

inline constexpr int screenDecimals = 5;

/// A word, or a number with as many digits as are worth reading; nothing for NaN. Shares get `decimals`.
std::string valueText(const Column& column, double value, int decimals = screenDecimals);
/// Four, or more if the losses of these rows would not show in four.
int decimalsFor(const ResultTable& table, const std::vector<int>& rows);
/// The label with its unit: "Latency, cycles".
std::string headingOf(const Column& column);
/// A title for each row, none of which is another's.
std::vector<std::string> titlesOf(const ResultTable& table, const std::vector<int>& rows);
/// Says which figures of these rows are emulated, estimated, counted and reported.
std::string describeFigures(const ResultTable& table, const std::vector<int>& rows);
/// A sentence for a table that has efficiencies.
std::string describeWorkingPoint(const ResultSet& results);

/// A float model that some rows are measured against.
struct FloatModel {
    ModelNumber number = firstModel;
    /// "Float", with the model's title if the results are of several.
    std::string title;
};
/// Those of the rows that are not stale, in their order.
std::vector<FloatModel> floatModelsOf(const ResultTable& table, const std::vector<int>& rows);

/// The rows under one for float, with the columns that a slide or a paper has room for.
TextTable tableForTalk(const ResultSet& results, const std::vector<int>& rows);

} // namespace lutra
