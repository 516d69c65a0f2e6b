#include "core/read/data/preview.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"

#include <algorithm>

namespace lutra {
namespace {

constexpr std::size_t mostRows = 50;
constexpr int mostColumns = 300;

std::string cellText(const Sheet& sheet, std::size_t row, int column, double value) {
    if (const auto words = sheet.words.find(column); words != sheet.words.end()) {
        return excerpt(words->second[row]);
    }
    return fmt::format("{:.7g}", value);
}

void addHeadings(const Sheet& sheet, int shown, Preview& preview) {
    const std::vector<std::string>& names = sheet.columnNames;
    for (int column = 0; column < shown; ++column) {
        // A heading serves as a selector, so a name that could not is replaced by the number.
        const bool named = !names.empty() && !names[column].empty() && names[column].find(',') == std::string::npos &&
                           std::count(names.begin(), names.end(), names[column]) == 1;
        preview.headings.push_back(named ? names[column] : std::to_string(column + 1));
    }
}

void addCells(const Sheet& sheet, Preview& preview) {
    const int shown = std::min(sheet.columns(), mostColumns);
    addHeadings(sheet, shown, preview);
    std::vector<double> sample(sheet.numbers.sampleSize());
    const int runs = sizeOf(sample) / sheet.columns();
    for (std::size_t row = 0; row < sheet.rows() && preview.cells.size() < mostRows; ++row) {
        sheet.numbers.read(row, 1, sample.data());
        const std::size_t place = sheet.lines.empty() ? row : sheet.lines[row];
        for (int run = 0; run < runs && preview.cells.size() < mostRows; ++run) {
            preview.rowHeadings.push_back(runs == 1 ? std::to_string(place) : fmt::format("{}, {}", place, run));
            std::vector<std::string>& cells = preview.cells.emplace_back();
            for (int column = 0; column < shown; ++column) {
                cells.push_back(cellText(sheet, row, column, sample[run * sheet.columns() + column]));
            }
        }
    }
}

std::string captionOf(const Sheet& sheet, const Preview& preview) {
    if (!sheet.lines.empty()) {
        return fmt::format("Text with {} column(s), {}", sheet.columns(),
                           sheet.columnNames.empty() ? "without a header" : "under a header");
    }
    const auto stored = std::find_if(preview.arrays.begin(), preview.arrays.end(),
                                     [&](const StoredArray& array) { return array.name == preview.array; });
    return "An array of shape " + (stored == preview.arrays.end() ? sheet.shapeText() : extentsText(stored->shape));
}

/// The user may be halfway through typing a selector, and loading will say what is wrong with it.
template <typename Action>
auto unlessMistyped(const Action& action) -> decltype(action()) {
    try {
        return action();
    } catch (const Error&) {
        return {};
    }
}

void addColumns(const ColumnTable& table, const std::string& list, Preview& preview, const Job& job) {
    constexpr std::size_t mostPeeked = 100;
    constexpr int rowsPeeked = 4;
    addHeadings(table.outline(), table.outline().columns(), preview);
    for (const StoredColumn& column : table.columns()) {
        preview.listed.push_back({.type = column.typeText()});
    }
    std::vector<int> peeked = table.outline().allColumns();
    peeked.resize(std::min(peeked.size(), mostPeeked));
    const std::vector<std::vector<std::string>> cells = table.peek(peeked, rowsPeeked, job);
    for (const int column : peeked) {
        preview.listed[column].values = join(cells[column], ",  ");
    }
    if (!list.empty()) {
        preview.chosenColumns = unlessMistyped([&] { return columnsIn(table.parse(list)); });
    }
    preview.caption = fmt::format("{} rows of {} column(s)", table.outline().rows(), table.columns().size());
}

} // namespace

std::string Preview::selectorFor(const std::vector<int>& columns) const {
    std::vector<std::string> ranges;
    for (std::size_t first = 0, last = 0; first < columns.size(); first = ++last) {
        while (last + 1 < columns.size() && columns[last + 1] == columns[last] + 1) {
            ++last;
        }
        ranges.push_back(headings[columns[first]] + (last > first ? '-' + headings[columns[last]] : ""));
    }
    const std::string name = array.value_or("");
    return name + (name.empty() || ranges.empty() ? "" : ":") + join(ranges, ",");
}

Preview previewOf(const ArraySource& source, const Job& job) {
    const DataFile file(source.path, job);
    const DataFile::Selection selection = unlessMistyped([&] { return file.select(source.selector); });
    Preview preview{.arrays = file.arrays(), .array = selection.array};
    if (!selection.array) {
        preview.caption =
            fmt::format("The file holds {} {}(s)", preview.arrays.size(), file.hasTables() ? "tree" : "array");
        return preview;
    }
    if (file.hasTables()) {
        addColumns(file.table(*selection.array, job), selection.columns, preview, job);
        return preview;
    }
    const Sheet sheet = file.read(*selection.array, job, mostRows);
    addCells(sheet, preview);
    preview.caption = captionOf(sheet, preview);
    if (!selection.columns.empty()) {
        preview.chosenColumns = unlessMistyped([&] { return sheet.findColumns(selection.columns); });
    }
    return preview;
}

std::string summaryOf(const DataSet& data) {
    const std::string samples = fmt::format("{} sample{}", data.samples(), data.samples() == 1 ? "" : "s");
    if (!data.labels) {
        return samples + (data.targets ? " with regression targets" : " without labels, to be compared with float");
    }
    if (data.labels->kind == Labels::Kind::Anomalies) {
        const auto labels = data.labels->indices();
        const std::vector<std::string> signals(data.labels->names.begin() + 1, data.labels->names.end());
        return fmt::format("{}, of which {} are anomalies{}", samples,
                           std::ssize(labels) - std::ranges::count(labels, 0),
                           signals.size() > 1 ? ": " + excerpt(join(signals, ", ")) : "");
    }
    return fmt::format("{}, {} with {} classes: {}", samples,
                       data.labels->kind == Labels::Kind::Pixels ? "their pixels labelled" : "labelled",
                       data.labels->names.size(), excerpt(join(data.labels->names, ", ")));
}

} // namespace lutra
