#include "core/read/data/text/table.hpp"

#include "core/base/utility.hpp"
#include "core/read/data/text/encoding.hpp"
#include "core/read/data/text/layout.hpp"
#include "core/read/data/text/numbers.hpp"

#include <algorithm>

namespace lutra {
namespace {

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

class TableBuilder {
public:
    explicit TableBuilder(TableLayout layout) : layout_(std::move(layout)) {}

    std::size_t rows() const { return sheet_.lines.size(); }

    void add(const Record& record) {
        const auto& cells = record.cells;
        if (record.line < layout_.firstDataLine || record.isComment || cells == layout_.header) {
            return;
        }
        if (cells.size() > layout_.width() || (cells.size() < layout_.width() && layout_.delimiter == blankDelimiter)) {
            fail("line {} has {} cells, but the other rows have {}; correct or remove it", record.line, cells.size(),
                 layout_.width());
        }
        for (int column = 0; column < sizeOf(layout_.numeric); ++column) {
            values_.push_back(valueOf(column < sizeOf(cells) ? cells[column] : "", column));
        }
        sheet_.lines.push_back(record.line);
    }

    Sheet finish() && {
        sheet_.numbers = Array({sizeOf(layout_.numeric)}, std::move(values_));
        sheet_.columnNames = std::move(layout_.columnNames);
        sheet_.notices = std::move(layout_.notices);
        return std::move(sheet_);
    }

private:
    double valueOf(std::string_view cell, int column) {
        if (!layout_.numeric[column]) {
            sheet_.words[column].push_back(wordOf(cell));
        }
        const auto number = parseCell(cell, layout_.decimalMark);
        if (!number && !sheet_.badCells.contains(column)) {
            sheet_.badCells[column] = {rows(), faultOf(cell)};
        }
        return number.value_or(notANumber);
    }

    std::string faultOf(std::string_view cell) const {
        if (cell.empty()) {
            return "the cell is empty or missing";
        }
        const std::string text = excerpt(wordOf(cell));
        if (isNumber(cell)) {
            return fmt::format("'{}' does not use the decimal mark '{}', as the rest does", text, layout_.decimalMark);
        }
        return fmt::format("'{}' is not a number", text);
    }

    TableLayout layout_;
    Sheet sheet_;
    std::vector<double> values_;
};

std::string tableText(std::string_view bytes) {
    constexpr std::size_t sniffedBytes = 4096;
    std::string text = asUtf8(bytes);
    if (std::string_view(text).substr(0, sniffedBytes).find('\0') != std::string_view::npos) {
        fail("it is not a data file that Lutra reads: .npy, .npz, HDF5, or text such as CSV, in UTF-8 or with a "
             "byte-order mark");
    }
    return text;
}

} // namespace

Sheet readTable(const FileBytes& bytes, std::size_t maxRows, const Job& job) {
    constexpr std::size_t recordsPerReport = 1024;
    const std::string text = tableText(bytes.view);
    const TableLayout layout = detectLayout(text);
    TableBuilder builder(layout);
    RecordReader reader(text, layout.delimiter, layout.margin);
    std::size_t records = 0;
    for (Record record; builder.rows() < maxRows && reader.next(record);) {
        builder.add(record);
        if (++records % recordsPerReport == 0) {
            job.throwIfStopped();
            job.report(reader.shareRead());
        }
    }
    if (builder.rows() == 0) {
        fail("the file holds no samples");
    }
    return std::move(builder).finish();
}

std::vector<TextRow> readRows(std::string_view bytes) {
    const std::string text = tableText(bytes);
    std::vector<TextRow> rows;
    RecordReader reader(text, delimiterOf(text));
    for (Record record; reader.next(record);) {
        if (!record.isComment) {
            TextRow& row = rows.emplace_back(TextRow{.line = record.line});
            std::ranges::transform(record.cells, std::back_inserter(row.cells), wordOf);
        }
    }
    return rows;
}

} // namespace lutra
