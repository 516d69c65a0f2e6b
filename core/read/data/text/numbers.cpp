#include "core/read/data/text/numbers.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <array>

namespace lutra {
namespace {

void replaceAll(std::string& text, std::string_view from, std::string_view to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
}

/// In lower-case ASCII, with the sign in front.
std::string plainSpelling(std::string_view cell) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 7> replacements{{
        {"\xe2\x88\x92", "-"}, // minus sign
        {"\xe2\x80\x93", "-"}, // en dash
        {"\xc2\xa0", " "},     // no-break space
        {"\xe2\x80\xaf", " "}, // narrow no-break space
        {"\xe2\x80\x89", " "}, // thin space
        {"\xe2\x80\x99", "'"}, // apostrophe
        {"d", "e"},            // Fortran's exponent
    }};
    // Spreadsheets keep a number as text by writing ="1.5" or '1.5.
    if (cell.size() > 3 && cell.starts_with("=\"") && cell.ends_with('"')) {
        cell = cell.substr(2, cell.size() - 3);
    } else if (cell.starts_with('\'')) {
        cell = cell.substr(1, cell.size() - (cell.ends_with('\'') ? 2 : 1));
    }
    std::string text = lowered(cell);
    for (const auto& [from, to] : replacements) {
        replaceAll(text, from, to);
    }
    if (text.size() > 2 && text.front() == '(' && text.back() == ')') {
        return '-' + text.substr(1, text.size() - 2);
    }
    return text.size() > 1 && text.back() == '-' ? '-' + text.substr(0, text.size() - 1) : text;
}

/// Removes the marks between groups of three digits. False if the groups are not as people write them.
bool ungroup(std::string& text, char decimalMark) {
    const std::size_t start = std::min(text.find_first_not_of("+-"), text.size());
    const std::size_t end = std::min(text.find(decimalMark), text.size());
    const std::size_t first = text.find_first_of(decimalMark == '.' ? ", '" : ". '");
    if (first == std::string::npos) {
        return true;
    }
    if (first > end || first == start || first - start > 3 || text[start] == '0' || (end - first) % 4 != 0) {
        return false;
    }
    const char mark = text[first];
    for (std::size_t at = first; at < end; ++at) {
        if ((at - first) % 4 == 0 ? text[at] != mark : (text[at] < '0' || text[at] > '9')) {
            return false;
        }
    }
    text.erase(std::remove(text.begin(), text.begin() + end, mark), text.begin() + end);
    return true;
}

} // namespace

std::optional<double> parseCell(std::string_view cell, char decimalMark) {
    if (decimalMark == '.') {
        if (const auto number = parseReal(cell)) {
            return number;
        }
    }
    std::string text = plainSpelling(cell);
    if (text == "true" || text == "false") {
        return text == "true" ? 1 : 0;
    }
    const bool percent = text.ends_with('%');
    text = std::string(trimmed(std::string_view(text).substr(0, text.size() - (percent ? 1 : 0))));
    if (!ungroup(text, decimalMark)) {
        return std::nullopt;
    }
    std::replace(text.begin(), text.end(), decimalMark, '.');
    return parseReal(percent ? text + "e-2" : text);
}

bool isNumber(std::string_view cell) {
    return parseCell(cell, '.') || parseCell(cell, ',');
}

bool isMissing(std::string_view cell) {
    constexpr std::array<std::string_view, 9> words{"", "na", "n/a", "#n/a", "<na>", "null", "none", "?", "-"};
    return std::find(words.begin(), words.end(), lowered(cell)) != words.end();
}

} // namespace lutra
