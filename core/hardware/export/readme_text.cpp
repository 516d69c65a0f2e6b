#include "core/hardware/export/readme_text.hpp"

#include "core/base/text.hpp"

namespace lutra {
namespace {

std::string markdownList(const Notices& points) {
    std::string list;
    for (const std::string& point : points) {
        list += "- " + markdownText(point) + '\n';
    }
    return list;
}

} // namespace

std::string filled(std::string_view text, const Fields& fields) {
    std::string result;
    for (std::size_t at = text.find('@'); at != std::string_view::npos; at = text.find('@')) {
        const std::size_t end = text.find('@', at + 1);
        const auto field =
            end == std::string_view::npos ? fields.end() : fields.find(text.substr(at + 1, end - at - 1));
        result.append(text.substr(0, at)).append(field == fields.end() ? "@" : field->second);
        text.remove_prefix((field == fields.end() ? at : end) + 1);
    }
    return result.append(text);
}

std::string markdownText(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (std::string_view("\\`*_[]<>|&$~").find(c) != std::string_view::npos) {
            escaped += '\\';
        }
        escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
    return escaped;
}

std::string markdownCode(const std::string& text) {
    return '`' + text + '`';
}

std::string markdownTable(const TableRow& head, const std::vector<TableRow>& rows) {
    const auto line = [](const TableRow& row) { return "| " + join(row, " | ") + " |\n"; };
    std::string table = line(head) + line(TableRow(head.size(), "---"));
    for (const TableRow& row : rows) {
        table += line(row);
    }
    return table;
}

std::string markdownSection(std::string_view title, const Notices& points) {
    return points.empty() ? "" : fmt::format("\n## {}\n\n{}", title, markdownList(points));
}

TableRow withFigures(TableRow row, const Figures& figures) {
    for (const Figure figure : allFigures) {
        row.push_back(std::to_string(figures[figure]));
    }
    return row;
}

TableRow withFigureLabels(TableRow row) {
    for (const Figure figure : allFigures) {
        row.emplace_back(labelOf(figure));
    }
    return row;
}

std::string portShapeText(const Program& program, const Port& port) {
    return toString(program.shapeOf(port.value)) +
           (port.order.empty() ? "" : fmt::format(", from {} in the model file", toString(port.shape)));
}

std::string scoreText(const ReadmeNotes& notes) {
    if (notes.scoredOn.empty()) {
        return "The design was exported without data, so it has no score, and its types were not checked for "
               "overflow.\n";
    }
    std::vector<TableRow> rows;
    for (const ReadmeNotes::Score& score : notes.scores) {
        rows.push_back({score.metric, fmt::format("{:#.4g}", score.inFloat), fmt::format("{:#.4g}", score.inFixed)});
    }
    return fmt::format("Emulated bit for bit on {}.\n\n{}\n{}", notes.scoredOn,
                       markdownTable({"Metric", "Float", "This design"}, rows),
                       notes.wraps.empty() ? "No type wraps on these samples.\n"
                                           : "**Values overflow:**\n\n" + markdownList(notes.wraps));
}

std::string warningsSection(const ReadmeNotes& notes) {
    Notices warnings;
    for (const ExportWarning& warning : notes.warnings) {
        warnings.push_back(warning.message + (warning.remedy ? ". " + warning.remedy->label : ""));
    }
    return markdownSection("Warnings", warnings);
}

} // namespace lutra
