#pragma once

#include "core/base/error.hpp"
#include "core/read/data/text/records.hpp"

namespace lutra {

/// How a text file lays out its table, as far as its first rows show.
struct TableLayout {
    char delimiter = ',';
    char decimalMark = '.';
    /// The empty columns to the left of a spreadsheet's table, which are no part of it.
    std::size_t margin = 0;
    /// For each column, whether it holds numbers rather than words.
    std::vector<bool> numeric;
    /// The header as written, to know it if it comes again; empty if there is none.
    std::vector<std::string_view> header;
    /// None, or one a column.
    std::vector<std::string> columnNames;
    /// Every row from this line on is a sample.
    std::size_t firstDataLine = 1;
    Notices notices;

    std::size_t width() const { return numeric.size(); }
};

/// The one that Excel's line "sep=" names, or else the one that parts the rows into the greatest share of numbers.
char delimiterOf(std::string_view text);

/// Errors give the line and the cause; the caller adds the file's name.
TableLayout detectLayout(std::string_view text);

/// Whether a column of this name usually holds labels.
bool isLabelName(std::string_view name);

} // namespace lutra
