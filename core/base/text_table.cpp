#include "core/base/text_table.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace lutra {
namespace {

std::string onOneLine(std::string text) {
    std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
    return std::string(trimmed(text));
}

std::string markdownText(const std::string& text) {
    std::string escaped;
    for (const char letter : onOneLine(text)) {
        if (std::string_view("\\`*_[]<>|&~$#@").find(letter) != std::string_view::npos) {
            escaped += '\\';
        }
        escaped += letter;
    }
    return escaped;
}

std::string latexText(const std::string& text) {
    // A bracket or a star that starts a row would belong to the \\ before it.
    constexpr std::array<std::pair<std::string_view, std::string_view>, 26> spellings{{{"\\", "\\textbackslash{}"},
                                                                                       {"{", "\\{"},
                                                                                       {"}", "\\}"},
                                                                                       {"$", "\\$"},
                                                                                       {"&", "\\&"},
                                                                                       {"#", "\\#"},
                                                                                       {"%", "\\%"},
                                                                                       {"_", "\\_"},
                                                                                       {"~", "\\textasciitilde{}"},
                                                                                       {"^", "\\textasciicircum{}"},
                                                                                       {"<", "$<$"},
                                                                                       {">", "$>$"},
                                                                                       {"|", "$|$"},
                                                                                       {"[", "{[}"},
                                                                                       {"*", "{*}"},
                                                                                       {"`", "{`}"},
                                                                                       {"-", "{-}"},
                                                                                       {"±", "$\\pm$"},
                                                                                       {"≤", "$\\leq$"},
                                                                                       {"≥", "$\\geq$"},
                                                                                       {"×", "$\\times$"},
                                                                                       {"·", "$\\cdot$"},
                                                                                       {"µ", "$\\mu$"},
                                                                                       {"μ", "$\\mu$"},
                                                                                       {"–", "--"},
                                                                                       {"→", "$\\to$"}}};
    const std::string line = onOneLine(text);
    const bool isNegative = line.starts_with('-') && parseReal(line.substr(0, line.find(' ')));
    std::string escaped = isNegative ? "$-$" : "";
    for (std::string_view rest = std::string_view(line).substr(isNegative ? 1 : 0); !rest.empty();) {
        const auto known =
            std::ranges::find_if(spellings, [&](const auto& entry) { return rest.starts_with(entry.first); });
        escaped += known == spellings.end() ? rest.substr(0, 1) : known->second;
        rest.remove_prefix(known == spellings.end() ? 1 : known->first.size());
    }
    return escaped;
}

struct TableDialect {
    std::string (*escape)(const std::string&);
    std::string_view boldStart;
    std::string_view boldEnd;
    std::string_view separator;
};

std::string lineOf(TextTable::Row row, std::size_t columns, const TableDialect& dialect) {
    row.resize(columns);
    std::vector<std::string> cells;
    for (const TextTable::Cell& cell : row) {
        std::string& text = cells.emplace_back(dialect.escape(cell.text));
        if (cell.isBold && !text.empty()) {
            text.insert(0, dialect.boldStart).append(dialect.boldEnd);
        }
    }
    return join(cells, dialect.separator);
}

TextTable::Row headingRow(const TextTable& table) {
    TextTable::Row row;
    for (const std::string& heading : table.headings) {
        row.push_back({heading});
    }
    return row;
}

} // namespace

std::vector<std::vector<std::string>> TextTable::texts() const {
    std::vector<std::vector<std::string>> lines{headings};
    for (const Row& row : rows) {
        std::ranges::transform(row, std::back_inserter(lines.emplace_back()), &Cell::text);
    }
    return lines;
}

std::string toMarkdown(const TextTable& table) {
    const auto line = [&](const TextTable::Row& row) {
        return "| " + lineOf(row, table.headings.size(), {markdownText, "**", "**", " | "}) + " |\n";
    };
    std::string text = line(headingRow(table)) + '|';
    for (const char side : table.alignment) {
        text += side == 'r' ? " ---: |" : " --- |";
    }
    text += '\n';
    for (const TextTable::Row& row : table.rows) {
        text += line(row);
    }
    return table.note.empty() ? text : text + '\n' + markdownText(table.note) + '\n';
}

std::string toLatex(const TextTable& table) {
    const auto line = [&](const TextTable::Row& row) {
        return lineOf(row, table.headings.size(), {latexText, "\\textbf{", "}", " & "}) + " \\\\\n";
    };
    std::string text = table.note.empty() ? "" : "% " + onOneLine(table.note) + '\n';
    text += "\\begin{tabular}{" + table.alignment + "}\n\\hline\n" + line(headingRow(table)) + "\\hline\n";
    for (const TextTable::Row& row : table.rows) {
        text += line(row);
    }
    return text + "\\hline\n\\end{tabular}\n";
}

std::string csvText(std::string text) {
    const std::size_t first = text.find_first_not_of(' ');
    if (first != std::string::npos && std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos) {
        text.insert(0, "'");
    }
    if (text.find_first_of(",;\"\t\r\n") == std::string::npos) {
        return text;
    }
    std::string quoted = "\"";
    for (const char letter : text) {
        quoted.append(letter == '"' ? 2 : 1, letter);
    }
    return quoted + '"';
}

} // namespace lutra
