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
        if (record.line < layout_.firstDataLine || record.isComment || record.cells == layout_.header) {
            return;
        }
        // A remark is a footer if no sample follows it, and else a fault.
        if (mayBeRemark(record) && isRemark(record, layout_)) {
            remarks_.push_back(record);
            return;
        }
        for (const Record& remark : remarks_) {
            addRow(remark);
        }
        remarks_.clear();
        addRow(record);
    }

    Sheet finish() && {
        sheet_.numbers = Array({sizeOf(layout_.numeric)}, std::move(values_));
        sheet_.columnNames = std::move(layout_.columnNames);
        sheet_.notices = std::move(layout_.notices);
        if (!remarks_.empty()) {
            sheet_.notices.push_back(
                fmt::format("the text from line {} on is not a sample, and was left out", remarks_.front().line));
        }
        return std::move(sheet_);
    }

private:
    /// A quick test that spares most rows the full one.
    bool mayBeRemark(const Record& record) const {
        return record.cells.size() != layout_.width() || !parseCell(record.cells[layout_.margin], layout_.decimalMark);
    }

    void addRow(const Record& record) {
        const auto& cells = record.cells;
        const bool inMargin = std::any_of(cells.begin(), cells.begin() + std::min(layout_.margin, cells.size()),
                                          [](std::string_view cell) { return !cell.empty(); });
        const bool isShort = cells.size() < layout_.width() && layout_.delimiter == blankDelimiter;
        if (cells.size() > layout_.width() || inMargin || isShort) {
            fail("line {} has {} cells, but the other rows have {}; correct or remove it", record.line, cells.size(),
                 layout_.numeric.size());
        }
        for (int column = 0; column < sizeOf(layout_.numeric); ++column) {
            const std::size_t index = layout_.margin + column;
            values_.push_back(valueOf(index < cells.size() ? cells[index] : "", column));
        }
        sheet_.lines.push_back(record.line);
    }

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
    std::vector<Record> remarks_;
};

} // namespace

Sheet readTable(const FileBytes& bytes, std::size_t maxRows, const Job& job) {
    constexpr std::size_t sniffedBytes = 4096;
    constexpr std::size_t recordsPerReport = 1024;
    const FileBytes text = withoutEncodingMarks(bytes);
    if (text.view.substr(0, sniffedBytes).find('\0') != std::string_view::npos) {
        fail("it is not a data file that Lutra reads: .npy, .npz, HDF5, or text such as CSV");
    }
    const TableLayout layout = detectLayout(text.view);
    TableBuilder builder(layout);
    RecordReader reader(text.view, layout.delimiter);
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

} // namespace lutra
