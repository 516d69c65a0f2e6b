#include "core/read/data/sheet.hpp"

#include "core/base/text.hpp"
#include "core/base/utility.hpp"
#include "core/read/data/array_bounds.hpp"
#include "core/read/data/text/encoding.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <optional>

namespace lutra {
namespace {

std::optional<int> namedColumn(const Sheet& sheet, std::string_view word) {
    word = trimmed(word);
    const std::vector<std::string>& names = sheet.columnNames;
    if (std::count(names.begin(), names.end(), word) > 1) {
        fail("{}: several columns are named '{}'; give the column's number", sheet.name, word);
    }
    return word.empty() ? std::nullopt : findName(names, word);
}

std::optional<int> numberedColumn(const Sheet& sheet, std::string_view word) {
    const auto number = parseInteger(word);
    if (number && *number >= 1 && *number <= sheet.columns()) {
        return static_cast<int>(*number - 1);
    }
    return std::nullopt;
}

std::optional<int> findColumn(const Sheet& sheet, std::string_view word) {
    const auto named = namedColumn(sheet, word);
    return named ? named : numberedColumn(sheet, word);
}

/// The first and last column of "NAME" or "FIRST-LAST". Names may hold hyphens themselves.
std::pair<int, int> findRange(const Sheet& sheet, std::string_view item) {
    if (const auto column = findColumn(sheet, item)) {
        return {*column, *column};
    }
    for (std::size_t dash = item.find('-'); dash != std::string_view::npos; dash = item.find('-', dash + 1)) {
        // Where columns are named 0, 1, 2, a range must not start at a name and end at a number.
        for (const auto find : {namedColumn, numberedColumn, findColumn}) {
            const auto first = find(sheet, item.substr(0, dash));
            const auto last = find(sheet, item.substr(dash + 1));
            if (first && last && *first <= *last) {
                return {*first, *last};
            }
        }
    }
    const std::string suggestion = didYouMean(item, sheet.columnNames);
    fail("{}: there is no column '{}' among its {}, which count from 1{}{}", sheet.name, trimmed(item), sheet.columns(),
         sheet.columnNames.empty() ? " and have no names" : "", suggestion);
}

Array pickedColumns(const Array& numbers, int columns, const std::vector<int>& chosen) {
    Shape shape = numbers.sampleShape().empty() ? Shape{1} : numbers.sampleShape();
    shape.back() = sizeOf(chosen);
    const std::size_t bytes = bytesOf(numbers.element());
    const std::shared_ptr<char[]> values =
        std::make_unique_for_overwrite<char[]>(numbers.samples() * elementCount(shape) * bytes);
    char* next = values.get();
    for (std::size_t start = 0; start < numbers.samples() * numbers.sampleSize(); start += columns) {
        for (const int column : chosen) {
            next = std::copy_n(static_cast<const char*>(numbers.data()) + (start + column) * bytes, bytes, next);
        }
    }
    return {shape, numbers.samples(), numbers.element(), {values, values.get()}};
}

[[noreturn]] void refuseCell(const Sheet& sheet, std::size_t row, int element, double value) {
    const int column = element % sheet.columns();
    std::string cause = fmt::format("{} is not a finite number", std::isnan(value) ? "NaN" : "infinity");
    const auto bad = sheet.badCells.find(column);
    if (bad != sheet.badCells.end() && bad->second.row == row) {
        cause = bad->second.cause;
    } else if (const auto words = sheet.words.find(column); words != sheet.words.end()) {
        const std::string& word = words->second[row];
        cause = word.empty() ? "the cell is empty" : fmt::format("'{}' is not a number", excerpt(word));
    }
    const bool flat = sheet.numbers.sampleShape().size() <= 1;
    fail("{}: {}, {}: {}; correct or remove it", sheet.name, sheet.placeOf(row),
         flat ? sheet.columnText(column) : fmt::format("element {}", element), cause);
}

} // namespace

std::string Sheet::shapeText() const {
    std::vector<std::int64_t> extents{static_cast<std::int64_t>(rows())};
    extents.insert(extents.end(), numbers.sampleShape().begin(), numbers.sampleShape().end());
    return extentsText(extents);
}

std::string Sheet::placeOf(std::size_t row) const {
    return lines.empty() ? fmt::format("row {} (from 0)", row) : fmt::format("line {}", lines[row]);
}

std::string Sheet::columnText(int column) const {
    const bool named = !columnNames.empty() && !columnNames[column].empty();
    return fmt::format("column {}{}", columnNumbers.empty() ? column + 1 : columnNumbers[column],
                       named ? fmt::format(" ('{}')", excerpt(columnNames[column])) : "");
}

std::vector<int> Sheet::allColumns() const {
    std::vector<int> all(columns());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

std::vector<int> Sheet::findColumns(std::string_view list) const {
    if (const auto whole = findColumn(*this, list)) {
        return {*whole};
    }
    std::vector<int> chosen;
    for (const std::string_view item : split(list, ',')) {
        const auto [first, last] = findRange(*this, item);
        for (int column = first; column <= last; ++column) {
            chosen.push_back(column);
        }
    }
    return chosen;
}

Sheet Sheet::withColumns(const std::vector<int>& chosen) const {
    Sheet result{
        .name = name, .numbers = pickedColumns(numbers, columns(), chosen), .lines = lines, .notices = notices};
    for (int i = 0; i < sizeOf(chosen); ++i) {
        const int column = chosen[i];
        result.columnNumbers.push_back(columnNumbers.empty() ? column + 1 : columnNumbers[column]);
        if (!columnNames.empty()) {
            result.columnNames.push_back(columnNames[column]);
        }
        if (words.contains(column)) {
            result.words[i] = words.at(column);
        }
        if (badCells.contains(column)) {
            result.badCells[i] = badCells.at(column);
        }
    }
    return result;
}

void Sheet::requireNumbers() const {
    if (numbers.element() != Array::Element::Float64 && numbers.element() != Array::Element::Float32) {
        return;
    }
    if (isSurelyWithin(numbers, -DBL_MAX, DBL_MAX)) {
        return;
    }
    constexpr std::size_t blockElements = 4096;
    const std::size_t size = numbers.sampleSize();
    const std::size_t blockRows = ceilDivide(blockElements, size);
    std::vector<double> block;
    for (std::size_t first = 0; first < rows(); first += blockRows) {
        const std::size_t count = std::min(blockRows, rows() - first);
        block.resize(count * size);
        numbers.read(first, count, block.data());
        const auto bad = std::find_if(block.begin(), block.end(), [](double value) { return !std::isfinite(value); });
        if (bad != block.end()) {
            const std::size_t index = bad - block.begin();
            refuseCell(*this, first + index / size, static_cast<int>(index % size), *bad);
        }
    }
}

Shape sampleShapeOf(const std::vector<std::int64_t>& extents) {
    if (extents.empty()) {
        fail("it holds a single value, not an array with the samples on axis 0");
    }
    if (*std::min_element(extents.begin(), extents.end()) < 1) {
        fail("its shape is {}, so it holds no values", extentsText(extents));
    }
    Shape shape;
    for (auto extent = extents.begin() + 1; extent != extents.end(); ++extent) {
        shape.push_back(static_cast<int>(std::min<std::int64_t>(*extent, maxTensorElements + 1)));
    }
    elementCount(shape);
    return shape;
}

std::string extentsText(const std::vector<std::int64_t>& extents) {
    std::vector<std::string> parts;
    for (const std::int64_t extent : extents) {
        parts.push_back(std::to_string(extent));
    }
    return fmt::format("({}{})", join(parts, ", "), parts.size() == 1 ? "," : "");
}

std::optional<int> findName(const std::vector<std::string>& names, std::string_view word) {
    const auto asciiOf = [](std::string_view text) {
        std::string letters = lowered(text);
        std::erase_if(letters, [](char byte) { return (byte & 0x80) != 0; });
        return letters;
    };
    auto found = std::ranges::find(names, word);
    found = found != names.end() ? found : std::ranges::find(names, caseless(word), caseless);
    found = found != names.end() ? found : std::ranges::find_if(names, [&](const std::string& name) {
        return (name + std::string(word)).find(lostLetter) != std::string::npos && asciiOf(name) == asciiOf(word) &&
               asciiOf(name).size() < name.size() && asciiOf(word).size() < word.size();
    });
    return found == names.end() ? std::nullopt : std::optional<int>(found - names.begin());
}

std::string excerpt(std::string_view text) {
    std::size_t length = 40;
    if (text.size() <= length) {
        return std::string(text);
    }
    while (length > 0 && (text[length] & 0xc0) == 0x80) {
        --length;
    }
    return std::string(text.substr(0, length)) + "...";
}

} // namespace lutra
