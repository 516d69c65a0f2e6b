#pragma once

#include "core/hardware/export/warnings.hpp"
#include "core/hardware/reports/figures.hpp"

#include <map>

/// The pieces of an exported project's README and scripts.
namespace lutra {

/// What the README says that does not follow from the hardware.
struct ReadmeNotes {
    struct Score {
        std::string metric;
        double inFloat = 0;
        double inFixed = 0;
    };
    /// Such as "360 labelled samples"; empty without data.
    std::string scoredOn;
    std::vector<Score> scores;
    /// The layers in which a type wraps on those samples.
    Notices wraps;
    /// Where hls4ml will refuse the project's hls4ml config, or give other bits.
    Notices hls4ml;
    std::vector<ExportWarning> warnings;
};

/// What replaces each @KEY@ of a template.
using Fields = std::map<std::string, std::string, std::less<>>;
/// Only the template is searched for keys, never what replaces them.
std::string filled(std::string_view text, const Fields& fields);

using TableRow = std::vector<std::string>;

/// Text that stays text, and stays in its line and its cell.
std::string markdownText(std::string_view text);
std::string markdownCode(const std::string& text);
std::string markdownTable(const TableRow& head, const std::vector<TableRow>& rows);
/// Nothing, if there are no points.
std::string markdownSection(std::string_view title, const Notices& points);

TableRow withFigures(TableRow row, const Figures& figures);
TableRow withFigureLabels(TableRow row);

/// In the Program's layout, and in the model file's if that is another.
std::string portShapeText(const Program& program, const Port& port);
std::string scoreText(const ReadmeNotes& notes);
std::string warningsSection(const ReadmeNotes& notes);

} // namespace lutra
