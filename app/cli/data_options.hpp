#pragma once

#include "app/cli/source.hpp"
#include "core/data/data_source.hpp"
#include "core/metrics/metrics.hpp"

namespace lutra::cli {

/// --input, and --random with --seed in its place.
Options inputOptions();
/// --labels, --targets, --classes and --scored-output.
Options truthOptions();

/// Where the options say that the data is; nothing if they name none.
std::optional<DataSource> dataSourceOf(const Arguments& arguments, const Source& source);
/// Loads that data, or else a project's own, and passes on its notices.
std::optional<DataSet> loadOptionalData(const Arguments& arguments, const Source& source, Console& console);
/// The same, but without data it throws a UsageError.
DataSet loadData(const Arguments& arguments, const Source& source, Console& console);

/// Reads --metric and --background-rate.
ScoreOptions scoreOptionsOf(const Arguments& arguments);

} // namespace lutra::cli
