#include "core/read/data/text/layout.hpp"

#include "core/base/text.hpp"
#include "core/read/data/text/numbers.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>

namespace lutra {
namespace {

using Records = std::vector<Record>;

/// Stands for a table of one column.
constexpr char noDelimiter = '\n';

/// Without the comments.
Records firstRecords(std::string_view text, char delimiter, std::size_t margin = 0) {
    constexpr std::size_t enoughRows = 200;
    constexpr std::size_t fewestRows = 12;
    constexpr std::size_t enoughCells = 20000;
    Records rows;
    RecordReader reader(text, delimiter, margin);
    std::size_t cells = 0;
    for (Record row; rows.size() < (cells < enoughCells ? enoughRows : fewestRows) && reader.next(row);) {
        if (!row.isComment) {
            cells += row.cells.size();
            rows.push_back(row);
        }
    }
    return rows;
}

std::size_t numbersIn(const Record& row) {
    return std::ranges::count_if(row.cells, isNumber);
}

std::size_t filledCells(const Record& row) {
    return row.cells.size() - std::ranges::count(row.cells, "");
}

/// The later half of the rows of the commonest width, which is below any header. Numbers outweigh titles.
Records typicalRows(Records rows) {
    std::map<std::size_t, std::size_t> weights;
    for (const Record& row : rows) {
        weights[row.cells.size()] += 2 * numbersIn(row) >= filledCells(row) ? 8 : 1;
    }
    const auto commonest = std::max_element(weights.rbegin(), weights.rend(),
                                            [](const auto& a, const auto& b) { return a.second < b.second; });
    std::erase_if(rows, [&](const Record& row) { return row.cells.size() != commonest->first; });
    rows.erase(rows.begin(), rows.begin() + std::ssize(rows) / 2);
    return rows;
}

/// Lines such as "0,25" are two whole numbers, unless a heading or a line has no comma, or a zero follows one.
bool isOneColumnWithDecimalCommas(std::string_view text) {
    const Records rows = firstRecords(text, noDelimiter);
    const auto isDecimal = [](const Record& row) {
        return parseCell(row.cells[0], ',') && row.cells[0].find('.') == std::string_view::npos;
    };
    const auto cannotBeTwo = [](const Record& row) {
        const std::string_view line = row.cells[0];
        const std::size_t comma = line.find(',');
        return comma == line.npos || line.starts_with("-0,") || (line.size() > comma + 2 && line[comma + 1] == '0');
    };
    const auto first = std::ranges::find_if(rows, isDecimal);
    const bool isHeaded = first != rows.begin();
    return first != rows.end() && std::all_of(first, rows.end(), isDecimal) &&
           (isHeaded ? (first - 1)->cells[0].find(',') == text.npos : std::any_of(first, rows.end(), cannotBeTwo));
}

/// Whether a row above the samples is a title, a header or units, rather than a sample that may be faulty.
bool isHeading(const Record& row, std::span<const Record> below, const TableLayout& layout) {
    if (std::ranges::count(layout.numeric, true) == 0) {
        // Among words alone a header shows by its names, or by not recurring as the words below do.
        const auto recurs = [](const Record& word, std::span<const Record> rows) {
            return std::ranges::any_of(rows,
                                       [&](const Record& other) { return other.cells.back() == word.cells.back(); });
        };
        return !recurs(row, below) &&
               (row.cells.size() < layout.width() || std::ranges::any_of(row.cells, isLabelName) ||
                (layout.width() > 1 && !below.empty() && recurs(below[0], below.subspan(1))));
    }
    const bool hasNumbers = numbersIn(row) > 0;
    std::size_t numbers = 0;
    std::size_t words = 0;
    for (std::size_t i = 0; i < std::min(row.cells.size(), layout.width()); ++i) {
        // In a row of units, a dash is a column that has none.
        if (layout.numeric[i] && (!isMissing(row.cells[i]) || (row.cells[i] == "-" && !hasNumbers))) {
            ++(isNumber(row.cells[i]) ? numbers : words);
        }
    }
    // Such as "Exported; 2024": it opens with a word and fills little of the row.
    const std::string_view opening = *std::ranges::find_if_not(row.cells, &std::string_view::empty);
    const bool isTitle = !isNumber(opening) && !isMissing(opening) && (words > 0 || numbers == 0) &&
                         2 * filledCells(row) <= layout.width() + 1;
    return words > numbers || isTitle;
}

/// Whether the row is the 0, 1, 2, ... that pandas writes above columns without names.
bool isCountingHeader(const Record& row, std::span<const Record> below) {
    const std::size_t index = row.cells[0].empty() ? 1 : 0;
    std::size_t end = index;
    while (end < row.cells.size() && row.cells[end] == std::to_string(end - index)) {
        ++end;
    }
    if (end == index || end - index != numbersIn(row) || below.empty()) {
        return false;
    }
    const auto holdsOnly = [&](bool (*test)(std::string_view)) {
        return std::ranges::all_of(below, [&](const Record& other) {
            return other.cells.size() < end ||
                   std::all_of(other.cells.begin() + index, other.cells.begin() + end, test);
        });
    };
    if (index == 1 || holdsOnly([](std::string_view cell) { return !parseInteger(cell); }) ||
        (end > 2 && holdsOnly([](std::string_view cell) { return cell == "0" || cell == "1"; }))) {
        return true;
    }
    if (end > 4) {
        fail("line {} counts 0, 1, 2, ..., so it may be pandas' header or a sample; start it with # if it is a header, "
             "or else put a header of words above it",
             row.line);
    }
    return false;
}

/// The header is the fullest heading, or else the last comment of the table's width, as numpy.savetxt writes it.
std::optional<Record> headerOf(std::string_view text, std::span<const Record> headings, const TableLayout& layout) {
    if (!headings.empty()) {
        const Record& fullest =
            layout.width() == 1 ? headings.back() : *std::ranges::max_element(headings, {}, filledCells);
        if (2 * filledCells(fullest) >= layout.width() &&
            fullest.cells.size() + (fullest.cells.size() > 1 ? 1 : 0) >= layout.width()) {
            return fullest;
        }
    }
    std::optional<Record> comment;
    RecordReader reader(text, layout.delimiter, layout.margin);
    for (Record row; reader.next(row) && row.line < layout.firstDataLine;) {
        comment = row.isComment && row.cells.size() == layout.width() ? row : comment;
    }
    return comment;
}

void nameColumns(const Record& header, const Record& firstSample, TableLayout& layout) {
    layout.header = header.cells;
    std::vector<std::string> names(header.cells.size());
    std::ranges::transform(header.cells, names.begin(), wordOf);
    // R writes no heading above the names of the rows.
    if (names.size() < layout.width() && (!layout.numeric[0] || parseInteger(firstSample.cells[0]))) {
        names.insert(names.begin(), "");
    }
    // A column at the end may be named but mostly empty.
    if (names.size() > layout.width() && layout.delimiter != blankDelimiter) {
        layout.numeric.resize(names.size(), true);
    }
    if (names.size() == layout.width()) {
        layout.columnNames = std::move(names);
    }
}

/// The first number that only one of the two marks can spell decides. "1,234" and "1.234" do not.
char decimalMarkOf(std::string_view text, const TableLayout& layout) {
    if (text.find(',') == text.npos || (layout.delimiter == ',' && text.find('"') == text.npos)) {
        return '.';
    }
    std::string doubtful;
    RecordReader reader(text, layout.delimiter, layout.margin);
    for (Record row; reader.next(row);) {
        const bool isSample = row.line >= layout.firstDataLine && !row.isComment;
        for (std::size_t i = 0; isSample && i < std::min(row.cells.size(), layout.width()); ++i) {
            const std::string_view cell = row.cells[i];
            if (!layout.numeric[i] || cell.find_first_of(".,") == cell.npos) {
                continue;
            }
            const bool withPoint = parseCell(cell, '.').has_value();
            if (withPoint != parseCell(cell, ',').has_value()) {
                return withPoint ? '.' : ',';
            }
            if (withPoint && doubtful.empty() && cell.find(',') != cell.npos) {
                doubtful = fmt::format("line {}: in '{}'", row.line, cell);
            }
        }
    }
    if (!doubtful.empty() && layout.delimiter != ';') {
        fail("{} the comma may mark decimals or thousands; save the file with decimal points and without separators "
             "of thousands",
             doubtful);
    }
    return doubtful.empty() ? '.' : ',';
}

} // namespace

char delimiterOf(std::string_view text) {
    if (namesDelimiter(text)) {
        return text[4];
    }
    char best = noDelimiter;
    double bestShare = -1;
    for (const char delimiter : {'\t', ';', '|', ',', blankDelimiter}) {
        std::size_t numbers = 0;
        std::size_t filled = 0;
        for (const Record& row : typicalRows(firstRecords(text, delimiter))) {
            numbers += row.cells.size() > 1 ? numbersIn(row) : 0;
            filled += row.cells.size() > 1 ? filledCells(row) : 0;
        }
        const double share = filled > 0 ? static_cast<double>(numbers) / static_cast<double>(filled) : -1;
        // Blanks also part the words of a class name.
        if (share > bestShare && (delimiter != blankDelimiter || share > 0.5)) {
            best = delimiter;
            bestShare = share;
        }
    }
    return best == ',' && isOneColumnWithDecimalCommas(text) ? noDelimiter : best;
}

TableLayout detectLayout(std::string_view text) {
    TableLayout layout{.delimiter = delimiterOf(text)};
    if (const Records whole = typicalRows(firstRecords(text, layout.delimiter)); !whole.empty()) {
        layout.margin = std::ranges::min(whole, {}, &Record::leadingEmptyCells).leadingEmptyCells();
    }
    const Records rows = firstRecords(text, layout.delimiter, layout.margin);
    const Records typical = typicalRows(rows);
    for (std::size_t i = 0; !typical.empty() && i < typical[0].cells.size(); ++i) {
        const auto holdsNumber = [&](const Record& row) { return isNumber(row.cells[i]) || isMissing(row.cells[i]); };
        layout.numeric.push_back(2 * std::ranges::count_if(typical, holdsNumber) >= std::ssize(typical));
    }
    auto first = rows.begin();
    while (first != rows.end() && isHeading(*first, {first + 1, rows.end()}, layout)) {
        ++first;
    }
    if (first == rows.end()) {
        fail("the file holds no samples");
    }
    layout.firstDataLine = first->line;
    std::optional<Record> header = headerOf(text, {rows.begin(), first}, layout);
    if ((!header || header->cells.size() < layout.width()) && isCountingHeader(*first, {first + 1, rows.end()})) {
        layout.notices.push_back(fmt::format("line {} numbers the columns, and is not a sample", first->line));
        header = *first++;
        layout.firstDataLine = first->line;
    }
    if (header) {
        nameColumns(*header, *first, layout);
        if (!header->isComment && header->line != (first - 1)->line) {
            layout.notices.push_back(
                fmt::format("line {} is below the header but is not a sample, and was left out", (first - 1)->line));
        }
    }
    layout.decimalMark = decimalMarkOf(text, layout);
    return layout;
}

bool isLabelName(std::string_view name) {
    constexpr std::array<std::string_view, 9> names{"label",   "labels",   "class", "classes", "target",
                                                    "targets", "category", "truth", "y"};
    return std::ranges::count(names, lowered(name)) > 0;
}

} // namespace lutra
