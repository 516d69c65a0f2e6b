#include "core/read/data/columns/named_columns.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/data/data_file.hpp"
#include "core/read/data/held_array.hpp"
#include "core/read/data/several_files.hpp"

#include <algorithm>
#include <set>

namespace lutra {
namespace {

struct NamedColumn {
    std::string name;
    ArraySource source;
    bool holdsLists = false;
};

std::vector<ArraySource> filedArraysOf(const DataSource& part) {
    std::vector<ArraySource> arrays = part.inputs;
    for (const std::optional<ArraySource>& array : {part.labels, part.targets, part.eventWeights}) {
        if (array) {
            arrays.push_back(*array);
        }
    }
    std::erase_if(arrays, [](const ArraySource& array) { return array.held != nullptr; });
    return arrays;
}

void addColumnsOf(const DataFile& file, const ArraySource& array, const Job& job, std::vector<NamedColumn>& columns) {
    const std::string prefix = array.selector.empty() ? "" : array.selector + ':';
    if (file.hasTables()) {
        const ColumnTable table = file.table(array.selector, job);
        for (const StoredColumn& column : table.columns()) {
            if (!column.isText() && column.shape.size() <= 1) {
                columns.push_back({column.name, {array.path, prefix + column.name}, !column.shape.empty()});
            }
        }
        return;
    }
    constexpr std::size_t rowsThatShowWords = 50;
    const Sheet sheet = file.read(array.selector, job, rowsThatShowWords);
    for (int column = 0; column < sizeOf(sheet.columnNames) && sheet.numbers.sampleShape().size() <= 1; ++column) {
        if (const std::string& name = sheet.columnNames[column]; !name.empty() && !sheet.words.contains(column)) {
            // A name may hold a comma, or read as a range.
            const bool isPlain = name.find_first_of(",-:") == std::string::npos;
            columns.push_back({name, {array.path, prefix + (isPlain ? name : std::to_string(column + 1))}});
        }
    }
}

std::vector<NamedColumn> namedColumnsOf(const DataSource& part, const Job& job) {
    const auto reader = std::make_shared<ColumnReader>();
    std::vector<NamedColumn> columns;
    std::set<std::pair<std::filesystem::path, std::string>> seen;
    for (const ArraySource& array : filedArraysOf(part)) {
        const DataFile file(array.path, job, reader);
        const std::optional<std::string> chosen = file.select(array.selector).array;
        if (chosen && seen.emplace(array.path, *chosen).second) {
            addColumnsOf(file, {array.path, *chosen}, job, columns);
        }
        for (const StoredArray& stored : file.arrays()) {
            const bool isSingle = stored.shape.size() == 1 || (stored.shape.size() == 2 && stored.shape.back() == 1);
            if (!file.hasTables() && isSingle && !stored.isText) {
                columns.push_back({stored.name, {array.path, stored.name}});
            }
        }
    }
    return columns;
}

std::vector<std::string> shownNamesOf(const std::vector<NamedColumn>& columns) {
    std::vector<std::string> names;
    for (const NamedColumn& column : columns) {
        const std::string name = column.name + (column.holdsLists ? "[0]" : "");
        if (std::ranges::count(names, name) == 0) {
            names.push_back(name);
        }
    }
    return names;
}

ArraySource sourceOfColumn(const DataSource& part, const std::string& name, const Job& job) {
    const std::vector<NamedColumn> columns = namedColumnsOf(part, job);
    std::vector<std::string> names;
    std::ranges::transform(columns, std::back_inserter(names), &NamedColumn::name);
    const std::size_t slice = findName(names, name) ? name.size() : std::min(name.rfind('['), name.size());
    const std::optional<int> found = findName(names, name.substr(0, slice));
    if (!found) {
        fail("{}: it has no column '{}' with one number for each sample, and there is no such file{}",
             part.inputs.front().path.string(), excerpt(name), didYouMean(name, shownNamesOf(columns)));
    }
    if (columns[*found].holdsLists && slice == name.size()) {
        fail("the column '{0}' holds lists; name one of their values, as in {0}[0]", excerpt(name));
    }
    return {columns[*found].source.path, columns[*found].source.selector + name.substr(slice)};
}

} // namespace

std::vector<std::string> columnNamesOf(const DataSource& source, const Job& job) {
    return shownNamesOf(namedColumnsOf(source, job));
}

std::vector<double> readNamedColumn(const DataSource& source, const std::string& name, const Job& job) {
    if (source.inputs.empty()) {
        fail("random inputs have no column '{}'", excerpt(name));
    }
    std::vector<double> values;
    for (const DataSource& part : partsOf(source)) {
        const std::vector<double> own = readSingleColumn(sourceOfColumn(part, name, job.quiet()), job.quiet());
        values.insert(values.end(), own.begin(), own.end());
    }
    return values;
}

std::vector<double> readSingleColumn(const ArraySource& source, const Job& job) {
    const Sheet sheet = source.held ? readHeld(source) : readSheet(source.path, source.selector, job);
    if (sheet.numbers.sampleSize() != 1) {
        fail("{}: it has the shape {}, and not one number for each sample; name one column", sheet.name,
             sheet.shapeText());
    }
    return sheet.numbers.toVector();
}

} // namespace lutra
