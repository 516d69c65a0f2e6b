#pragma once

#include "core/base/error.hpp"
#include "core/read/data/text/records.hpp"

namespace lutra {

/// How a text file lays out its table, as far as its first rows show.
struct TableLayout {
    char delimiter = ',';
    char decimalMark = '.';
    /// For each column, whether it holds numbers rather than words.
    std::vector<bool> numeric;
    /// The empty columns on the left, which are not part of the table.
    std::size_t margin = 0;
    /// The header as written, to know it if it comes again; empty if there is none.
    std::vector<std::string_view> header;
    /// None, or one a column.
    std::vector<std::string> columnNames;
    std::size_t firstDataLine = 1;
    Notices notices;

    std::size_t width() const { return margin + numeric.size(); }
};

/// Errors give the line and the cause; the caller adds the file's name.
TableLayout detectLayout(std::string_view text);

/// Whether a row is a remark, such as a title or a footer, rather than a sample that may be faulty.
bool isRemark(const Record& record, const TableLayout& layout);

/// A cell's text in UTF-8, with doubled quotes made single.
std::string wordOf(std::string_view cell);

/// Whether a column of this name usually holds labels.
bool isLabelName(std::string_view name);

} // namespace lutra
