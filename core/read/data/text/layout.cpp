#include "core/read/data/text/layout.hpp"

#include "core/base/text.hpp"
#include "core/read/data/text/encoding.hpp"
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

Records firstRecords(std::string_view text, char delimiter) {
    constexpr std::size_t enoughRows = 200;
    constexpr std::size_t fewestRows = 12;
    constexpr std::size_t enoughCells = 20000;
    Records records;
    RecordReader reader(text, delimiter);
    std::size_t rows = 0;
    std::size_t cells = 0;
    for (Record record; rows < enoughRows && (rows < fewestRows || cells < enoughCells) && reader.next(record);) {
        rows += record.isComment ? 0 : 1;
        cells += record.isComment ? 0 : record.cells.size();
        records.push_back(record);
    }
    return records;
}

std::size_t numbersIn(const Record& record) {
    return std::count_if(record.cells.begin(), record.cells.end(), isNumber);
}

std::size_t filledCells(const Record& record) {
    return record.cells.size() - std::count(record.cells.begin(), record.cells.end(), "");
}

/// The rows of the commonest width. Those with numbers outweigh titles and footers, however many these are.
Records typicalRows(const Records& records) {
    constexpr std::size_t weightOfNumbers = 8;
    std::map<std::size_t, std::size_t> weights;
    for (const Record& record : records) {
        if (!record.isComment) {
            weights[record.cells.size()] += 2 * numbersIn(record) >= filledCells(record) ? weightOfNumbers : 1;
        }
    }
    const auto best = std::max_element(weights.rbegin(), weights.rend(),
                                       [](const auto& a, const auto& b) { return a.second < b.second; });
    Records rows;
    std::copy_if(records.begin(), records.end(), std::back_inserter(rows),
                 [&](const Record& record) { return !record.isComment && record.cells.size() == best->first; });
    return rows;
}

/// The share of numbers in the rows that a delimiter gives, or nothing if it gives no columns.
std::optional<double> meritOf(std::string_view text, char delimiter) {
    const Records rows = typicalRows(firstRecords(text, delimiter));
    if (rows.empty() || rows.front().cells.size() < 2) {
        return std::nullopt;
    }
    // The first half may hold a header, which says nothing here.
    std::size_t numbers = 0;
    std::size_t filled = 0;
    for (const Record& row : std::span(rows).subspan(rows.size() / 2)) {
        numbers += numbersIn(row);
        filled += filledCells(row);
    }
    // Blanks also part the words of a class name.
    if (delimiter == blankDelimiter && 2 * numbers <= filled) {
        return std::nullopt;
    }
    return static_cast<double>(numbers) / static_cast<double>(filled);
}

/// Whether lines such as "0,25" are single numbers. Two columns of whole numbers look the same, so it takes a sign:
/// a heading of one cell, a line without a comma, or digits that no whole number starts with.
bool isOneColumnWithDecimalCommas(std::string_view text) {
    bool sign = false;
    bool inData = false;
    for (const Record& record : firstRecords(text, noDelimiter)) {
        const std::string_view line = record.cells.front();
        const std::size_t comma = line.find(',');
        if (record.isComment || !parseCell(line, ',') || line.find('.') != std::string_view::npos) {
            if (inData && !record.isComment) {
                return false;
            }
            sign = inData ? sign : comma == std::string_view::npos && !record.isComment;
            continue;
        }
        inData = true;
        sign = sign || comma == std::string_view::npos || line.starts_with("-0,") ||
               (line.size() > comma + 2 && line[comma + 1] == '0');
    }
    return inData && sign;
}

char delimiterOf(std::string_view text) {
    // Excel's own way to name it.
    if (lowered(text.substr(0, 4)) == "sep=" && text.size() > 4) {
        return text[4];
    }
    char best = noDelimiter;
    double bestMerit = -1;
    for (const char delimiter : {'\t', ';', '|', ',', blankDelimiter}) {
        if (const auto merit = meritOf(text, delimiter); merit && *merit > bestMerit) {
            best = delimiter;
            bestMerit = *merit;
        }
    }
    return best == ',' && isOneColumnWithDecimalCommas(text) ? noDelimiter : best;
}

void findColumns(const Records& rows, TableLayout& layout) {
    const std::span body = std::span(rows).subspan(rows.size() / 2);
    for (std::size_t column = 0; column < rows.front().cells.size(); ++column) {
        const auto isEmpty = [&](const Record& row) { return row.cells[column].empty(); };
        if (column == layout.margin && std::all_of(rows.begin(), rows.end(), isEmpty)) {
            ++layout.margin;
            continue;
        }
        const auto numbers = std::count_if(body.begin(), body.end(), [&](const Record& row) {
            return isNumber(row.cells[column]) || isMissing(row.cells[column]);
        });
        layout.numeric.push_back(2 * numbers >= std::ssize(body));
    }
}

bool hasNumbers(const TableLayout& layout) {
    return std::find(layout.numeric.begin(), layout.numeric.end(), true) != layout.numeric.end();
}

/// Whether the row is the 0, 1, 2, ... that pandas writes above columns without names.
bool isCountingHeader(const Record& first, std::span<const Record> others) {
    const std::size_t index = first.cells.front().empty() ? 1 : 0;
    std::size_t counted = 0;
    while (index + counted < first.cells.size() && first.cells[index + counted] == std::to_string(counted)) {
        ++counted;
    }
    const bool restIsWords = std::none_of(first.cells.begin() + index + counted, first.cells.end(), isNumber);
    if (counted == 0 || !restIsWords || others.empty()) {
        return false;
    }
    bool allFractions = true;
    bool allBinary = true;
    for (const Record& row : others) {
        for (std::size_t column = index; column < std::min(index + counted, row.cells.size()); ++column) {
            allFractions = allFractions && !parseInteger(row.cells[column]);
            allBinary = allBinary && (row.cells[column] == "0" || row.cells[column] == "1");
        }
    }
    return index == 1 || allFractions || (allBinary && counted > 2);
}

/// In a table of words alone, a header shows by its names, or by words that the rows below do not repeat.
bool isHeaderOfWords(const Record& first, std::span<const Record> others) {
    const auto recurs = [](const Record& row, std::span<const Record> rows) {
        return std::any_of(rows.begin(), rows.end(),
                           [&](const Record& other) { return other.cells.back() == row.cells.back(); });
    };
    return !recurs(first, others) &&
           (std::any_of(first.cells.begin(), first.cells.end(), isLabelName) ||
            (first.cells.size() > 1 && !others.empty() && recurs(others.front(), others.subspan(1))));
}

/// The number of records above the first sample.
std::size_t preambleLength(const Records& records, TableLayout& layout) {
    std::size_t length = 0;
    const auto below = [&] { return std::span(records).subspan(length + 1); };
    while (length < records.size() &&
           (isRemark(records[length], layout) || (!hasNumbers(layout) && isHeaderOfWords(records[length], below())))) {
        ++length;
    }
    if (length < records.size() && layout.margin == 0 && isCountingHeader(records[length], below())) {
        layout.notices.push_back(fmt::format("line {} numbers the columns, and is not a sample", records[length].line));
        ++length;
    }
    return length;
}

/// The header is the fullest row above the data; of equals, names come before units but after a title or a comment.
void findHeader(std::span<const Record> preamble, const Record& firstSample, TableLayout& layout) {
    const bool mayHaveRowNames = !layout.numeric.front() || parseInteger(firstSample.cells.front());
    const Record* header = nullptr;
    for (const Record& record : preamble) {
        // R writes no heading above the row names.
        const bool mayBeShort = mayHaveRowNames && !record.isComment && numbersIn(record) == 0;
        const bool fits = record.cells.size() + (mayBeShort ? 1 : 0) >= layout.width() &&
                          2 * filledCells(record) >= layout.numeric.size();
        const bool yields = header && (header->isComment || layout.numeric.size() == 1);
        if (fits && (!header || filledCells(record) + (yields ? 1 : 0) > filledCells(*header))) {
            header = &record;
        }
    }
    if (!header || (header->cells.size() == 1 && layout.width() == 2)) {
        return;
    }
    if (header != &preamble.back() && !preamble.back().isComment) {
        layout.notices.push_back(
            fmt::format("line {} is below the header but is not a sample, and was left out", preamble.back().line));
    }
    layout.header = header->cells;
    std::vector<std::string_view> cells = header->cells;
    if (cells.size() < layout.width()) {
        cells.insert(cells.begin(), "");
    }
    // A column at the end may be named but mostly empty.
    if (cells.size() > layout.width() && !header->isComment && layout.delimiter != blankDelimiter) {
        layout.numeric.resize(cells.size() - layout.margin, true);
    }
    if (cells.size() == layout.width()) {
        std::transform(cells.begin() + layout.margin, cells.end(), std::back_inserter(layout.columnNames), wordOf);
    }
}

/// The first number that only one of the two marks can spell decides. "1,234" and "1.234" do not.
char decimalMarkOf(std::string_view text, const TableLayout& layout) {
    if (text.find(',') == std::string_view::npos || (layout.delimiter == ',' && text.find('"') == text.npos)) {
        return '.';
    }
    std::string doubtful;
    RecordReader reader(text, layout.delimiter);
    for (Record record; reader.next(record);) {
        const bool isSample = record.line >= layout.firstDataLine && !record.isComment;
        for (std::size_t i = layout.margin; isSample && i < std::min(record.cells.size(), layout.width()); ++i) {
            const std::string_view cell = record.cells[i];
            if (!layout.numeric[i - layout.margin] || cell.find_first_of(".,") == std::string_view::npos) {
                continue;
            }
            const bool withPoint = parseCell(cell, '.').has_value();
            if (withPoint != parseCell(cell, ',').has_value()) {
                return withPoint ? '.' : ',';
            }
            if (withPoint && doubtful.empty() && cell.find(',') != std::string_view::npos) {
                doubtful = fmt::format("line {}: in '{}'", record.line, cell);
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

TableLayout detectLayout(std::string_view text) {
    TableLayout layout{.delimiter = delimiterOf(text)};
    const Records records = firstRecords(text, layout.delimiter);
    const Records rows = typicalRows(records);
    if (rows.empty()) {
        fail("the file holds no samples");
    }
    findColumns(rows, layout);
    const std::size_t preamble = preambleLength(records, layout);
    if (preamble == records.size()) {
        fail("the file holds no samples");
    }
    layout.firstDataLine = records[preamble].line;
    findHeader(std::span(records).first(preamble), records[preamble], layout);
    layout.decimalMark = decimalMarkOf(text, layout);
    return layout;
}

bool isRemark(const Record& record, const TableLayout& layout) {
    if (record.isComment || lowered(record.cells.front().substr(0, 4)) == "sep=") {
        return true;
    }
    std::size_t words = 0;
    std::size_t numbers = 0;
    // Among numbers a dash is a missing one; in a row of units it is a column that has none.
    const bool hasNumber = numbersIn(record) > 0;
    for (std::size_t i = layout.margin; i < std::min(record.cells.size(), layout.width()); ++i) {
        if (layout.numeric[i - layout.margin] && !record.cells[i].empty()) {
            const std::string_view cell = record.cells[i];
            ++(isNumber(cell) || (isMissing(cell) && (hasNumber || cell != "-")) ? numbers : words);
        }
    }
    // Such as "Exported; 2024": it opens with a word and fills little of the row.
    const std::string_view opening =
        *std::find_if(record.cells.begin(), record.cells.end(), [](std::string_view cell) { return !cell.empty(); });
    const bool isTitle = !isNumber(opening) && !isMissing(opening) && filledCells(record) < layout.numeric.size() &&
                         (numbers == 0 || (words > 0 && 2 * filledCells(record) <= layout.numeric.size() + 1));
    return words > numbers || isTitle || record.cells.size() <= layout.margin;
}

std::string wordOf(std::string_view cell) {
    std::string word = asUtf8(cell);
    for (std::size_t at = word.find("\"\""); at != std::string::npos; at = word.find("\"\"", at + 1)) {
        word.erase(at, 1);
    }
    return word;
}

bool isLabelName(std::string_view name) {
    constexpr std::array<std::string_view, 9> names{"label",   "labels",   "class", "classes", "target",
                                                    "targets", "category", "truth", "y"};
    return std::find(names.begin(), names.end(), lowered(name)) != names.end();
}

} // namespace lutra
