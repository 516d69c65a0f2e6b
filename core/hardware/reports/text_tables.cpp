#include "core/hardware/reports/text_tables.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <cmath>

namespace lutra::reports {
namespace {

bool isAmong(std::string_view text, std::initializer_list<std::string_view> candidates) {
    return std::find(candidates.begin(), candidates.end(), text) != candidates.end();
}

} // namespace

std::optional<std::size_t> TextTable::column(std::initializer_list<std::string_view> headings) const {
    for (std::size_t index = 0; !head.empty() && index < head.back().size(); ++index) {
        std::string stacked;
        for (const TableRow& line : head) {
            if (line.size() == head.back().size()) {
                stacked.append(trimmed(line[index])) += ' ';
            }
        }
        if (isAmong(trimmed(head.back()[index]), headings) || isAmong(trimmed(stacked), headings)) {
            return index;
        }
    }
    return std::nullopt;
}

bool TextTable::mentions(std::string_view heading) const {
    return std::any_of(head.begin(), head.end(), [&](const TableRow& line) {
        return std::any_of(line.begin(), line.end(),
                           [&](std::string_view cell) { return trimmed(cell).starts_with(heading); });
    });
}

const TableRow* TextTable::row(std::initializer_list<std::string_view> names) const {
    for (const TableRow& line : body) {
        if (isAmong(trimmed(line.front().substr(0, line.front().find('*'))), names)) {
            return &line;
        }
    }
    return nullptr;
}

std::vector<TextTable> tablesIn(std::string_view text) {
    enum class Place { Outside, Head, Body };
    std::vector<TextTable> tables;
    Place place = Place::Outside;
    for (const std::string_view rawLine : split(text, '\n')) {
        const std::string_view line = trimmed(rawLine);
        if (line.starts_with("+-")) {
            if (place == Place::Outside) {
                tables.emplace_back();
            }
            place = place == Place::Outside ? Place::Head : Place::Body;
        } else if (place == Place::Head && line.starts_with('+')) {
            // A rule that divides only some of the headings.
        } else if (place != Place::Outside && line.size() > 2 && line.front() == '|' && line.back() == '|') {
            (place == Place::Head ? tables.back().head : tables.back().body)
                .push_back(split(line.substr(1, line.size() - 2), '|'));
        } else {
            place = Place::Outside;
        }
    }
    for (TextTable& table : tables) {
        std::erase_if(table.body, [&](const TableRow& row) {
            return table.head.empty() || row.size() != table.head.back().size();
        });
    }
    return tables;
}

std::string_view cellOf(const TableRow& row, std::optional<std::size_t> column) {
    return column && *column < row.size() ? trimmed(row[*column]) : std::string_view();
}

std::string_view fieldIn(std::string_view text, std::string_view label) {
    for (std::size_t at = text.find(label); at != std::string_view::npos; at = text.find(label, at + 1)) {
        const std::size_t colon = text.find_first_not_of(' ', at + label.size());
        if (colon != std::string_view::npos && text[colon] == ':') {
            const std::string_view rest = text.substr(colon + 1);
            return trimmed(rest.substr(0, rest.find('\n')));
        }
    }
    return {};
}

std::string_view firstWord(std::string_view text) {
    const std::string_view words = trimmed(text);
    return words.substr(0, words.find_first_of(" ("));
}

std::optional<double> leadingNumber(std::string_view text) {
    const std::optional<double> number = parseReal(firstWord(text));
    return number && *number >= 0 && *number < 1e15 ? number : std::nullopt;
}

std::optional<std::int64_t> leadingCount(std::string_view text) {
    const std::optional<double> number = leadingNumber(text);
    return number ? std::optional<std::int64_t>(std::llround(*number)) : std::nullopt;
}

} // namespace lutra::reports
