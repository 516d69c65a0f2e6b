#pragma once

#include "core/read/data/data_file.hpp"
#include "core/read/data/data_source.hpp"

namespace lutra {

/// A branch of a tree, or a column of a Parquet file.
struct PreviewedColumn {
    std::string type;
    /// The first few, unless the file has too many columns to look into them all.
    std::string values;

    bool operator==(const PreviewedColumn&) const = default;
};

/// The top left corner of a data file, as Lutra reads it.
struct Preview {
    /// The file's arrays, if it names any.
    std::vector<StoredArray> arrays;
    /// The one shown. Nothing if the user has yet to choose, and then there are no cells.
    std::optional<std::string> array;
    /// One a column shown: its name, or else its number from 1.
    std::vector<std::string> headings;
    /// A row for each sample, or for each run of the last axis if samples have several axes.
    std::vector<std::vector<std::string>> cells;
    /// A line of a text file, or an index.
    std::vector<std::string> rowHeadings;
    /// For ROOT and Parquet, one for each heading, in place of cells.
    std::vector<PreviewedColumn> listed;
    /// The columns that the selector names.
    std::vector<int> chosenColumns;
    std::string caption;

    /// The selector for these columns of the array shown, in this order; none means all.
    std::string selectorFor(const std::vector<int>& columns) const;
};

/// Reads little of the file. Throws an Error if that cannot be done; a selector that does not apply is passed over.
Preview previewOf(const ArraySource& source, const Job& job = {});

/// "1024 samples, labelled with 5 classes: g, q, t, w, z".
std::string summaryOf(const DataSet& data);

} // namespace lutra
