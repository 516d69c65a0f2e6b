#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lutra::reports {

/// The cells of one line, with the blanks around them.
using TableRow = std::vector<std::string_view>;

/// A table drawn with +, - and |.
struct TextTable {
    /// The rows above the first rule that is not the table's top.
    std::vector<TableRow> head;
    std::vector<TableRow> body;

    /// The column whose heading is one of these, be it in one cell or split over the cells above one another.
    std::optional<std::size_t> column(std::initializer_list<std::string_view> headings) const;
    /// Whether some cell of the head starts with this.
    bool mentions(std::string_view heading) const;
    /// The first row of the body whose first cell, less a footnote's star, is one of these; or null.
    const TableRow* row(std::initializer_list<std::string_view> names) const;
};

/// A line that is cut short belongs to no table.
std::vector<TextTable> tablesIn(std::string_view text);

/// The trimmed cell; empty if the row has no such column.
std::string_view cellOf(const TableRow& row, std::optional<std::size_t> column);
/// What follows "label:" on the first line that has it, up to the line's end.
std::string_view fieldIn(std::string_view text, std::string_view label);
std::string_view firstWord(std::string_view text);

/// The number that a text starts with, as in "5.00 ns" or "12 (~0%)"; nothing for "?", "NA" and the like.
std::optional<double> leadingNumber(std::string_view text);
std::optional<std::int64_t> leadingCount(std::string_view text);

} // namespace lutra::reports
