#pragma once

#include "app/cli/source.hpp"
#include "core/read/data/data_source.hpp"
#include "core/run/metrics/metrics.hpp"
#include "core/workbench/data.hpp"

namespace lutra::cli {

/// --input, or --random with --seed in its place, and --settle.
Options inputOptions();
/// --labels, --targets, --classes, --scored-output, --event-weights and --background-rate.
Options truthOptions();

/// What the options say of labels and weights, also for a project's own data.
LabelChoices labelChoicesOf(const Arguments& arguments, const Workbench& bench);
/// Where the options say that the data is; nothing if they name none.
std::optional<DataSource> dataSourceOf(const Arguments& arguments, const Workbench& bench);
/// Sets the working point, and loads that data or else a project's own.
Notices loadNamedOrSavedData(const Arguments& arguments, Workbench& bench, const Job& job);
/// The same. It also settles the design's types on the data, and passes on the notices.
void loadOptionalData(const Arguments& arguments, Workbench& bench, Console& console);
/// The same, but without data it throws a UsageError.
const DataSet& loadData(const Arguments& arguments, Workbench& bench, Console& console);
/// For commands that need data only to settle types: a project's own is read only for --settle.
void loadDataIfAsked(const Arguments& arguments, Workbench& bench, Console& console);

/// Reads --metric.
ScoreOptions scoreOptionsOf(const Arguments& arguments);

} // namespace lutra::cli
