#pragma once

#include <string>
#include <vector>

namespace lutra {

/// A table for people to read. Every text is plain, and stays so in each format.
struct TextTable {
    struct Cell {
        std::string text;
        bool isBold = false;
    };
    using Row = std::vector<Cell>;

    std::vector<std::string> headings;
    /// An 'l' or an 'r' for each column.
    std::string alignment;
    /// A row of one cell heads those that follow.
    std::vector<Row> rows;
    /// What the figures are.
    std::string note;

    /// The headings, and then the rows.
    std::vector<std::vector<std::string>> texts() const;
};

/// In GitHub's dialect.
std::string toMarkdown(const TextTable& table);
/// A `tabular` that needs no package. The note becomes a comment.
std::string toLatex(const TextTable& table);

/// A text as a field of CSV. One that a spreadsheet would take for a formula gets an apostrophe.
std::string csvText(std::string text);

} // namespace lutra
