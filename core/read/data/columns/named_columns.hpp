#pragma once

#include "core/read/data/data_source.hpp"

/// Columns beside a data set that have one number for each sample, whether or not the model gets them.
namespace lutra {

/// The names of such columns, branches and arrays in the source's first files. A list is named by its first value, as
/// "pt[0]".
std::vector<std::string> columnNamesOf(const DataSource& source, const Job& job = {});

/// The column of that name, from each part of the source in turn. It is NaN where a cell holds no number. Throws an
/// Error if a part lacks it.
std::vector<double> readNamedColumn(const DataSource& source, const std::string& name, const Job& job = {});

/// Throws an Error unless the array has one value for each of its rows.
std::vector<double> readSingleColumn(const ArraySource& source, const Job& job = {});

} // namespace lutra
